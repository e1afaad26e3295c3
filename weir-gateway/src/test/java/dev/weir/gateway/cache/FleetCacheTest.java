package dev.weir.gateway.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.testkit.RedisCluster;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Gateways that share their entries through a real Redis, and so run on the real clock. */
class FleetCacheTest extends GatewayFixture {
  private static final String OWN = "scope: fleet";
  private static final String SHARED = "scope: fleet, shared: true";
  private static final String FAIL = "X-Correlation-Id: fail";

  private Redis redis;
  private String url;
  private volatile String answer;

  @BeforeEach
  void startRedis() {
    redis = closing(Redis.start());
    url = redis.url();
    backend.answering(
        request -> {
          if ("fail".equals(request.header("X-Correlation-Id"))) {
            return Wire.response(500, "down");
          }
          String own = request.target() + " for " + request.header("X-Name");
          return answer == null ? Wire.response(200, own) : answer;
        });
  }

  @Test
  void freshNodeServesAnotherNodesEntryAndWriteEndsItForAll() throws IOException {
    sharesAndDrops();
  }

  @Test
  void clusterDoesTheSame() throws IOException {
    url = closing(RedisCluster.start()).url();
    sharesAndDrops();
  }

  private void sharesAndDrops() throws IOException {
    Gateway first = node(SHARED);
    ask(first, "GET /a", "X-Name: ann");
    ask(first, "GET /b", "X-Name: ann");
    Gateway second = node(SHARED);
    awaitStale(second, "/a", "/a for ann");
    awaitStale(second, "/b", "/b for ann");
    Message stale = ask(second, "GET /a", FAIL);
    assertThat(stale.header("Weir-Fallback")).isEqualTo("cache");
    assertThat(stale.header("Age")).isNotNull();

    Gateway third = node(SHARED);
    ask(third, "PUT /A/");
    assertThat(stale(third, "/a")).isEqualTo("down");
    awaitStale(first, "/a", "down");
    assertThat(stale(second, "/a")).isEqualTo("down");
    assertThat(stale(third, "/b")).isEqualTo("/b for ann");

    ask(third, "GET /a", "X-Name: bob");
    awaitStale(first, "/a", "/a for bob");
  }

  /** spring-cloud-gateway 3567 */
  @Test
  void entryServesOnlyItsCallerAndRedisHoldsNoCredential() throws IOException {
    String[] ann = {"X-Name: ann", "Authorization: Bearer hunter2", "Cookie: id=hunter2"};
    ask(node(OWN), "GET /me", ann);
    Gateway second = node(OWN);
    awaitStale(second, "/me", "/me for ann", ann);
    assertThat(stale(second, "/me", ann[0], ann[1], "Cookie: id=bob")).isEqualTo("down");
    assertThat(stale(second, "/me")).isEqualTo("down");

    assertThat(values()).hasSize(1);
    assertThat(redis.run("--no-raw", "GET", values().get(0)))
        .contains("/me for ann")
        .doesNotContain("hunter2");
    for (String key : redis.run("KEYS", "*").lines().toList()) {
      assertThat(key).startsWith("weir:").doesNotContain("hunter2");
      assertThat(redis.run("PTTL", key)).isNotEqualTo("-1");
    }
  }

  @Test
  void variantsAndLargeBodiesReachFreshNode() throws IOException {
    Gateway first = node(SHARED);
    String large = "x".repeat(500_000);
    answer = Wire.response(200, large, "Vary: X-Lang");
    ask(first, "GET /a", "X-Lang: en");
    answer = Wire.response(200, "hallo", "Vary: X-Lang");
    ask(first, "GET /a", "X-Lang: de");
    first.close();

    Gateway second = node(SHARED);
    awaitStale(second, "/a", large, "X-Lang: en");
    assertThat(stale(second, "/a", "X-Lang: de")).isEqualTo("hallo");
    assertThat(stale(second, "/a", "X-Lang: fr")).isEqualTo("down");
  }

  @Test
  void answerThatCannotBeStoredEndsTheEntryThoughAnotherNodeSawIt() throws IOException {
    Gateway first = node(OWN);
    ask(first, "GET /me", "X-Name: ann");
    ask(first, "GET /me", "X-Name: bob");
    Await.until("both are shared", () -> values().size() == 2);
    answer = Wire.response(401, "who?");
    ask(node(OWN), "GET /me", "X-Name: ann");
    awaitStale(first, "/me", "down", "X-Name: ann");
    assertThat(stale(first, "/me", "X-Name: bob")).isEqualTo("/me for bob");
  }

  @Test
  void routeThatAsksItsUpstreamAnotherWaySharesNothing() throws IOException {
    Gateway first = node(SHARED);
    ask(first, "GET /a");
    first.close();
    Gateway second = node(SHARED);
    String original = policyText(SHARED);
    for (String other :
        List.of(
            original.replace("to: shop", "to: shop, set_headers: { X-Tenant: b }"),
            original.replace("BACKEND", "'http://localhost:" + backend.port() + "'"),
            original.replace("api:", "other:"))) {
      second.apply(policy(other));
      assertThat(stale(second, "/a")).isEqualTo("down");
    }
    second.apply(policy(original));
    awaitStale(second, "/a", "/a for null");
  }

  @Test
  void healthyTrafficSendsAnUnchangedAnswerOnceAndTheDefaultScopeNever() throws IOException {
    Gateway own = node("shared: true");
    ask(own, "GET /b");
    own.close();
    assertThat(values()).isEmpty();

    Gateway first = node(SHARED);
    ask(first, "GET /a");
    Await.until("it is shared", () -> values().size() == 1);
    String facts = "weir:cache:v1:{weir:cache}:facts";
    String stored = redis.run("HGETALL", facts);
    assertThat(stored).contains("#bytes");
    for (int i = 0; i < 100; i++) {
      ask(first, "GET /a");
    }
    first.close();
    assertThat(redis.run("HGETALL", facts)).isEqualTo(stored);
  }

  @Test
  void absentStoreIsOnlyMissAndHearsOfWritesOnItsReturn() throws IOException {
    Gateway first = node(SHARED);
    Gateway second = node(SHARED);
    ask(first, "GET /a");
    Await.until("it is shared", () -> values().size() == 1);
    redis.freeze();
    try {
      assertThat(stale(second, "/a")).isEqualTo("down");
      assertThat(stale(first, "/a")).isEqualTo("/a for null");
      assertThat(ask(second, "PUT /a").status()).isEqualTo(200);
    } finally {
      redis.thaw();
    }
    awaitStale(first, "/a", "down");
    assertThat(values()).isEmpty();
  }

  private String policyText(String cache) {
    return """
        store: { redis: "%s", timeout: 1s }
        upstreams: { shop: { servers: [BACKEND] } }
        routes: { api: { path: /**, to: shop, fallback: [{ cache: { %s } }] } }
        """
        .formatted(url, cache);
  }

  private Gateway node(String cache) throws IOException {
    return closing(Gateway.start(policy(policyText(cache)), Clock.system()));
  }

  private List<String> values() {
    return redis.run("KEYS", "*:value:*").lines().filter(key -> !key.isBlank()).toList();
  }

  private static Message ask(Gateway node, String line, String... fields) {
    return askAt(node.addresses().get(0).port(), line, fields);
  }

  /** The body of a request that the upstream fails, which differs in a harmless field alone. */
  private static String stale(Gateway node, String path, String... fields) {
    String[] all = Arrays.copyOf(fields, fields.length + 1);
    all[fields.length] = FAIL;
    return ask(node, "GET " + path, all).body();
  }

  private static void awaitStale(Gateway node, String path, String body, String... fields) {
    Await.until(path + " falls back as it should", () -> stale(node, path, fields).equals(body));
  }
}
