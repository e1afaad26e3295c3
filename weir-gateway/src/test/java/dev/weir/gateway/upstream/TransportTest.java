package dev.weir.gateway.upstream;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Nginx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS and HTTP/2 to a real nginx. */
class TransportTest extends UpstreamFixture {
  @TempDir Path folder;
  private Authority authority;
  private String trusted;

  @BeforeEach
  void makeAuthority() {
    authority = new Authority(folder);
    trusted = "ca: '" + authority.file() + "'";
  }

  @Test
  void aServerIsVerifiedByDefaultAndEachRefusalNamesItsRemedy() throws Exception {
    String url = secure(authority.issue("shop.example"), "", "$ssl_server_name");
    start(shop("", url));
    assertThat(answers(2)).isEqualTo("[502][502]");
    assertThat(log())
        .containsOnlyOnce("is not trusted; give the authority that signed it as tls.ca");
    assertThat(answerWith("tls: { " + trusted + " }", url)).isEqualTo("[502]");
    assertThat(log()).contains("set tls.server_name");
    assertThat(answerWith("tls: { server_name: shop.example, " + trusted + " }", url))
        .isEqualTo("shop.example");
  }

  @Test
  void connectionsMadeWithoutVerifyingAreNotUsedOnceItIsOn() throws Exception {
    String url = secure(authority.issue("shop.example"), "", "$connection_requests");
    start(shop("tls: { verify: false }", url));
    assertThat(answers(2)).isEqualTo("12");
    assertThat(answerWith("tls: { verify: false }, retries: 2", url)).isEqualTo("3");
    assertThat(answerWith("", url)).isEqualTo("[502]");
  }

  @Test
  void anExpiredCertificateAndAPlainServerAreToldApart() throws Exception {
    Instant past = Instant.now().minusSeconds(60);
    String expired = secure(authority.issue(Authority.keys("EC"), past, "127.0.0.1"), "", "");
    start(shop("tls: { " + trusted + " }", expired, plain("", "").replace("http:", "https:")));
    assertThat(answers(2)).isEqualTo("[502][502]");
    assertThat(log()).contains("has expired", "does not speak TLS");
  }

  @ParameterizedTest
  @CsvSource({
    "P-521, ssl_protocols TLSv1.3;",
    "P-521, ssl_protocols TLSv1.2;",
    "Ed25519, ssl_protocols TLSv1.3;",
    "Ed25519, ssl_protocols TLSv1.2;",
    "RSA, ssl_protocols TLSv1.2; ssl_ciphers ECDHE-RSA-AES256-SHA384;"
  })
  void aServerWithALessCommonKeyOrCipherIsReachedAndStillVerified(String key, String rules)
      throws Exception {
    Authority.Leaf leaf = authority.issue(Authority.keys(key), tomorrow(), "127.0.0.1");
    String url = secure(leaf, rules + "keepalive_timeout 0;", "$connection,");
    start(shop("tls: { " + trusted + " }", url));

    int first = Integer.parseInt(answers(1).replace(",", ""));
    assertThat(answers(1)).as("only one handshake is wasted").isEqualTo((first + 1) + ",");
    assertThat(log()).doesNotContain("cannot be reached");
    assertThat(answerWith("", url)).isEqualTo("[502]");
    assertThat(log()).contains("is not trusted");
  }

  @ParameterizedTest
  @ValueSource(strings = {"EC", "P-521"})
  void aNameWithAnUnderscoreIsSentAndVerified(String key) throws Exception {
    Authority.Leaf leaf =
        authority.issue(Authority.keys(key), tomorrow(), "stock_api", "*.shop_net.test");
    String url = secure(leaf, "", "$ssl_server_name");
    start(shop("", url));
    Function<String, String> named =
        name -> "tls: { server_name: %s, %s }".formatted(name, trusted);

    assertThat(answerWith(named.apply("stock_api"), url)).isEqualTo("stock_api");
    assertThat(answerWith(named.apply("a.shop_net.test"), url)).isEqualTo("a.shop_net.test");
    assertThat(answerWith(named.apply("other_api"), url)).isEqualTo("[502]");
    assertThat(log()).contains("is for another name");
    assertThat(answerWith(named.apply("a.b.shop_net.test"), url)).isEqualTo("[502]");
    assertThat(answerWith(named.apply("other"), url)).isEqualTo("[502]");
    assertThat(answerWith("tls: { server_name: stock_api }", url)).isEqualTo("[502]");
  }

  @ParameterizedTest
  @CsvSource({
    "ssl_protocols TLSv1.1;, neither TLS 1.2 nor TLS 1.3",
    "ssl_reject_handshake on;, does not know the name",
    "ssl_protocols TLSv1.2; ssl_ciphers ECDHE-ECDSA-ARIA128-GCM-SHA256;, shares no cipher"
  })
  void aFailedHandshakeLogsItsCauseOnce(String rules, String cause) throws Exception {
    start(shop("tls: { " + trusted + " }", secure(authority.issue("127.0.0.1"), rules, "")));

    assertThat(answers(2)).isEqualTo("[502][502]");
    assertThat(log()).containsOnlyOnce(cause);
    awaitMetric(0, "weir_server_connections");
  }

  private static Instant tomorrow() {
    return Instant.now().plusSeconds(86_400);
  }

  @Test
  void aClientCertificateIsShownAndFollowsItsFiles() throws Exception {
    String demand = "ssl_verify_client on; ssl_client_certificate " + authority.file() + ";";
    String url =
        secure(authority.issue("127.0.0.1"), demand + "keepalive_timeout 0;", "$ssl_client_serial");
    Authority.Leaf first = authority.issue("gateway");
    start(
        shop(
            "tls: { %s, cert: '%s', key: '%s' }".formatted(trusted, first.cert(), first.key()),
            url));
    String serial = answers(1);
    assertThat(serial).matches("[0-9A-F]+");
    Authority.Leaf second = authority.issue("gateway");
    Files.copy(second.key(), first.key(), StandardCopyOption.REPLACE_EXISTING);
    Files.copy(second.cert(), first.cert(), StandardCopyOption.REPLACE_EXISTING);
    Await.until("the new one is shown", () -> answers(1).matches("(?!" + serial + "$)[0-9A-F]+"));
  }

  @Test
  void http2IsAgreedByAlpnOnlyWhenAskedFor() throws Exception {
    String url = secure(authority.issue("127.0.0.1"), "HTTP2", "$server_protocol");
    start(shop("tls: { " + trusted + " }", url));
    assertThat(answers(1)).isEqualTo("HTTP/1.1");
    assertThat(answerWith("protocol: http2, tls: { " + trusted + " }", url)).isEqualTo("HTTP/2.0");
  }

  @Test
  void requestsShareOneHttp2Connection() throws Exception {
    start(shop("protocol: http2", plain("HTTP2 keepalive_requests 1000000;", "ok")));
    assertThat(underLoad()).containsOnlyKeys(200);
    assertThat(metric("weir_server_connections")).isEqualTo(1);
  }

  @Test
  void aFullHttp2ConnectionGetsCompanyUpToTheCap() throws Exception {
    String url = plain("HTTP2 http2_max_concurrent_streams 2; keepalive_requests 1000000;", "ok");
    start(shop("protocol: http2, max_connections: 3", url));
    assertThat(underLoad()).containsOnlyKeys(200);
    assertThat(metric("weir_server_connections")).isBetween(1.0, 3.0);
  }

  @Test
  void aServerThatRetiresItsHttp2ConnectionsFailsNoRequest() throws Exception {
    start(shop("protocol: http2", plain("HTTP2 keepalive_requests 50;", "ok")));
    assertThat(underLoad()).containsOnlyKeys(200);
  }

  @Test
  void aServerWithoutHttp2IsNamedAsSuch() throws Exception {
    start(shop("protocol: http2", plain("", "")));
    assertThat(answers(1)).isEqualTo("[502]");
    assertThat(log()).contains("does not speak HTTP/2");
  }

  @Test
  void healthIsCheckedOverTheServersOwnTlsAndProtocol() throws Exception {
    String rule = "HTTP2 if ($server_protocol = HTTP/2.0) { return 418; }";
    String url = secure(authority.issue("127.0.0.1"), rule, "");
    start(shop("protocol: http2, health: { path: /, fails: 1 }, tls: { " + trusted + " }", url));
    awaitLog("is unhealthy: it responded 418");
  }

  @Test
  void aHandshakeThatHangsMeetsTheConnectTimeout() throws Exception {
    start(shop("", backend.url().replace("http:", "https:")));
    Wire caller = begin("/");
    backend.accept();
    clock.advance(ofSeconds(6));
    assertThat(caller.read().status()).isEqualTo(504);
    assertThat(log()).contains("within timeouts.connect");
    assertThat(metric("weir_server_connections")).isZero();
  }

  private Map<Integer, Integer> underLoad() {
    Load load = closing(new Load(port(), 10));
    load.awaitEachCaller(20);
    return load.stop();
  }

  private String answerWith(String keys, String url) throws IOException {
    gateway.apply(policy(shop(keys, url)));
    return answers(1);
  }

  private String secure(Authority.Leaf leaf, String rules, String body) throws IOException {
    String files = "ssl_certificate %s; ssl_certificate_key %s;".formatted(leaf.cert(), leaf.key());
    return "https://" + nginx("ssl", files + rules, body);
  }

  private String plain(String rules, String body) throws IOException {
    return "http://" + nginx("", rules, body);
  }

  /** HTTP2 among the rules turns that on, in the spelling that every version of nginx takes. */
  private String nginx(String flags, String rules, String body) throws IOException {
    String server =
        "server { listen 127.0.0.1:PORT %s %s; %s location / { return 200 '%s'; } }"
            .formatted(
                flags, rules.contains("HTTP2") ? "http2" : "", rules.replace("HTTP2", ""), body);
    return "127.0.0.1:" + closing(new Nginx(Files.createTempDirectory(folder, "n"), server)).port();
  }
}
