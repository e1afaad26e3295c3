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
    "Guard calls with a policy, examples/plain-java/src/main/java/example/Prices.java",
    "A JDBC pool, weir-engine/src/test/java/dev/weir/guard/JdbcPoolTest.java",
    "Spring Boot, examples/spring-boot/src/main/java/example/Supplier.java"
  })
  void theManualQuotesCodeThatIsTested(String heading, String source) throws IOException {
    String quoted =
        Files.readString(Path.of("../docs/guides/java.md"))
            .split("## " + heading)[1]
            .split("```java")[1]
            .split("```")[0];
    assertThat(Files.readString(Path.of("..", source))).containsIgnoringWhitespaces(quoted);
  }
}
