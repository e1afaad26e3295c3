package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DocumentedCodeTest {
  @ParameterizedTest
  @CsvSource({
    "embedding.md, 1, examples/plain-java/src/main/java/example/Prices.java",
    "embedding.md, 2, weir-engine/src/test/java/dev/weir/guard/JdbcPoolTest.java",
    "spring.md, 1, examples/spring-boot/src/main/java/example/Supplier.java"
  })
  void theManualQuotesCodeThatIsTested(String page, int block, String source) throws IOException {
    String quoted =
        Files.readString(Path.of("../docs", page)).split("```java")[block].split("```")[0];
    assertThat(Files.readString(Path.of("..", source))).containsIgnoringWhitespaces(quoted);
  }
}
