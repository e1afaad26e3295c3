package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Redis;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Builds the manual's library examples as a modular program, with no JSpecify, and runs it. */
@Timeout(180)
class DocumentedLibraryTest {
  private static final Pattern RUNTIME =
      Pattern.compile("(weir-(core|redis)/target/classes$)" + "|/(weir-core|netty)[^/]*\\.jar$");

  private static final String MODULE_PATH =
      Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
          .filter(entry -> RUNTIME.matcher(entry).find())
          .collect(Collectors.joining(File.pathSeparator));

  @TempDir Path folder;

  @Test
  void theExamplesPrintWhatTheirCommentsSay() throws Exception {
    String section =
        Files.readString(Path.of("../docs/guides/java.md"))
            .split("\n## Use the building blocks")[1]
            .split("\n## ")[0];
    String examples = String.join("}\n{", groups("(?s)```java\n(.*?)```", section));
    List<String> promised = groups("println.*; // (.*)", examples);
    assertThat(promised).hasSizeGreaterThan(10);
    try (Redis redis = Redis.start()) {
      // A loaded machine may need longer than the defaults allow.
      String patient =
          examples
              .replace("redis://127.0.0.1:6379", redis.url())
              .replace(
                  ".open()) {",
                  ".timeout(Duration.ofMinutes(1)).open()) {"
                      + " while (!store.isUp()) { Thread.sleep(10); }");
      assertThat(compile(patient)).isEmpty();
      Path output = folder.resolve("output");
      Path errors = folder.resolve("errors");
      Process program =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "--module-path=" + MODULE_PATH + File.pathSeparator + folder.resolve("classes"),
                  "--module=shop/shop.Main")
              .redirectOutput(output.toFile())
              .redirectError(errors.toFile())
              .start();
      try {
        assertThat(program.waitFor()).as(Files.readString(errors)).isZero();
      } finally {
        program.destroyForcibly();
      }
      assertThat(Files.readAllLines(output)).isEqualTo(promised);
    }
  }

  @Test
  void aModularProgramCannotReachTheMachinery() throws IOException {
    assertThat(
            compile(
                "dev.weir.limit.LimitCounters a; dev.weir.share.LeasingStore b; dev.weir.redis.RedisStoreOpener c;"))
        .contains(
            "package dev.weir.limit is not visible",
            "package dev.weir.share is not visible",
            "package dev.weir.redis is not visible");
  }

  /** The compiler's complaints. */
  private String compile(String statements) throws IOException {
    Path module =
        Files.writeString(folder.resolve("module-info.java"), "module shop { requires dev.weir; }");
    Path main =
        Files.writeString(
            folder.resolve("Main.java"),
            """
            package shop;
            import dev.weir.*;
            import dev.weir.time.*;
            import java.time.Duration;
            import java.util.concurrent.CompletableFuture;
            public class Main { public static void main(String[] args) throws Exception {{%s}}}
            """
                .formatted(statements));
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    ToolProvider.getSystemJavaCompiler()
        .run(
            null,
            said,
            said,
            "--module-path=" + MODULE_PATH,
            "--class-path=" + folder,
            "-d",
            folder.resolve("classes").toString(),
            module.toString(),
            main.toString());
    return said.toString();
  }

  private static List<String> groups(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(each -> each.group(1)).toList();
  }
}
