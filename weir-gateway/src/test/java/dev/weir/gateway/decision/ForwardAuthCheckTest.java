package dev.weir.gateway.decision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Table;
import dev.weir.gateway.kit.Wire;
import dev.weir.loader.PolicyLoader;
import dev.weir.testkit.Await;
import dev.weir.testkit.DecisionTable;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForwardAuthCheckTest extends DecisionFixture {
  private static final String ONE = "limits: { per-ip: { per: ip, rate: 1/h } }\n";

  @Test
  void itAgreesWithTheTable() throws IOException {
    start(SERVICE + DecisionTable.policy());
    Table.passThrough(
        clock,
        row ->
            check(
                row.method() + " " + row.target(),
                Table.fields(row, "X-Forwarded-Host: " + row.host())));
  }

  @Test
  void aRefusalOfGrpcWebIsNoStatus200WhichTheProxyWouldLetPass() throws IOException {
    start(SERVICE + ONE);
    assertThat(checks(2, "POST /a", CALLER, "Content-Type: application/grpc-web"))
        .containsExactly(200, 429);
  }

  @Test
  void aRequestWithNoRouteMeetsTheTopLevelOnly() throws IOException {
    start(
        SERVICE
            + """
            limits: { all: { rate: 2/h } }
            refusal: { status: 429, text: "wait {retry_after}" }
            routes: { a: { path: /a, limits: { none: { rate: 0/h } } } }
            """);
    assertThat(checks(3, "GET /b")).containsExactly(200, 200, 429);
    assertThat(check("GET /b").body()).isEqualTo("wait 3600");
    assertThat(metric("weir_requests_total", "route=", "outcome=allowed")).isEqualTo(2);
  }

  @Test
  void aPolicyThatForwardsNothingOpensNoProxyPortAndWarmingUpLeavesNoTrace() throws Exception {
    String text = SERVICE + ONE + "admin: { listen: 127.0.0.1:0 }\nthreads: 2";
    gateway = closing(Gateway.start(PolicyLoader.load(text, "a", n -> null).policy(), clock));
    assertThat(gateway.addresses()).isEmpty();
    assertThat(admin("/readyz").status()).isEqualTo(200);
    assertThat(metric("weir_requests_total")).isZero();
    assertThat(metric("weir_limit_decisions_total")).isZero();
    assertThat(metric("weir_limit_keys")).isZero();
    assertThat(metric("weir_retry_after_seconds_count")).isZero();
    assertThat(checks(2, "GET /", CALLER)).containsExactly(200, 429);
  }

  @Test
  void theCallerIsTheLastAddressThatIsNoTrustedProxy() throws IOException {
    start(SERVICE + ONE + "trusted_proxies: [10.0.0.0/24]");
    assertThat(check("GET /", CALLER).status()).isEqualTo(200);
    assertThat(check("GET /", "X-Forwarded-For: 192.0.2.9, 192.0.2.1").status()).isEqualTo(429);
    assertThat(check("GET /", "X-Forwarded-For: 192.0.2.9", CALLER).status()).isEqualTo(429);
    assertThat(check("GET /", CALLER + ", 10.0.0.7").status()).isEqualTo(429);
    assertThat(check("GET /", CALLER + ", 192.0.2.9").status()).isEqualTo(200);

    gateway.apply(policy(SERVICE + ONE + "trusted_proxies: { hops: 1 }"));
    assertThat(check("GET /", "X-Forwarded-For: 192.0.2.8, 192.0.2.1").status()).isEqualTo(429);
  }

  @Test
  void whatThePolicyReadsIsNeverGuessed() throws IOException {
    start(SERVICE + ONE + "routes: { a: { path: /a } }");
    Message noTarget = askAt(servicePort(), "GET /check?refuse_with=403", CALLER);
    assertThat(noTarget.status()).isEqualTo(400);
    assertThat(noTarget.json().get("detail").asString()).contains("X-Forwarded-Uri");
    assertThat(check("GET /a").body()).contains("X-Forwarded-For");
    assertThat(check("GET /a", CALLER, "X-Forwarded-Uri: /b").status()).isEqualTo(400);
    assertThat(check("G(T /a", CALLER).status()).isEqualTo(400);
    assertThat(check("GET /a", CALLER, "X-Forwarded-Host: a/b").status()).isEqualTo(400);
    assertThat(checkAt("/check?refuse_with=200", "GET /a", CALLER).status()).isEqualTo(400);
    assertThat(checkAt("/other", "GET /a", CALLER).status()).isEqualTo(404);
    assertThat(check("GET /a", CALLER).status()).isEqualTo(200);
  }

  @Test
  void noRefusalLooksLikeAPass() throws IOException {
    start(
        SERVICE
            + """
            routes:
              soft: { path: /soft, limits: { l: { rate: 0/h } }, refusal: { status: 200, text: x } }
              down: { path: /down, maintenance: { status: 200, text: x } }
              gone: { path: /gone, respond: { status: 410 } }
              off: { path: /off, enabled: false, fallback: [{ respond: { status: 200 } }] }
            """);
    assertThat(check("GET /soft").status()).isEqualTo(429);
    assertThat(check("GET /down").status()).isEqualTo(503);
    assertThat(check("GET /gone").status()).isEqualTo(410);
    assertThat(check("GET /off").status()).isEqualTo(503);
    Message forNginx = checkAt("/check?refuse_with=403", "GET /off");
    assertThat(forNginx.status()).isEqualTo(403);
    assertThat(forNginx.header("Weir-Status")).isEqualTo("503");
    assertThat(forNginx.header("Retry-After")).isEqualTo("60");
  }

  @Test
  void rulesThatNeedAResponseAreNamedAndLeftToTheProxy() throws Exception {
    String policy =
        SERVICE
            + """
            upstreams: { shop: { servers: [BACKEND], concurrency: 1 } }
            routes:
              api:
                to: shop
                breaker: { open_when: [{ consecutive_failures: 1 }], open_for: 10s, close_after: 1 }
                limits:
                  open: { in_flight: 1 }
                  failures: { rate: 1/h, charge_on: [401] }
                  tokens: { rate: 3/h, cost: { reserve: 1, settle: "header:X-Used" } }
                  account: { per: "body:/user", rate: 3/h }
            """;
    assertThat(PolicyLoader.load(text(policy), "a", name -> null).warnings().toString())
        .contains("api/open", "api/failures", "api/tokens", "api/account")
        .contains("breaker of: api", "concurrency of: shop");
    backend.answering(request -> Wire.response(request.target().equals("/bad") ? 500 : 200, ""));
    start(policy);
    assertThat(checks(5, "POST /")).containsOnly(200);

    assertThat(ask("GET /bad").status()).isEqualTo(500);
    assertThat(check("GET /").header("Retry-After")).isEqualTo("10");
    clock.advance(Duration.ofSeconds(10));
    assertThat(checks(2, "GET /")).containsOnly(200);
    assertThat(metric("weir_breaker_state")).isEqualTo(1);
    assertThat(ask("GET /").status()).isEqualTo(200);
    assertThat(metric("weir_breaker_state")).isZero();
  }

  @Test
  void aCheckIsHeldForItsTurn() throws IOException {
    start(SERVICE + "limits: { paced: { rate: 10/s, algorithm: leaky-bucket, wait: 100ms } }");
    assertThat(check("GET /").status()).isEqualTo(200);
    Wire held = closing(Wire.to(servicePort())).send(question("/check", "GET /"));
    Wire other = closing(Wire.to(servicePort())).send(question("/check", "GET /"));
    Await.until("one is refused", () -> held.hasInput() || other.hasInput());
    clock.advance(Duration.ofMillis(100));
    assertThat(held.read().status() + other.read().status()).isEqualTo(200 + 429);
    assertThat(metric("weir_limit_decisions_total", "result=delayed")).isEqualTo(1);
  }

  @Test
  void itFollowsReloadsAndOverridesAndIsLogged(@TempDir Path folder) throws IOException {
    Path log = folder.resolve("access.log");
    String rest =
        "admin: { listen: 127.0.0.1:0, token: a-long-admin-token }\naccess_log: " + log + "\n";
    start(rest + ONE);
    assertThat(gateway.decisionAddress()).isNull();
    gateway.apply(policy(rest + SERVICE + ONE));
    assertThat(checks(2, "PUT /a?b", CALLER)).containsExactly(200, 429);
    gateway.apply(policy(rest + SERVICE + ONE.replace("1/h", "2/h")));
    assertThat(checks(2, "GET /", CALLER)).containsExactly(200, 429);

    String head =
        Wire.request(
            "PUT /api/limits/per-ip/mode",
            "Host: localhost",
            "Authorization: Bearer a-long-admin-token",
            "Content-Length: 8");
    Wire admin = closing(Wire.to(gateway.adminAddress().port()));
    assertThat(admin.send(head + "\"shadow\"").read().status()).isEqualTo(200);
    assertThat(check("GET /", CALLER).status()).isEqualTo(200);

    gateway.apply(policy(rest + ONE));
    assertThat(gateway.decisionAddress()).isNull();
    gateway.close();
    assertThat(log)
        .content()
        .contains("\"ip\":\"192.0.2.1\",\"method\":\"PUT\"", "\"path\":\"/a\"");
  }

  @Test
  void nodesShareTheirCountsThroughRedis() throws IOException {
    Redis redis = closing(Redis.start());
    String policy = SERVICE + ONE + "store: { redis: \"%s\", timeout: 10s }".formatted(redis.url());
    for (int status : new int[] {200, 429}) {
      start(policy, Clock.system());
      awaitMetric(1, "weir_store_up");
      assertThat(check("GET /", CALLER).status()).isEqualTo(status);
    }
    assertThat(redis.run("KEYS", "*")).contains("per-ip").doesNotContain("rehearsal");
  }
}
