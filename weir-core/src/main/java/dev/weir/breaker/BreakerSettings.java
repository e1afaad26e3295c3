package dev.weir.breaker;

import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * When a breaker opens and how it closes again.
 *
 * @param minCalls calls that the window must hold before a rate or a mean is judged
 * @param openWhen the breaker opens when any of these holds
 * @param probes calls in flight at once while half-open
 * @param closeAfter good probes that close the breaker
 */
public record BreakerSettings(
    BreakerWindow window,
    int minCalls,
    List<BreakerTrigger> openWhen,
    Duration openFor,
    int probes,
    int closeAfter) {
  // For a policy and for the library's builder alike.
  public static final Duration DEFAULT_WINDOW = Duration.ofSeconds(60);
  public static final int DEFAULT_MIN_CALLS = 20;
  public static final double DEFAULT_ERROR_RATE = 0.5;
  public static final Duration DEFAULT_OPEN_FOR = Duration.ofSeconds(60);
  public static final int DEFAULT_PROBES = 1;
  public static final int DEFAULT_CLOSE_AFTER = 3;

  /** The calls that a breaker judges. */
  public sealed interface BreakerWindow {}

  /** The last so many calls. */
  public record CallWindow(int calls) implements BreakerWindow {
    public static final int MAX_CALLS = 100_000;
  }

  /** The calls that ended in the last so long. */
  public record TimeWindow(Duration length) implements BreakerWindow {}

  /** The least latency that every trigger takes for slow; zero if none judges latency. */
  public long slowNanos() {
    return openWhen.stream()
        .flatMap(trigger -> Stream.of(trigger.slow(), trigger.meanLatency()))
        .mapToLong(Duration::toNanos)
        .max()
        .orElse(0);
  }

  /** Throws {@link IllegalArgumentException} unless a breaker can run on these settings. */
  void check() {
    require(
        window instanceof CallWindow last
            ? last.calls() > 0 && last.calls() <= CallWindow.MAX_CALLS
            : isPositive(((TimeWindow) window).length()),
        "the window must be 1 to " + CallWindow.MAX_CALLS + " calls, or a time up to 100 years");
    require(
        minCalls > 0 && probes > 0 && closeAfter > 0,
        "minCalls, probes and closeAfter must be at least 1");
    require(isPositive(openFor), "openFor must be a time up to 100 years");
    require(!openWhen.isEmpty(), "openWhen needs a trigger");
    for (BreakerTrigger trigger : openWhen) {
      require(
          trigger.consecutiveFailures() >= 0
              && DoubleStream.of(trigger.errorRate(), trigger.smoothing(), trigger.slowRate())
                  .allMatch(rate -> rate >= 0 && rate <= 1)
              && Stream.of(trigger.slow(), trigger.meanLatency(), trigger.holdFor())
                  .allMatch(time -> time.isZero() || isPositive(time)),
          "a trigger's rates must be from 0 to 1, and its times from 0 to 100 years");
      require(
          trigger.consecutiveFailures() > 0 || trigger.errorRate() > 0 || trigger.readsWindow(),
          "a trigger needs a condition");
      require(trigger.slowRate() == 0 || !trigger.slow().isZero(), "slowRate needs slow");
    }
  }

  /** Bounded, so that adding it to a clock's reading cannot overflow. */
  private static boolean isPositive(Duration time) {
    return !time.isNegative() && !time.isZero() && time.toDays() <= 36_525;
  }

  private static void require(boolean holds, String cause) {
    if (!holds) {
      throw new IllegalArgumentException(cause);
    }
  }
}
