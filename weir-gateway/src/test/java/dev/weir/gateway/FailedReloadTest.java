package dev.weir.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.MemoryBroker;
import dev.weir.gateway.kit.Wire;
import dev.weir.policy.Fallback;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.ServerSettings;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A policy that changes every part of a gateway, and fails at one stage or another. */
class FailedReloadTest extends GatewayFixture {
  enum Stage {
    CERTIFICATES("missing.pem"),
    LOGS("decision_log cannot be written"),
    STATE_DIR("state_dir: cannot write"),
    ROUTES("CompiledPolicy."),
    FALLBACKS("RouteCompiler"),
    PORTS("cannot listen");

    /** A part of the exception's message or stack trace. */
    final String sign;

    Stage(String sign) {
      this.sign = sign;
    }
  }

  private final String queue = "orders-" + UUID.randomUUID();
  private final int port = Ports.free();
  private final int extraPort = Ports.free();
  private Backend other;
  private Backend store;
  @TempDir private Path folder;

  @BeforeEach
  void serve() throws IOException {
    backend.answering(request -> Wire.response(request.line().contains("bad") ? 500 : 200, "old"));
    other = closing(new Backend()).answering(200, "new");
    store = closing(new Backend());
    start(
        """
        listen: 127.0.0.1:%d
        state_dir: %s/old
        access_log: %2$s/old.log
        upstreams: { shop: { servers: [BACKEND], concurrency: 9 } }
        routes:
          cached: { path: /cached, to: shop, fallback: [{ cache: {} }] }
          quota: { path: /quota, to: shop, limits: { day: { rate: 2/day } } }
          bad: { path: /bad, to: shop, breaker: { open_when: [{ consecutive_failures: 9 }] } }
          orders:
            path: /orders
            to: shop
            enabled: false
            fallback: [{ queue: { amqp: "%s", name: %s, redeliver: false } }]
        """
            .formatted(port, folder, MemoryBroker.URL, queue));
    ask("GET /cached");
    ask("GET /quota");
  }

  @ParameterizedTest
  @EnumSource
  void aReloadThatFailsAtAnyStageChangesNothing(Stage stage) throws IOException {
    Policy broken = brokenAt(stage);
    assertThatThrownBy(() -> gateway.apply(broken)).hasStackTraceContaining(stage.sign);

    assertThat(gateway.addresses()).extracting(ServerSettings.Endpoint::port).containsExactly(port);
    assertThat(Ports.isListening(extraPort)).isFalse();
    assertThat(ask("GET /quota").body()).isEqualTo("old");
    assertThat(ask("GET /quota").status()).isEqualTo(429);
    assertThat(statuses(3, "GET /bad")).as("the breaker's settings").containsOnly(500);
    assertThat(ask("POST /orders", "Content-Length: 0").status()).isEqualTo(202);
    assertThat(metric("weir_concurrency_limit")).isEqualTo(9);
    assertThat(admin("/metrics").body()).doesNotContain("added", "weir_store_up");
    backend.answering(500, "down");
    assertThat(ask("GET /cached").header("Weir-Fallback")).isEqualTo("cache");
    assertThat(other.requests()).as("not even a health check").isEmpty();

    gateway.close();
    assertThat(Files.readAllLines(folder.resolve("old.log"))).hasSize(9);
    assertThat(folder.resolve("new.log").toFile().length()).isZero();
    assertThat(folder).isDirectoryRecursivelyContaining("glob:**/old/*.state");
  }

  @Test
  void theSamePolicyAppliesOnceItsFaultIsGone() throws IOException {
    assertThatThrownBy(() -> gateway.apply(brokenAt(Stage.PORTS))).hasMessageContaining("listen");
    gateway.apply(policy(next()));
    assertThat(askAt(extraPort, "GET /added").body()).isEqualTo("new");
  }

  @Test
  void aPortThatMadeWayForANewAddressIsBoundAgain() {
    String moved = "listen: [localhost:%d, 127.0.0.1:%d]\n".formatted(port, backend.port());
    assertThatThrownBy(() -> gateway.apply(policy(moved + PLAIN))).hasMessageContaining("listen");
    assertThat(askAt(port, "GET /cached").body()).isEqualTo("old");
  }

  private String next() {
    return """
    listen: [127.0.0.1:%d]
    state_dir: %s/new
    access_log: %2$s/new.log
    decision_log: %2$s/decisions.log
    store: { redis: "redis://127.0.0.1:%d" }
    upstreams: { shop: { servers: ["%s"], concurrency: 1, health: { path: /up } } }
    routes:
      added: { path: /added, to: shop, limits: { day: { rate: 2/day, scope: node } } }
      bad: { path: /bad, to: shop, breaker: { open_when: [{ consecutive_failures: 1 }] } }
    """
        .formatted(extraPort, folder, store.port(), other.url());
  }

  private Policy brokenAt(Stage stage) throws IOException {
    String text = next();
    Policy good = policy(text);
    Route last = good.routes().get(1);
    return switch (stage) {
      case CERTIFICATES ->
          policy(
              text.replace("http://", "https://")
                  .replace("concurrency: 1", "tls: { ca: " + folder + "/missing.pem }"));
      case LOGS -> policy(text.replace("decisions.log", "missing/decisions.log"));
      case STATE_DIR -> {
        Files.createFile(folder.resolve("new"));
        yield good;
      }
      // The loader lets no such policy through; these stand for any step of compiling that throws.
      case ROUTES -> withLast(good, last.withLimits(List.of(brokenLimit(good))));
      case FALLBACKS ->
          withLast(good, withFallbacks(last, List.of(new Fallback.To("unknown", null, Map.of()))));
      case PORTS ->
          policy(text.replace(extraPort + "]", extraPort + ", 127.0.0.1:" + backend.port() + "]"));
    };
  }

  private static Limit brokenLimit(Policy policy) {
    return policy.preflights().whileWarming().withRate(null);
  }

  private static Policy withLast(Policy policy, Route route) {
    return policy.withEachRoute(each -> each.name().equals(route.name()) ? route : each);
  }

  private static Route withFallbacks(Route route, List<Fallback> fallbacks) {
    return new Route(
        route.name(),
        route.conditions(),
        route.group(),
        route.labels(),
        route.limits(),
        route.breaker(),
        route.to(),
        route.transform(),
        route.respond(),
        route.refusal(),
        route.responseHeaders(),
        route.cors(),
        route.cache(),
        route.enabled(),
        route.maintenance(),
        fallbacks,
        route.fallbackStatuses(),
        route.idempotent(),
        route.maxBodyBytes(),
        route.maxBufferBytes(),
        route.priority(),
        route.compress(),
        route.access(),
        route.filters());
  }
}
