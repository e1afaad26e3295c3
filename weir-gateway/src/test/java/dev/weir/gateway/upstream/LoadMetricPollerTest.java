package dev.weir.gateway.upstream;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A metric of the servers' own cuts an upstream's concurrency. */
class LoadMetricPollerTest extends UpstreamFixture {
  private static final String LOAD = "load: { metric: cpu, above: 0.8, every: 1s }";
  private static final String BROKEN = Wire.response(500, "cpu 0.1");

  private final CountDownLatch over = new CountDownLatch(1);
  private final AtomicReference<String> page = new AtomicReference<>(cpu(0.1));
  private final Backend server = publishing(page);

  private static String cpu(double value) {
    return Wire.response(200, "# TYPE cpu gauge\ncpu " + value + "\n");
  }

  /** A server that answers nothing but its metrics. */
  private Backend publishing(AtomicReference<String> metrics) {
    closing(over::countDown);
    return closing(new Backend())
        .answering(
            request -> {
              if (request.target().equals("/metrics")) {
                return metrics.get();
              }
              try {
                over.await();
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
              return null;
            });
  }

  private void startWithEightCalls(String keys, String... servers) throws IOException {
    start(shop(keys, servers));
    awaitMetric(1, "weir_load_readings_total");
    IntStream.range(0, 8).forEach(i -> begin("/"));
    awaitMetric(8, "weir_concurrency_in_flight");
  }

  private int limitAfter(String answer) {
    double rounds = metric("weir_load_readings_total");
    page.set(answer);
    clock.advance(ofMillis(1100));
    awaitMetric(rounds + 1, "weir_load_readings_total");
    return limit();
  }

  private int limit() {
    return (int) metric("weir_concurrency_limit", "upstream=shop");
  }

  @Test
  void eachHighReadingCutsAndEachLowOneRestoresAStep() throws Exception {
    startWithEightCalls("concurrency: 8, " + LOAD, server.url());
    List<String> told = new CopyOnWriteArrayList<>();
    gateway.events().listen(e -> told.add(e.subject() + " " + e.effect() + ": " + e.trigger()));
    assertThat(limitAfter(cpu(0.8))).isEqualTo(8);
    assertThat(limitAfter(cpu(0.9))).isEqualTo(4);
    assertThat(limitAfter(cpu(0.9))).isEqualTo(2);
    assertThat(IntStream.range(0, 5).map(i -> limitAfter(cpu(0.2)))).containsExactly(3, 5, 7, 8, 8);
    assertThat(log()).containsOnlyOnce("is being cut").containsOnlyOnce("is being restored");
    assertThat(told)
        .containsExactly(
            "shop cut: the load is 0.9000, over load.above; concurrency is now 4",
            "shop cut: the load is 0.9000, over load.above; concurrency is now 2",
            "shop restoring: the load is 0.2000, no longer over load.above; concurrency is now 3");
  }

  @Test
  void aFailedReadingChangesNothingAndIsReportedOnce() throws Exception {
    startWithEightCalls("concurrency: 8, " + LOAD, server.url());
    assertThat(limitAfter(cpu(0.9))).isEqualTo(4);
    String huge =
        Wire.response(200, "cpu 0.1\n" + "# filler\n".repeat(PrometheusGaugeParser.MAX_BYTES / 8));
    for (String failed : new String[] {BROKEN, null, cpu(Double.NaN), "junk\r\n\r\n", huge}) {
      assertThat(limitAfter(failed)).isEqualTo(4);
    }
    assertThat(metric("weir_load_readings_total", "result=failed")).isEqualTo(5);
    assertThat(log()).containsOnlyOnce("does not report its load").contains("it responded 500");
    assertThat(limitAfter(cpu(0.1))).isEqualTo(6);
    assertThat(log()).contains("reports its load again");
  }

  @Test
  void withNoConcurrencyNothingIsLimitedUntilACutWhichStartsFromTheCallsInFlight()
      throws Exception {
    startWithEightCalls(LOAD, server.url());
    assertThat(limit()).isEqualTo(1_000_000);
    assertThat(limitAfter(cpu(0.9))).isEqualTo(4);
  }

  @Test
  void theMeanOfTheServersInUseDecidesAndOneThatFallsSilentDoesNotTipIt() throws Exception {
    Backend other = publishing(new AtomicReference<>(cpu(0.7)));
    String backup = with(publishing(new AtomicReference<>(cpu(0))).url(), "backup: true");
    startWithEightCalls("concurrency: 8, " + LOAD, server.url(), other.url(), backup);
    assertThat(limitAfter(cpu(0.85))).isEqualTo(8);
    assertThat(limitAfter(cpu(1))).isEqualTo(4);
    assertThat(limitAfter(BROKEN)).isEqualTo(4);
  }

  @Test
  void aCutOutlivesAReloadButNotItsLoad() throws Exception {
    startWithEightCalls("concurrency: 8, " + LOAD, server.url());
    assertThat(limitAfter(cpu(0.9))).isEqualTo(4);
    gateway.apply(policy(shop("concurrency: 50, " + LOAD, server.url())));
    assertThat(limit()).isEqualTo(4);
    gateway.apply(policy(shop("concurrency: 50", server.url())));
    Await.until("the cut is lifted", () -> limit() == 50);
  }
}
