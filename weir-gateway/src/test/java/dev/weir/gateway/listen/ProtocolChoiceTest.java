package dev.weir.gateway.listen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Program;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolChoiceTest extends GatewayFixture {
  private static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
  private static final char SETTINGS = 4;

  @TempDir Path folder;

  @BeforeEach
  void echoTheScheme() {
    backend.answering(request -> Wire.response(200, request.header("X-Forwarded-Proto")));
  }

  @ParameterizedTest
  @CsvSource({
    "http, --http1.1, 1.1",
    "http, --http2, 1.1",
    "http, --http2-prior-knowledge, 2",
    "https, --http1.1, 1.1",
    "https, --no-alpn, 1.1",
    "https, --http2, 2"
  })
  void curlGetsItsProtocolAfterAProxyHeader(String scheme, String option, String version)
      throws IOException {
    String tls =
        scheme.equals("https") ? ", tls: " + new Authority(folder).issue("a.test").yaml() : "";
    start("listen: { address: '127.0.0.1:0', proxy_protocol: true" + tls + " }\n" + PLAIN);
    String url = scheme + "://127.0.0.1:" + port();

    Program curl = Program.curl("-k", "--haproxy-protocol", option, "-w", " %{http_version}", url);

    assertThat(curl.output()).isEqualTo(scheme + " " + version);
  }

  @Test
  void theJdksClientGetsHttp2FromACertificateChosenByName() throws Exception {
    Authority authority = new Authority(folder);
    String tls = authority.issue("a.test").yaml() + ", " + authority.issue("localhost").yaml();
    start("listen: { address: '127.0.0.1:0', tls: [" + tls + "] }\n" + PLAIN);
    SSLParameters name = new SSLParameters();
    name.setServerNames(List.of(new SNIHostName("localhost")));
    name.setProtocols(new String[] {"TLSv1.3"});

    HttpResponse<String> answer =
        HttpClient.newBuilder()
            .sslContext(authority.trusting())
            .sslParameters(name)
            .build()
            .send(
                HttpRequest.newBuilder(URI.create("https://localhost:" + port())).build(),
                HttpResponse.BodyHandlers.ofString());

    assertThat(answer.version()).isEqualTo(HttpClient.Version.HTTP_2);
    assertThat(answer.body()).isEqualTo("https");
  }

  private Wire trickle(String text) {
    Wire wire = connect();
    for (char c : text.toCharArray()) {
      wire.send(Character.toString(c));
      // On the one loop, an answer to another caller means that the byte has been read.
      ask("GET /");
    }
    return wire;
  }

  @Test
  void firstBytesThatComeOneByOneLoseNothing() throws IOException {
    start(PLAIN);

    assertThat(trickle(PREFACE).take(9).charAt(3)).isEqualTo(SETTINGS);
    assertThat(trickle("PRO").ask("PFIND /").status()).isEqualTo(200);
    assertThat(backend.requests()).last().extracting("line").isEqualTo("PROPFIND / HTTP/1.1");
  }

  @Test
  void theAdminPortSpeaksOnlyHttp1() throws IOException {
    start(PLAIN);

    Wire wire = closing(Wire.to(gateway.adminAddress().port())).send(PREFACE);

    assertThat(wire.read().status()).isGreaterThanOrEqualTo(400);
  }
}
