package dev.weir.gateway;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.PoliteClient;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The polite client, with the JDK's client beneath it, over real sockets. */
@Timeout(120)
class PoliteCallerTest extends GatewayFixture {
  private final PoliteClient client =
      PoliteClient.builder(HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build())
          .clock(clock)
          .seed(1)
          .build();

  @ParameterizedTest
  @CsvSource({
    "x-ratelimit, token-bucket,   0",
    "ietf,        token-bucket,   0",
    "x-ratelimit, fixed-window,   1",
    "ietf,        sliding-window, 1"
  })
  void itKeepsWithinTheGatewaysLimit(String headers, String algorithm, int retries)
      throws Exception {
    backend.answering(200, "ok");
    start(
        "rate_limit_headers: %s\nlimits: { all: { rate: 3/12s, algorithm: %s } }\n%s"
            .formatted(headers, algorithm, PLAIN));
    for (int i = 0; i < 8; i++) {
      assertThat(finish(get(port())).body()).isEqualTo("ok");
    }
    assertThat(client.counts().retries()).isEqualTo(retries);
    assertThat(client.counts().waits()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 100_000})
  void aRefusalsBodyThatNeverEndsDoesNotKeepItsConnection(int bytes) throws Exception {
    var result = get(backend.port());
    Wire first = backend.accept();
    first.read();
    first.send("HTTP/1.1 503 Busy\r\nContent-Length: 999999\r\n\r\n" + "x".repeat(bytes));
    Await.until("the retry is planned", () -> clock.waiting() > 0);
    clock.advance(ofSeconds(1));
    Wire second = backend.accept();
    second.read();
    second.send(Wire.response(200, "ok"));
    assertThat(result.get().body()).isEqualTo("ok");
    assertThat(first.rest()).isEmpty();
  }

  @Test
  void cancellingClosesTheConnectionOfAnAttempt() throws Exception {
    var result = get(backend.port());
    Wire wire = backend.accept();
    wire.read();
    result.cancel(true);
    assertThat(wire.rest()).isEmpty();
    assertThat(client.counts().retries()).isZero();
  }

  @Test
  void theManualsExamplesRun(@TempDir Path folder) throws Exception {
    backend.answering(200, "ok");
    start(PLAIN);
    String code =
        Pattern.compile("(?ms)^```java\\n(.*?)^```")
            .matcher(
                Files.readString(Path.of("../docs/guides/java.md"))
                    .split("## Call rate-limited APIs")[1])
            .results()
            .map(block -> block.group(1).replace(":8080", ":" + port()))
            .collect(Collectors.joining());
    String imports =
        code.lines().filter(line -> line.startsWith("import ")).collect(Collectors.joining());
    Path source = folder.resolve("Manual.java");
    Files.writeString(
        source,
        "%s public class Manual { public static void run() throws Exception {\n%s}}"
            .formatted(imports, code.replaceAll("(?m)^import .*", "")));
    String core =
        Path.of(PoliteClient.class.getProtectionDomain().getCodeSource().getLocation().toURI())
            .toString();
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-cp", core, "" + source))
        .isZero();
    try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      loader.loadClass("Manual").getMethod("run").invoke(null);
    }
    assertThat(backend.requests()).hasSize(2);
  }

  private CompletableFuture<HttpResponse<String>> get(int port) {
    URI uri = URI.create("http://127.0.0.1:" + port + "/");
    return client.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString());
  }

  /** Time passes only while the call waits for it. */
  private HttpResponse<String> finish(CompletableFuture<HttpResponse<String>> result) {
    Await.until(
        "the call has ended",
        () -> {
          while (clock.waiting() > 0) {
            clock.advance(ofMillis(100));
          }
          return result.isDone();
        });
    return result.join();
  }
}
