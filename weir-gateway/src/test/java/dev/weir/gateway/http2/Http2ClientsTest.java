package dev.weir.gateway.http2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real HTTP/2 clients, on each transport. */
class Http2ClientsTest extends TransportFixture {
  private static final String LARGE = large();

  @TempDir Path folder;

  private static String large() {
    byte[] bytes = new byte[6_000_000];
    new Random(1).nextBytes(bytes);
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }

  /** Posts the large body, and gives the version and the status. The answer goes to a file. */
  private String curl(String path) throws Exception {
    Path body = Files.writeString(folder.resolve("in"), LARGE, StandardCharsets.ISO_8859_1);
    List<String> command = new ArrayList<>(List.of("curl", "-sS", "--http2-prior-knowledge"));
    command.addAll(List.of("--noproxy", "*", "-w", "%{http_version} %{http_code}"));
    command.addAll(List.of("--data-binary", "@" + body, "-o", folder.resolve("out").toString()));
    command.add("http://127.0.0.1:" + port() + path);
    Process curl = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(curl.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  private String saved() throws IOException {
    return Files.readString(folder.resolve("out"), StandardCharsets.ISO_8859_1);
  }

  @Test
  void curlSendsAndGetsLargeBodies() throws Exception {
    backend.answering(request -> Wire.response(200, request.body()));
    start(PLAIN);
    assertThat(curl("/")).isEqualTo("2 200");
    assertThat(saved().equals(LARGE)).isTrue();
  }

  @Test
  void curlReadsAnAnswerThatComesBeforeItsUploadEnds() throws Exception {
    start("routes: { own: { path: /**, respond: { status: 429, text: later } } }");
    assertThat(curl("/")).isEqualTo("2 429");
    assertThat(saved()).isEqualTo("later");
  }

  @Test
  void theJdksClientSendsManyAtOnceOverTls() throws Exception {
    backend.answering(request -> Wire.response(200, request.body()));
    Authority authority = new Authority(folder);
    start(
        """
        listen: [{ address: "127.0.0.1:0", tls: %s }]
        routes:
          api: { path: /**, to: BACKEND }
          own: { path: /own, respond: { status: 429, text: later } }
        """
            .formatted(authority.issue("127.0.0.1").yaml()));
    HttpClient client = HttpClient.newBuilder().sslContext(authority.trusting()).build();
    HttpResponse<String> early = post(client, "/own", LARGE.substring(0, 2_000_000)).join();
    assertThat(early.version()).isEqualTo(HttpClient.Version.HTTP_2);
    assertThat(early.body()).isEqualTo("later");

    List<CompletableFuture<HttpResponse<String>>> answers = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      answers.add(post(client, "/", LARGE.substring(0, i * i * 1000)));
    }
    for (int i = 0; i < 20; i++) {
      assertThat(answers.get(i).join().body().equals(LARGE.substring(0, i * i * 1000))).isTrue();
    }
  }

  private CompletableFuture<HttpResponse<String>> post(
      HttpClient client, String path, String body) {
    return client.sendAsync(
        HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port() + path))
            .POST(HttpRequest.BodyPublishers.ofString(body, StandardCharsets.ISO_8859_1))
            .build(),
        HttpResponse.BodyHandlers.ofString(StandardCharsets.ISO_8859_1));
  }
}
