package dev.weir.gateway.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ForwardAuthTest extends AccessFixture {
  private final Backend service = closing(new Backend());

  private void serveForward(String others, String more) throws IOException {
    serve(
        """
        routes:
          app:
            to: BACKEND
            auth: [%s { forward: "%s/check", copy_headers: [X-Name, X-Role] }]
            %s
          open: { path: /open, to: BACKEND }
        """
            .formatted(others, service.url(), more));
  }

  private void serviceKnowsOneCookie() {
    service.answering(
        request ->
            "s=1".equals(request.header("Cookie"))
                ? Wire.response(204, "", "X-Name: acme", "X-Other: 1")
                : Wire.response(302, "log in", "Location: https://login.test/"));
  }

  @Test
  void aPassCopiesTheServicesHeadersAndLeavesTheBody() throws IOException {
    serviceKnowsOneCookie();
    serveForward("", "allow: { plans: pro }");

    String request =
        Wire.request(
            "POST /a/../b?c",
            "Cookie: s=1",
            "Content-Length: 2",
            "x_role: root",
            "X-NAME: me",
            "X-Forwarded-Uri: /public",
            "Connection: X-Name");
    assertThat(connect().send(request + "hi").read().status()).isEqualTo(200);

    Message asked = service.requests().get(0);
    assertThat(asked.line()).startsWith("GET /check ");
    assertThat(asked.header("X-Forwarded-Method")).isEqualTo("POST");
    assertThat(asked.header("X-Forwarded-Uri")).isEqualTo("/b?c");
    assertThat(asked.header("X-Forwarded-Host")).isEqualTo("shop.test");
    assertThat(asked.header("Content-Length")).isNull();
    assertThat(asked.header("x_role")).isNull();
    assertThat(lastAtBackend().body()).isEqualTo("hi");
    assertThat(lastAtBackend().header("X-Name")).isEqualTo("acme");
    assertThat(lastAtBackend().fields().toString()).doesNotContain("root", "X-Other");
  }

  @Test
  void aClientsOwnCopyReachesTheUpstreamByNoRouteMethodOrTrailer() throws IOException {
    serveForward("api_key,", "");

    ask("GET /open", "X_Role: root");
    ask("GET /", PRO_KEY, "x-role: root");
    connect()
        .send(
            Wire.request("POST /open", "Transfer-Encoding: chunked")
                + "1\r\nx\r\n0\r\nX-Role: root\r\n\r\n")
        .read();

    assertThat(backend.requests())
        .hasSize(3)
        .allSatisfy(seen -> assertThat(seen.toString()).doesNotContain("root"));
  }

  @Test
  void aRefusalIsRelayedAndAFloodStopsReachingTheService() throws IOException {
    serviceKnowsOneCookie();
    serveForward("", "limits: { ip: { per: ip, rate: 3/min } }");

    assertThat(ask("GET /", "Cookie: s=1").header("X-RateLimit-Remaining")).isEqualTo("2");
    Message refused = ask("GET /");
    assertThat(refused.header("Location")).isEqualTo("https://login.test/");
    assertThat(refused.body()).isEqualTo("log in");
    assertThat(statuses(4, "GET /")).containsExactly(302, 429, 429, 429);
    assertThat(service.requests()).hasSize(3);
  }

  @Test
  void anOutageGives503AndNoFallback() throws Exception {
    Log log = closing(new Log());
    serveForward("", "fallback: [{ respond: { status: 200 } }]");
    Wire waiting = connect().send(Wire.request("GET /"));
    Wire hung = service.accept();
    hung.read();
    passTimeUntil(Duration.ofSeconds(4), waiting::hasInput);
    assertThat(waiting.read().status()).isEqualTo(503);
    assertThat(hung.rest()).as("the call is given up").isEmpty();

    service.answering(500, "bug");
    assertThat(status("GET /")).isEqualTo(503);
    assertThat(log.lines("it did not respond to a subrequest in time")).hasSize(1);
    service.close();
    assertThat(status("GET /")).isEqualTo(503);
    assertThat(backend.requests()).isEmpty();
  }
}
