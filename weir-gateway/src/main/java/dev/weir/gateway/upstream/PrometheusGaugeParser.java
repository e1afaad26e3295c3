package dev.weir.gateway.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.policy.MetricSelector;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Finds one gauge on a Prometheus text page as it arrives, holding no more than a line. */
final class PrometheusGaugeParser implements HealthProbeRequest.ProbeResponseReader {
  static final int MAX_BYTES = 16 << 20;
  private static final int MAX_LINE_BYTES = 64 << 10;

  private final MetricSelector wanted;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private int size;
  private boolean isCounter;
  private boolean isListed;
  private double highest = Double.NEGATIVE_INFINITY;

  PrometheusGaugeParser(MetricSelector wanted) {
    this.wanted = wanted;
  }

  /** The highest of the series that were selected, for a page with no {@link #fault}. */
  double value() {
    return highest;
  }

  @Override
  public boolean read(ByteBuf data) {
    size += data.readableBytes();
    data.forEachByte(
        next -> {
          if (next == '\n') {
            endLine();
          } else if (line.size() < MAX_LINE_BYTES) {
            line.write(next);
          }
          return true;
        });
    return size <= MAX_BYTES;
  }

  @Override
  public @Nullable String fault(int status) {
    endLine();
    if (status != 200) {
      return "it responded " + status;
    }
    if (size > MAX_BYTES) {
      return "its page is over " + (MAX_BYTES >> 20) + "MB";
    }
    if (isCounter) {
      return "load.metric is a counter, which only grows; name a gauge";
    }
    if (!isListed) {
      return "its page has no series that load.metric selects";
    }
    return Double.isFinite(highest) ? null : "the metric's value is not a number";
  }

  private void endLine() {
    String text = line.size() < MAX_LINE_BYTES ? line.toString(UTF_8).strip() : "";
    line.reset();
    if (text.startsWith(wanted.name())) {
      sample(text);
    } else {
      isCounter |= text.equals("# TYPE " + wanted.name() + " counter");
    }
  }

  /** A sample is a series, a value and perhaps a time. */
  private void sample(String text) {
    int end = Math.max(text.lastIndexOf('}') + 1, wanted.name().length());
    String rest = text.substring(end);
    boolean isWhole = text.charAt(end - 1) == '}' || rest.startsWith(" ") || rest.startsWith("\t");
    MetricSelector series = isWhole ? MetricSelector.parse(text.substring(0, end)) : null;
    if (series != null && wanted.selects(series)) {
      isListed = true;
      double value = number(rest.strip().split("\\s", 2)[0]);
      highest = Double.isFinite(value) ? Math.max(highest, value) : highest;
    }
  }

  private static double number(String text) {
    try {
      return Double.parseDouble(text);
    } catch (NumberFormatException e) {
      return Double.NaN;
    }
  }
}
