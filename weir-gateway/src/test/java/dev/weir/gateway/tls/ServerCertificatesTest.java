package dev.weir.gateway.tls;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.Authority.Leaf;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Program;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a listener shows and agrees to, and how that changes while it runs. */
class ServerCertificatesTest extends GatewayFixture {
  @TempDir Path folder;
  private Authority authority;
  private Leaf leaf;

  @BeforeEach
  void issue() {
    backend.answering(200, "ok");
    authority = new Authority(folder);
    leaf = authority.issue("127.0.0.1");
  }

  private Certificate shown(String name) {
    return Callers.shown(authority.trusting(), port(), name);
  }

  private Program openssl(String options) {
    String client = "openssl s_client -ign_eof -connect 127.0.0.1:" + port() + " " + options;
    return Program.run(List.of("sh", "-c", "printf 'GET / HTTP/1.0\\r\\n\\r\\n' | " + client));
  }

  @ParameterizedTest
  @ValueSource(strings = {"EC", "RSA"})
  void curlIsServedOverBothVersionsWithEitherKindOfKey(String type) throws IOException {
    Leaf own = authority.issue(Authority.keys(type), Instant.now().plusSeconds(999), "127.0.0.1");
    start(Callers.listen(own.yaml()) + PLAIN);
    String ca = authority.file().toString();
    String url = "https://127.0.0.1:" + port();

    assertThat(Program.curl("--cacert", ca, "--tlsv1.3", url).output()).isEqualTo("ok");
    assertThat(Program.curl("--cacert", ca, "--tls-max", "1.2", url).output()).isEqualTo("ok");
  }

  @Test
  void oldVersionsAndCiphersAreRefused() throws IOException {
    start(Callers.listen(leaf.yaml()) + PLAIN);

    assertThat(openssl("-tls1_1 -cipher ALL:@SECLEVEL=0").output()).contains("protocol version");
    assertThat(openssl("-tls1_2 -cipher ECDHE-ECDSA-AES128-SHA").output())
        .contains("handshake failure");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-tls1_2", "-tls1_3"})
  void aSessionIsResumedEvenAfterAReload(String version) throws IOException {
    start(Callers.listen(leaf.yaml()) + PLAIN);
    Path session = folder.resolve("session");

    assertThat(openssl(version + " -sess_out " + session).output()).contains("New, TLS");
    gateway.apply(policy(Callers.listen(leaf.yaml()) + PLAIN + "max_body: 1MB"));

    assertThat(openssl(version + " -sess_in " + session).output()).contains("Reused, TLS", "200");
  }

  @Test
  void theNameAskedForChoosesAnExactThenAWildcardThenTheFirstCertificate() throws IOException {
    Leaf any = authority.issue("*.shop.test");
    Leaf api = authority.issue("other.test", "API.shop.test");
    start(Callers.listen(List.of(leaf.yaml(), any.yaml(), api.yaml()).toString()) + PLAIN);

    assertThat(shown("api.SHOP.test")).isEqualTo(api.certificate());
    assertThat(shown("www.shop.test")).isEqualTo(any.certificate());
    assertThat(shown("a.b.shop.test")).isEqualTo(leaf.certificate());
    assertThat(shown("shop.test")).isEqualTo(leaf.certificate());
    assertThat(shown(null)).isEqualTo(leaf.certificate());
    Wire caller = closing(Callers.connect(authority.trusting(), port(), "other.test"));
    assertThat(caller.ask("GET /").body()).isEqualTo("ok");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withTwoKindsOfKeyForOneNameEachClientGetsOneThatItCanVerify(boolean ecdsaFirst)
      throws IOException {
    String ecdsa = authority.issue("shop.test").yaml();
    String rsa =
        authority.issue(Authority.keys("RSA"), Instant.now().plusSeconds(999), "shop.test").yaml();
    start(
        Callers.listen((ecdsaFirst ? List.of(ecdsa, rsa) : List.of(rsa, ecdsa)).toString())
            + PLAIN);

    for (String name : List.of("-servername shop.test ", "-noservername ")) {
      for (String rsaOnly :
          List.of(
              "-tls1_3 -sigalgs rsa_pss_rsae_sha256",
              "-tls1_2 -sigalgs RSA+SHA256",
              "-tls1_2 -cipher ECDHE-RSA-AES128-GCM-SHA256")) {
        assertThat(openssl(name + rsaOnly).output())
            .contains("signature type: RSA", "HTTP/1.1 200");
      }
      for (String ecdsaOnly :
          List.of(
              "-tls1_3 -sigalgs ECDSA+SHA256", "-tls1_2 -cipher ECDHE-ECDSA-AES128-GCM-SHA256")) {
        assertThat(openssl(name + ecdsaOnly).output())
            .contains("signature type: ECDSA", "HTTP/1.1 200");
      }
      assertThat(openssl(name).output()).contains("signature type: " + (ecdsaFirst ? "EC" : "RSA"));
    }
  }

  @Test
  void eachCauseOfAFailedHandshakeIsLoggedOnceAMinute() throws IOException {
    start(Callers.listen(leaf.yaml()) + PLAIN);
    Log log = closing(new Log());

    for (int i = 0; i < 3; i++) {
      openssl("-tls1_1 -cipher ALL:@SECLEVEL=0");
      openssl("-tls1_2 -cipher ECDHE-RSA-AES128-GCM-SHA256");
      openssl("-tls1_2 -verify_return_error");
    }
    ask("GET /"); // The loop has dealt with all before this.
    assertThat(log.lines("handshake with the client 127.0.0.1 failed"))
        .satisfiesExactly(
            line -> assertThat(line).contains("neither TLS 1.2 nor"),
            line -> assertThat(line).contains("shares no cipher"),
            line -> assertThat(line).contains("does not accept the certificate"));

    clock.advance(Duration.ofSeconds(61));
    openssl("-tls1_1 -cipher ALL:@SECLEVEL=0");
    Await.until("it is logged again", () -> log.lines("neither TLS 1.2 nor").size() == 2);
  }

  @Test
  void aHalfRotatedPairIsReportedOnceAndAWholeOneAppliesWithNoConnectionDropped()
      throws IOException {
    start(Callers.listen(leaf.yaml()) + PLAIN);
    Wire open = closing(Callers.connect(authority.trusting(), port(), null));
    Log log = closing(new Log());
    Leaf next = authority.issue("127.0.0.1");

    Files.move(next.cert(), leaf.cert(), REPLACE_EXISTING);
    Await.until("it is reported", () -> !log.lines("does not match").isEmpty());
    assertThat(shown(null)).isEqualTo(leaf.certificate());

    Files.move(next.key(), leaf.key(), REPLACE_EXISTING);
    Await.until("it is shown", () -> shown(null).equals(next.certificate()));
    assertThat(open.ask("GET /").body()).isEqualTo("ok");
    assertThat(log.lines("ERROR")).hasSize(1);
  }

  @Test
  void aReloadTurnsTlsOnAndOffOnTheSameSocket() throws IOException {
    start(PLAIN);
    int port = port();
    Wire before = connect();
    before.ask("GET /");

    gateway.apply(policy(Callers.listen(leaf.yaml()) + PLAIN));
    assertThat(shown(null)).isEqualTo(leaf.certificate());
    assertThat(before.ask("GET /").status()).isEqualTo(200);

    gateway.apply(policy(PLAIN));
    assertThat(askAt(port, "GET /").status()).isEqualTo(200);
  }

  @Test
  void aPolicyWhoseCertificateCannotLoadChangesNothing() throws IOException {
    start(PLAIN);
    String broken =
        Callers.listen("{ cert: none.pem }") + "routes: { b: { path: /b, to: BACKEND } }";

    assertThatThrownBy(() -> gateway.apply(policy(broken)))
        .hasMessageEndingWith("none.pem does not exist");

    assertThat(ask("GET /a").status()).isEqualTo(200);
  }

  @Test
  void twoListenersMayEachAskForAnyFreePort() throws IOException {
    start(
        "listen: ['127.0.0.1:0', { address: '127.0.0.1:0', tls: " + leaf.yaml() + " }]\n" + PLAIN);

    assertThat(ask("GET /").status()).isEqualTo(200);
    assertThat(askAt(gateway.addresses().get(1).port(), "GET /").status()).isEqualTo(400);
  }
}
