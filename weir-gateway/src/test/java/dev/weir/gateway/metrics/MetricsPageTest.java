package dev.weir.gateway.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds docs/reference/metrics.md to what a gateway with every feature serves. */
class MetricsPageTest extends GatewayFixture {
  private static final Pattern ROW = Pattern.compile("\\| `(weir_\\w+)(?:\\{([\\w,]+)})?` \\|(.*)");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");

  /** The labels whose values are not a fixed few. */
  private static final Set<String> OPEN =
      Set.of("route", "status", "limit", "upstream", "server", "address", "queue", "hash");

  private static final String EVERYTHING =
      """
      store: { redis: "redis://127.0.0.1:GONE" }
      jwt: { secret: "0123456789abcdef0123456789abcdef", issuer: any, audience: any }
      clients:
        from: claim:sub
        sql: { url: "listed://down", query: "select * from clients" }
      abuse: {}
      limits:
        each: { per: client, rate: 1/h }
        warm: { rate: 100/s, warm_up: 10s, learn: { min: 1, max: 1000000 }, scope: node }
      upstreams:
        shop:
          servers: [BACKEND]
          concurrency: 10
          load: { path: /metrics, metric: cpu, above: 0.8 }
        stock: { discover: { source: "listed://up", service: BACKEND } }
      routes:
        api:
          path: /**
          to: shop
          cache: true
          breaker: {}
          fallback:
            - cache: { max_age: 1h }
            - queue: { amqp: "memory://down", name: writes }
            - respond: { text: later }
      """;

  @Test
  void thePageNamesEveryMetricLabelAndValueAndNoOtherMetric() throws IOException {
    Backend gone = closing(new Backend()).answering(request -> null);
    gone.close();
    backend.answering(request -> Wire.response(500, "no"));
    start(EVERYTHING.replace("GONE", Integer.toString(gone.port())));
    assertThat(statuses(2, "GET /", "Authorization: Bearer a.b.c")).containsExactly(200, 429);

    Map<String, Set<String>> documented = new TreeMap<>();
    Map<String, String> meanings = new TreeMap<>();
    for (String line : Files.readAllLines(Path.of("../docs/reference/metrics.md"))) {
      Matcher row = ROW.matcher(line);
      if (row.matches()) {
        documented.put(
            row.group(1), row.group(2) == null ? Set.of() : Set.of(row.group(2).split(",")));
        meanings.put(row.group(1), row.group(3));
      }
    }
    Map<String, Set<String>> served = new TreeMap<>();
    Set<String> labels = null;
    String name = null;
    for (String line : admin("/metrics").body().lines().toList()) {
      if (line.startsWith("# TYPE ")) {
        name = line.split(" ")[2];
        labels = served.computeIfAbsent(name, first -> new TreeSet<>());
      }
      for (Matcher label = LABEL.matcher(line); !line.startsWith("#") && label.find(); ) {
        if (!label.group(1).equals("le")) {
          labels.add(label.group(1));
          if (!OPEN.contains(label.group(1))) {
            assertThat(meanings.get(name)).as(name).contains("`" + label.group(2) + "`");
          }
        }
      }
    }
    // Only a gateway that follows etcd has this one, and EtcdPolicyStoreTest reads it there.
    assertThat(documented.remove("weir_etcd_up")).isEmpty();
    assertThat(served).containsExactlyInAnyOrderEntriesOf(documented);
    assertThat(List.of(RequestOutcome.values()))
        .allMatch(
            ending -> meanings.get("weir_requests_total").contains("`" + ending.label() + "`"));
    assertThat(List.of(FallbackKind.values()))
        .allMatch(kind -> meanings.get("weir_fallbacks_total").contains("`" + kind.label() + "`"));
  }
}
