package dev.weir.gateway.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.policy.MetricSelector;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrometheusGaugeParserTest {
  private static final String PAGE =
      """
      # HELP cpu cpu 9
      cpu_count 64
      cpu_seconds{mode="idle"} 1e6
      cpu 4.5E-1 1700000000000\r
      pool{name="db",app="shop",} 3.0
      pool{app="shop", name="web"}\t7
      pool{name="a \\"b\\", {café} 1"} 2
      pool{name="new"} NaN
      # TYPE calls counter
      calls 12
      last 1""";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cpu                              | 0.45
          pool                             | 7.0
          pool{}                           | 7.0
          pool{name="db"}                  | 3.0
          pool{ name = "web", app="shop" } | 7.0
          pool{name="a \\"b\\", {café} 1"} | 2.0
          pool{app=""}                     | 2.0
          last                             | 1.0
          pool{name="new"}                 | the metric's value is not a number
          pool{name="d"}                   | its page has no series that load.metric selects
          cp                               | its page has no series that load.metric selects
          calls                            | load.metric is a counter, which only grows; name a gauge
          """)
  void aMetricGivesTheHighestSeriesThatItSelectsHoweverThePageIsCut(String metric, String found) {
    PrometheusGaugeParser page = new PrometheusGaugeParser(MetricSelector.parse(metric));
    for (byte next : PAGE.getBytes(UTF_8)) {
      page.read(Unpooled.wrappedBuffer(new byte[] {next}));
    }
    String fault = page.fault(200);
    assertThat(fault == null ? "" + page.value() : fault).isEqualTo(found);
  }
}
