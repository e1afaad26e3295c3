package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Program;
import dev.weir.gateway.kit.Wire;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that log a connection in, as IIS does for NTLM and Negotiate. */
class ConnectionLoginTest extends GatewayFixture {
  // The starts of NTLM's three messages, in Base64. The second is whole, so that curl takes it.
  private static final String HELLO = "Authorization: NTLM TlRMTVNTUAABAAAA";
  private static final String CHALLENGE =
      "NTLM TlRMTVNTUAACAAAAAAAAACgAAAABggAAU3J2Tm9uY2UAAAAAAAAAAA==";
  private static final String PROOF = "Authorization: NTLM TlRMTVNTUAADAAAA";
  private static final String KERBEROS = "Authorization: negotiate YIIticket";

  /** Each connection has a thread of its own. */
  private final ThreadLocal<String> step = ThreadLocal.withInitial(() -> "anonymous");

  private String windowsSite(Message request) {
    String sent = "Authorization: " + request.header("Authorization");
    if (sent.startsWith(HELLO)) {
      step.set("challenged");
      return response(401, "", "WWW-Authenticate: " + CHALLENGE);
    }
    if (sent.equals(KERBEROS) || (sent.startsWith(PROOF) && step.get().equals("challenged"))) {
      step.set("in");
    }
    return step.get().equals("in")
        ? response(200, "payslip")
        : response(401, "", "WWW-Authenticate: NTLM");
  }

  private Wire loggedIn(String... fields) {
    Wire user = connect();
    assertThat(user.ask("GET /", with(HELLO, fields)).status()).isEqualTo(401);
    assertThat(user.ask("GET /", with(PROOF, fields)).status()).isEqualTo(200);
    return user;
  }

  private static String[] with(String field, String... fields) {
    return Stream.concat(Stream.of(field), Stream.of(fields)).toArray(String[]::new);
  }

  @Test
  void aLoginServesItsOwnConnectionAloneAndEndsWithIt() throws Exception {
    backend.answering(this::windowsSite);
    start(PLAIN);
    Wire user = connect();

    user.ask("GET /", HELLO);
    assertThat(ask("GET /", PROOF).status()).as("another's challenge").isEqualTo(401);
    assertThat(user.ask("GET /", PROOF).status()).isEqualTo(200);
    assertThat(statuses(3, "GET /")).containsOnly(401);
    clock.advance(Duration.ofSeconds(20));
    assertThat(user.ask("POST /").body()).isEqualTo("payslip");

    awaitMetric(2, "weir_server_connections");
    user.close();
    awaitMetric(1, "weir_server_connections");
    assertThat(statuses(3, "GET /")).containsOnly(401);
  }

  @Test
  void aLoginInOneStepOrInALaterLineIsPinnedToo() throws Exception {
    backend.answering(this::windowsSite);
    start(PLAIN);

    assertThat(connect().ask("GET /", KERBEROS).status()).isEqualTo(200);
    assertThat(ask("GET /").status()).isEqualTo(401);
    connect().ask("GET /", "Authorization: Basic eDp5", KERBEROS);
    ask("GET /");
    assertThat(backend.connections()).isEqualTo(3);
  }

  @Test
  void aLoginStaysWithItsServerAmongSeveralAndThroughAReload() throws Exception {
    backend.answering(this::windowsSite);
    Backend second = closing(new Backend()).answering(this::windowsSite);
    String policy =
        "upstreams: { site: { servers: [BACKEND, '%s'] } }\nroutes: { all: { to: site } }\n"
            .formatted(second.url());
    start(policy);
    List<Wire> users = List.of(loggedIn(), loggedIn(), loggedIn());

    gateway.apply(policy(policy + "max_body: 1MB"));

    for (Wire user : users) {
      assertThat(List.of(user.ask("GET /"), user.ask("GET /")))
          .map(Message::status)
          .containsOnly(200);
    }
    assertThat(statuses(4, "GET /")).containsOnly(401);
  }

  @ParameterizedTest
  @ValueSource(strings = {"trusted_proxies: [127.0.0.1]", ""})
  void throughAProxyALoginServesOnlyTheRequestThatCompletesIt(String trust) throws Exception {
    backend.answering(this::windowsSite);
    start(PLAIN + trust);
    String office = "X-Forwarded-For: 203.0.113.7";

    Wire proxy = loggedIn(office);

    assertThat(proxy.ask("GET /", office).status()).isEqualTo(401);
    assertThat(proxy.ask("GET /", office, PROOF).status()).isEqualTo(401);
  }

  @Test
  void anHttp2ClientIsSentToHttp1ForAHandshakeAndServedAloneOtherwise() throws Exception {
    backend.answering(this::windowsSite);
    start(PLAIN);
    String url = "http://127.0.0.1:" + port();

    assertThat(Program.curl("-v", "--http2-prior-knowledge", "-H", HELLO, url).output())
        .contains("HTTP_1_1_REQUIRED");
    assertThat(Program.curl("--http2-prior-knowledge", "-H", KERBEROS, url).output())
        .isEqualTo("payslip");
    assertThat(statuses(3, "GET /")).containsOnly(401);
  }

  @Test
  void curlLogsInOverTlsWhereItFirstChoseHttp2(@TempDir Path folder) throws Exception {
    backend.answering(this::windowsSite);
    Authority authority = new Authority(folder);
    start(
        PLAIN
            + "listen: { address: '127.0.0.1:0', tls: %s }"
                .formatted(authority.issue("127.0.0.1").yaml()));

    Program curl =
        Program.curl(
            "--cacert",
            authority.file().toString(),
            "--ntlm",
            "-u",
            "a:b",
            "https://127.0.0.1:" + port());

    assertThat(curl.output()).endsWith("payslip");
  }

  @Test
  void aChallengeThatComesBeforeTheEndOfAnUploadKeepsItsConnection() throws Exception {
    start(PLAIN);
    Wire user = connect().send(request("POST /", HELLO, "Content-Length: 4") + "ab");
    Wire server = backend.accept();
    server.readHead();

    server.send(response(401, "no", "WWW-Authenticate: " + CHALLENGE));
    connect().ask("OPTIONS /", "Max-Forwards: 0"); // The loop has had the challenge by now.
    user.send("cd");

    assertThat(user.read().body()).isEqualTo("no");
    user.send(request("GET /", PROOF));
    assertThat(server.take(4)).isEqualTo("abcd");
    assertThat(server.read().fields()).contains(PROOF);
  }

  @Test
  void aResponseOnALoggedInConnectionIsNeverStored() throws Exception {
    backend.answering(this::windowsSite);
    start("routes: { all: { to: BACKEND, fallback: [{ cache: { max_age: 1h, shared: true } }] } }");
    loggedIn().ask("GET /");

    backend.close();

    assertThat(ask("GET /").status()).isEqualTo(502);
  }

  @Test
  void anIdleLoginGivesWayAtTheConnectionCapAndAnUnansweredChallengeSoonAfter() throws Exception {
    backend.answering(this::windowsSite);
    start(
        "upstreams: { site: { servers: [BACKEND], max_connections: 1 } }\nroutes: { all: { to: site } }");
    Wire user = loggedIn();

    assertThat(ask("GET /").status()).isEqualTo(401);
    assertThat(user.ask("GET /").status()).isEqualTo(401);

    user.ask("GET /", HELLO);
    Wire other = connect().send(request("GET /"));
    clock.advance(Duration.ofSeconds(2));
    assertThat(other.read().status()).isEqualTo(401);
  }

  @Test
  void aClientsConnectionKeepsLoginsAtEightUpstreamsAtMost() throws Exception {
    backend.answering(this::windowsSite);
    StringBuilder upstreams = new StringBuilder("upstreams:\n");
    StringBuilder routes = new StringBuilder("routes:\n");
    for (int i = 0; i < 9; i++) {
      upstreams.append("  u%d: { servers: [BACKEND] }\n".formatted(i));
      routes.append("  r%d: { path: /%d, to: u%d }\n".formatted(i, i, i));
    }
    start(upstreams.toString() + routes);
    Wire user = connect();

    for (int i = 0; i < 9; i++) {
      user.ask("GET /" + i, KERBEROS);
    }

    assertThat(user.ask("GET /0").status()).isEqualTo(401);
    assertThat(user.ask("GET /1").status()).isEqualTo(200);
  }
}
