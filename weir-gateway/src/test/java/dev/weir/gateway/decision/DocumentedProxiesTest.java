package dev.weir.gateway.decision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Caddy;
import dev.weir.testkit.Nginx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real proxies, set up from the manual's page with only the ports changed. */
class DocumentedProxiesTest extends DecisionFixture {
  private static final String BALANCERS = "10.0.0.0/8";
  private static final String BALANCER = "127.0.0.9";

  @TempDir Path folder;

  private static String block(String language) throws IOException {
    String page = Files.readString(Path.of("../docs/guides/decision-service.md"));
    int start = page.indexOf("```" + language + "\n") + language.length() + 4;
    return page.substring(start, page.indexOf("```", start));
  }

  private String snippet(String language) throws IOException {
    return block(language)
        .replace("listen 8080;", "listen 127.0.0.1:PORT;")
        .replace(":8080 {", ":PORT {")
        .replace(BALANCERS, BALANCER)
        .replace(":8081", ":" + servicePort())
        .replace(":9000", ":" + backend.port());
  }

  @BeforeEach
  void serve() throws IOException {
    backend.answering(request -> Wire.response(request.target().equals("/no") ? 403 : 200, "ok"));
    String policy = block("yaml").replace(":8081", ":0").replace(BALANCERS, BALANCER);
    start(policy + "  off: { path: /off, enabled: false }\n");
  }

  @Test
  void nginxEnforcesTheAnswers() throws IOException {
    int port = closing(new Nginx(folder, snippet("nginx"))).port();
    assertThat(askAt(port, "GET /").header("X-RateLimit-Remaining")).isEqualTo("99");
    enforces(port);
  }

  @Test
  void caddyEnforcesTheAnswers() throws IOException {
    int port = closing(new Caddy(folder, snippet("caddyfile"))).port();
    enforces(port);
    assertThat(post(port, "/login").status()).isEqualTo(200);
    assertThat(post(port, "/login").json().get("violated-policies").get(0).asString())
        .isEqualTo("login/tries");
  }

  private void tellsClientsBehindABalancerApart(int port) {
    try (Wire balancer = Wire.from(BALANCER, port)) {
      for (String client : List.of("192.0.2.1", "192.0.2.2")) {
        assertThat(Stream.of(1, 2, 3))
            .map(i -> "X-Forwarded-For: 198.51.100." + i + ", " + client)
            .map(header -> balancer.ask("POST /login", header, "Content-Length: 0").status())
            .containsExactly(200, 200, 429);
      }
    }
  }

  private void enforces(int port) {
    tellsClientsBehindABalancerApart(port);
    int before = backend.requests().size();
    assertThat(post(port, "/login").body()).isEqualTo("ok");
    assertThat(post(port, "/login").body()).isEqualTo("ok");
    assertThat(backend.requests().get(before).body()).isEqualTo("a=b");
    Message refusal = post(port, "/login");
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Retry-After")).isEqualTo("60");
    assertThat(refusal.header("X-RateLimit-Limit")).isEqualTo("2");
    assertThat(refusal.header("X-RateLimit-Remaining")).isEqualTo("0");

    for (String own :
        List.of(
            "X-Forwarded-For: 192.0.2.9",
            "X-Forwarded-Uri: /other",
            "X-Forwarded-Method: GET",
            "Connection: X-Forwarded-For, X-Forwarded-Uri, X-Forwarded-Method")) {
      assertThat(post(port, "/login", own).status()).as(own).isEqualTo(429);
    }
    for (String target :
        List.of(
            "//login",
            "/%6cogin",
            "/a/../login",
            "/LOGIN/",
            "/login?refuse_with=403",
            "http://shop.test/login")) {
      assertThat(post(port, target).status()).as(target).isEqualTo(429);
    }
    assertThat(post(port, "/a/..%2flogin").status()).isEqualTo(400);
    assertThat(post(port, "/off").status()).isEqualTo(503);
    assertThat(backend.requests()).hasSize(before + 2);

    assertThat(askAt(port, "GET /no").body()).as("the upstream's own 403").isEqualTo("ok");
    clock.advance(Duration.ofSeconds(60));
    assertThat(post(port, "/login").status()).isEqualTo(200);
  }

  private static Message post(int port, String target) {
    return post(port, target, "Accept: */*");
  }

  private static Message post(int port, String target, String field) {
    try (Wire wire = Wire.to(port)) {
      return wire.send(Wire.request("POST " + target, field, "Content-Length: 3") + "a=b").read();
    }
  }
}
