package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForwardingTest extends GatewayFixture {
  private static final String[] CLAIMS = {
    "X-Forwarded-For: 192.0.2.1",
    "X-Forwarded-For: 192.0.2.2",
    "X-Forwarded-Proto: https",
    "X-Forwarded-Host: www.test",
    "X_Forwarded_For: 192.0.2.3",
    "X-Real-IP: 192.0.2.1",
    "Forwarded: for=192.0.2.1"
  };

  private Message forwarded(String policy, String line, String... fields) throws IOException {
    backend.answering(200, "ok");
    start(policy);
    assertThat(ask(line, fields).status()).isEqualTo(200);
    return backend.requests().get(0);
  }

  @Test
  void whatAnUntrustedPeerClaimsOfItselfIsReplaced() throws Exception {
    Message sent = forwarded(PLAIN, "GET /", CLAIMS);
    assertThat(sent.header("X-Forwarded-For")).isEqualTo("127.0.0.1");
    assertThat(sent.header("X-Forwarded-Proto")).isEqualTo("http");
    assertThat(sent.header("X-Forwarded-Host")).isEqualTo("shop.test");
    assertThat(sent.header("Via")).isNull();
    assertThat(sent.header("X-Request-Id")).matches("[0-9a-f]{32}");
    assertThat(sent.fields()).noneMatch(field -> field.contains("192.0.2."));
  }

  @Test
  void aTrustedProxysChainIsKeptAndExtended() throws Exception {
    Message sent = forwarded(PLAIN + "trusted_proxies: [127.0.0.1]", "GET /", CLAIMS);
    assertThat(sent.header("X-Forwarded-For")).isEqualTo("192.0.2.1, 192.0.2.2, 127.0.0.1");
    assertThat(sent.header("X-Forwarded-Proto")).isEqualTo("https");
    assertThat(sent.header("X-Forwarded-Host")).isEqualTo("www.test");
  }

  @Test
  void aCallersRequestIdIsKept() throws Exception {
    assertThat(forwarded(PLAIN, "GET /", "X-Request-Id: abc").header("X-Request-Id"))
        .isEqualTo("abc");
  }

  @ParameterizedTest
  @CsvSource({"200, x{200}", "201, [0-9a-f]{32}"})
  void aRequestIdPastItsCapIsReplaced(int bytes, String sent) throws Exception {
    Message request = forwarded(PLAIN, "GET /", "X-Request-Id: " + "x".repeat(bytes));
    assertThat(request.header("X-Request-Id")).matches(sent);
  }

  @Test
  void theUpstreamGetsDotSegmentsResolvedAndAnAbsoluteTargetsHost() throws Exception {
    Message sent = forwarded(PLAIN, "GET http://other.test/open/../Log%69n;a?q=../x");
    assertThat(sent.target()).isEqualTo("/Log%69n;a?q=../x");
    assertThat(sent.header("Host")).isEqualTo("other.test");
  }

  @Test
  void fieldsOfOneHopStopThereButCannotUnframeTheBody() throws Exception {
    backend.answering(
        request ->
            response(200, "ok", "Connection: X-Inner", "X-Inner: 1", "Keep-Alive: timeout=5"));
    start(PLAIN);
    String head =
        request(
            "POST /",
            "Connection: X-Hop, Content-Length, Host, X-Forwarded-For",
            "X-Hop: 1",
            "TE: gzip",
            "Upgrade: h2c",
            "Proxy-Authorization: Basic eDp5",
            "Content-Length: 2");
    Message answer = connect().send(head + "hi").read();

    Message sent = backend.requests().get(0);
    assertThat(sent.body()).isEqualTo("hi");
    assertThat(sent.fields())
        .map(field -> field.substring(0, field.indexOf(':')))
        .containsExactlyInAnyOrder(
            "Host",
            "Content-Length",
            "X-Forwarded-For",
            "X-Forwarded-Proto",
            "X-Forwarded-Host",
            "X-Request-Id",
            "CDN-Loop");
    assertThat(answer.fields())
        .noneMatch(field -> field.matches("(X-Inner|Keep-Alive|Connection).*"));
  }

  @Test
  void viaIsSentOnlyIfTheRouteSetsIt() throws Exception {
    String policy = "routes: { api: { to: BACKEND, set_headers: { Via: 1.1 weir } } }";

    assertThat(forwarded(policy, "GET /").header("Via")).isEqualTo("1.1 weir");
  }

  @Test
  void aHeaderThatTheRouteSetsCannotBeForgedWithUnderscores() throws Exception {
    String policy = "routes: { api: { to: BACKEND, set_headers: { X-Role: guest, X-User: '' } } }";

    Message sent = forwarded(policy, "GET /", "X_Role: admin", "x_user: admin", "X_Other: 1");

    assertThat(sent.fields())
        .contains("X-Role: guest", "X_Other: 1")
        .noneMatch(f -> f.contains("admin"));
  }

  @Test
  void aRouteThatLeadsBackToWeirEndsAfterTenHopsAndSaysSo() throws Exception {
    start(PLAIN);
    gateway.apply(policy("routes: { self: { to: 'http://127.0.0.1:%d' } }".formatted(port())));
    Log log = closing(new Log());

    assertThat(statuses(2, "GET /")).containsOnly(502);

    awaitMetric(22, "weir_requests_total", "route=self");
    assertThat(log.lines("route 'self' has passed through Weir 10 times")).hasSize(1);
  }

  @Test
  void maxForwardsCountsDownAndStopsAtWeirForOptionsAndTraceAlone() throws Exception {
    backend.answering(request -> response(200, "left " + request.header("Max-Forwards")));
    start(PLAIN);

    assertThat(ask("OPTIONS *", "Max-Forwards: 0").status()).isEqualTo(200);
    assertThat(ask("TRACE /", "Max-Forwards: 0").status()).isEqualTo(501);
    assertThat(backend.requests()).isEmpty();
    assertThat(ask("OPTIONS /", "Max-Forwards: 1").body()).isEqualTo("left 0");
    assertThat(ask("TRACE /", "Max-Forwards: 70").body()).isEqualTo("left 69");
    assertThat(ask("OPTIONS /", "Max-Forwards: -1").body()).isEqualTo("left -1");
    assertThat(ask("GET /", "Max-Forwards: 0").body()).isEqualTo("left 0");
  }

  @Test
  void escapedLineBreaksAndTabsAreForwardedAndEscapeNoRoute() throws Exception {
    backend.answering(request -> response(200, request.target()));
    start(
        """
        routes:
          login: { regex: "^/login$", respond: { text: login } }
          admin: { regex: "^/admin/.*/edit$", respond: { text: admin } }
          files: { path: /files/**, strip_prefix: true, to: BACKEND }
          split: { regex: "^/s/ab(?<rest>.*)$", rewrite: "/{rest}", to: BACKEND }
          rest: { path: /**, to: BACKEND }
        """);

    assertThat(ask("GET /a%0Ab%0D%09").body()).isEqualTo("/a%0Ab%0D%09");
    assertThat(ask("GET /files/%09a%0A/b%0D%0A").body()).isEqualTo("/%09a%0A/b%0D%0A");
    assertThat(ask("GET /s/%09abc%0Ad").body()).isEqualTo("/c%0Ad");
    assertThat(ask("GET /login%0A").body()).isEqualTo("login");
    assertThat(ask("GET /admin/a%0Ab/edit%0D%0A").body()).isEqualTo("admin");
  }

  @Test
  void anUpstreamsOwn429KeepsItsOwnRateLimitHeaders() throws Exception {
    backend.answering(
        request ->
            response(
                Integer.parseInt(request.target().substring(1)), "", "X-RateLimit-Remaining: 0"));
    start(PLAIN + "limits: { all: { rate: 100/h } }");

    assertThat(ask("GET /200").header("X-RateLimit-Remaining")).isEqualTo("99");
    assertThat(ask("GET /429").fields())
        .filteredOn(field -> field.contains("RateLimit"))
        .containsExactly("X-RateLimit-Remaining: 0");
  }

  @Test
  void anUpstreamsNameIsResolved() throws Exception {
    String policy = "routes: { api: { to: 'http://localhost:%d' } }".formatted(backend.port());
    assertThat(forwarded(policy, "GET /named").target()).isEqualTo("/named");
  }
}
