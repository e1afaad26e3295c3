package dev.weir.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.MemoryBroker;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsFormatTest extends GatewayFixture {
  private static final String RELOAD = "weir_policy_last_reload_successful";

  private static final String EVERY_FEATURE =
      """
      store: { redis: "%s", timeout: 10s }
      jwt: { secret: 0123456789abcdef0123456789abcdef, issuer: any, audience: any }
      clients:
        from: [claim:sub, "api_key:X-Key"]
        sql: { url: "listed://up", query: acme=5 }
      limits:
        quota: { per: client, rate: 1000/day }
        trial: { per: ip, rate: 1/h, mode: shadow }
      upstreams:
        shop:
          servers: [BACKEND]
          health: { path: /health }
          retries: { max: 1 }
          concurrency: adaptive
          load: { path: /load, metric: busy, above: 0.8 }
      routes:
        'odd "name" \\':
          path: /limited
          to: shop
          labels: { team: "a \\"b\\"\\n\\\\", service: shop }
          limits: { once: { per: ip, rate: 1/h }, open: { in_flight: 4 } }
        stock:
          path: /stock
          to: shop
          breaker: { open_when: [{ consecutive_failures: 1 }] }
          fallback: [{ cache: { max_age: 1h } }]
        orders:
          path: /orders
          to: shop
          enabled: false
          fallback: [{ queue: { amqp: "%s", name: metrics-format } }]
      """;

  @Test
  void promtoolAcceptsEveryFeaturesMetricsWhichHoldAllThatRulesAndPanelsRead(@TempDir Path folder)
      throws IOException {
    Redis redis = closing(Redis.start());

    backend.answering(200, "busy 0.1\n");
    start(EVERY_FEATURE.formatted(redis.url(), MemoryBroker.URL), Clock.system());
    awaitMetric(1, "weir_store_up");
    awaitMetric(1, "weir_queue_broker_up");
    assertThat(statuses(2, "GET /limited", "Authorization: Bearer a.b.c"))
        .containsExactly(200, 429);
    assertThat(ask("POST /orders", "Content-Length: 0").status()).isEqualTo(202);
    assertThat(ask("GET /nowhere").status()).isEqualTo(404);
    assertThat(ask("GET /stock").status()).isEqualTo(200);
    backend.answering(500, "");
    Await.until("the cache answers", () -> ask("GET /stock").status() == 200);

    String page = admin("/metrics").body();

    Path file = Files.writeString(folder.resolve("metrics"), page);
    assertThat(Deploy.run("sh", "-c", "promtool check metrics <\"$0\"", file.toString())).isEmpty();
    assertThat(page)
        .contains("weir_cache_", "weir_queue_", "weir_sql_", "weir_token_", "weir_load_");
    List<String> served =
        page.lines().map(line -> line.replace("# TYPE ", "").split("[{ ]")[0]).toList();
    for (String reader : List.of("prometheus/alerts.yml", "grafana/weir.json")) {
      // Only a gateway that follows etcd has its gauge, and EtcdPolicyStoreTest reads that.
      assertThat(Deploy.find(reader, "(?<![:\\w])(?!weir_etcd_up\\b)(weir_\\w+)"))
          .isNotEmpty()
          .isSubsetOf(served);
    }
  }

  @Test
  void aFailedReloadShowsUntilAGoodOneFollows() throws IOException {
    start(PLAIN);
    assertThat(metric(RELOAD)).isEqualTo(1);

    gateway.reloadFailed("a typo");
    assertThat(admin("/metrics").body()).contains(RELOAD + " 0");

    gateway.apply(policy(PLAIN));
    assertThat(metric(RELOAD)).isEqualTo(1);
  }
}
