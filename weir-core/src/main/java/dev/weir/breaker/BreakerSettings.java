package dev.weir.breaker;

import java.time.Duration;
import java.util.List;

/**
 * When a breaker opens and how it closes again.
 *
 * @param minCalls calls that the window must hold before a rate or a mean is judged
 * @param openWhen the breaker opens when any of these holds
 * @param probes calls in flight at once while half-open
 * @param closeAfter good probes that close the breaker
 */
public record BreakerSettings(
    Window window,
    int minCalls,
    List<Trigger> openWhen,
    Duration openFor,
    int probes,
    int closeAfter) {

  /** The calls that a breaker judges. */
  public sealed interface Window {}

  /** The last so many calls. */
  public record CallWindow(int calls) implements Window {
    public static final int MAX_CALLS = 100_000;
  }

  /** The calls that ended in the last so long. */
  public record TimeWindow(Duration length) implements Window {}
}
