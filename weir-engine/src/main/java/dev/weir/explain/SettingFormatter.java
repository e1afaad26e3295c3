package dev.weir.explain;

import dev.weir.breaker.BreakerSettings;
import dev.weir.breaker.BreakerTrigger;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Settings, spelled as a policy would spell them. */
public final class SettingFormatter {
  private static final List<Map.Entry<String, Duration>> UNITS =
      List.of(
          Map.entry("day", Duration.ofDays(1)),
          Map.entry("h", Duration.ofHours(1)),
          Map.entry("min", Duration.ofMinutes(1)),
          Map.entry("s", Duration.ofSeconds(1)));

  private SettingFormatter() {}

  public static String rate(Rate rate, Algorithm algorithm) {
    if (algorithm == Algorithm.IN_FLIGHT) {
      return rate.count() + " at once";
    }
    Period period = rate.period();
    String length =
        period.months() > 0
            ? period.months() + "month"
            : duration(Duration.ofNanos(period.nanos()));
    return rate.count() + "/" + length.replaceFirst("^1(?=[a-z])", "");
  }

  /** Another count in the period of a limit's rate. */
  public static String count(long count, Limit limit) {
    return rate(new Rate(count, limit.rate().period(), count), limit.algorithm());
  }

  public static String duration(Duration length) {
    long nanos = length.toNanos();
    for (Map.Entry<String, Duration> unit : UNITS) {
      if (nanos % unit.getValue().toNanos() == 0) {
        return length.dividedBy(unit.getValue()) + unit.getKey();
      }
    }
    return plain(BigDecimal.valueOf(nanos, 6)) + "ms";
  }

  static String statuses(HttpStatusSet statuses) {
    return statuses.ranges().stream()
        .map(SettingFormatter::range)
        .collect(Collectors.joining(", "));
  }

  static String window(BreakerSettings.BreakerWindow window) {
    return window instanceof BreakerSettings.TimeWindow time
        ? duration(time.length())
        : ((BreakerSettings.CallWindow) window).calls() + " calls";
  }

  static String trigger(BreakerTrigger trigger) {
    StringJoiner keys = new StringJoiner(", ");
    if (trigger.consecutiveFailures() > 0) {
      keys.add("consecutive_failures: " + trigger.consecutiveFailures());
    }
    if (trigger.errorRate() > 0) {
      keys.add("error_rate: " + percent(trigger.errorRate()));
    }
    if (trigger.smoothing() > 0) {
      keys.add("smoothing: " + plain(BigDecimal.valueOf(trigger.smoothing())));
    }
    if (trigger.slowRate() > 0) {
      keys.add("slow_rate: " + percent(trigger.slowRate()))
          .add("slow: " + duration(trigger.slow()));
    }
    if (!trigger.meanLatency().isZero()) {
      keys.add("mean_latency: " + duration(trigger.meanLatency()));
    }
    if (!trigger.holdFor().isZero()) {
      keys.add("for: " + duration(trigger.holdFor()));
    }
    return keys.toString();
  }

  private static String range(HttpStatusSet.StatusRange range) {
    if (range.first() % 100 == 0 && range.last() == range.first() + 99) {
      return range.first() / 100 + "xx";
    }
    return range.first() + (range.last() == range.first() ? "" : "-" + range.last());
  }

  static String percent(double share) {
    return plain(BigDecimal.valueOf(Math.round(share * 1e9), 7)) + "%";
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
  }
}
