package dev.weir.breaker;

import static dev.weir.breaker.BreakerWindowTotals.NEVER;
import static dev.weir.breaker.BreakerWindowTotals.RATE_TOLERANCE;

import dev.weir.breaker.BreakerSettings.CallWindow;
import dev.weir.breaker.BreakerWindowTotals.WindowLayout;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The calls since a breaker last closed, and which triggers they meet. Not thread-safe. */
final class BreakerTriggerEvaluator {
  private final List<BreakerTrigger> triggers;
  private final int minCalls;
  private final BreakerWindowTotals recent;

  /** For each trigger, since when its conditions have held without a break. */
  private final long[] heldSince;

  private long consecutiveFailures;

  BreakerTriggerEvaluator(BreakerSettings settings, long now) {
    this(settings, new BreakerWindowTotals(WindowLayout.of(settings), now));
  }

  private BreakerTriggerEvaluator(BreakerSettings settings, BreakerWindowTotals recent) {
    this.recent = recent;
    triggers = settings.openWhen();
    minCalls =
        settings.window() instanceof CallWindow window
            ? Math.min(settings.minCalls(), window.calls())
            : settings.minCalls();
    heldSince = new long[triggers.size()];
    Arrays.fill(heldSince, NEVER);
  }

  /** The same evidence under other settings, less whatever they measure differently. */
  BreakerTriggerEvaluator under(BreakerSettings settings, long now) {
    boolean sameShape = recent.shape().equals(WindowLayout.of(settings));
    BreakerTriggerEvaluator next =
        sameShape
            ? new BreakerTriggerEvaluator(settings, recent)
            : new BreakerTriggerEvaluator(settings, now);
    next.consecutiveFailures = consecutiveFailures;
    for (int i = 0; i < next.heldSince.length; i++) {
      int old = triggers.indexOf(next.triggers.get(i));
      next.heldSince[i] = old < 0 ? NEVER : heldSince[old];
    }
    next.evaluate(now);
    return next;
  }

  void add(boolean failed, long latencyNanos, long now) {
    consecutiveFailures = failed ? consecutiveFailures + 1 : 0;
    recent.add(failed, latencyNanos, minCalls);
    evaluate(now);
  }

  void addQuickSuccesses(long calls, long now) {
    consecutiveFailures = 0;
    recent.addQuickSuccesses(calls, minCalls);
    evaluate(now);
  }

  /**
   * Until {@link #nextChange}, no number of successes under this latency can meet a trigger. That
   * needs every trigger to fall short on its own terms, since they do count towards the minimum.
   */
  long harmlessBelowNanos() {
    for (int i = 0; i < heldSince.length; i++) {
      if (reaches(triggers.get(i))) {
        return 0;
      }
    }
    return recent.quickBelowNanos();
  }

  /** When time alone may next change what is met. */
  long nextChange() {
    return Math.min(recent.slotEnd(), metAt());
  }

  /** Lets time pass up to {@code now}, or only until a trigger is met. */
  void passUntilMet(long now) {
    while (recent.slotEnd() <= now && recent.slotEnd() <= metAt()) {
      passSlot(now);
    }
  }

  void passUntil(long now) {
    while (recent.slotEnd() <= now) {
      passSlot(now);
    }
  }

  /** When the first trigger will have held for long enough, if nothing changes. */
  long metAt() {
    long first = NEVER;
    for (int i = 0; i < heldSince.length; i++) {
      first = Math.min(first, metAt(i));
    }
    return first;
  }

  /** The first trigger that has held for long enough. */
  @Nullable BreakerTrigger metBy(long now) {
    for (int i = 0; i < heldSince.length; i++) {
      if (metAt(i) <= now) {
        return triggers.get(i);
      }
    }
    return null;
  }

  /** Whether the conditions of any trigger hold, for however long. */
  boolean holds() {
    return metAt() != NEVER;
  }

  /** Whether a call moves some trigger towards opening. */
  boolean isBad(boolean failed, long latencyNanos) {
    boolean bad = failed;
    for (int i = 0; i < triggers.size() && !bad; i++) {
      bad = triggers.get(i).isSlow(latencyNanos);
    }
    return bad;
  }

  /** How many of the latest bad calls a trigger that is met rests on. */
  long badCallsBehind(BreakerTrigger trigger) {
    long calls = trigger.consecutiveFailures() > 0 ? consecutiveFailures : 0;
    if (trigger.errorRate() > 0) {
      calls = Math.max(calls, recent.failures());
    }
    if (trigger.slowRate() > 0) {
      calls = Math.max(calls, recent.slowCalls(trigger.slow()));
    }
    // A mean or a smoothed rate has no such count.
    return calls > 0 ? calls : Long.MAX_VALUE;
  }

  /** What a trigger's conditions measure at present, in plain words. */
  String describe(BreakerTrigger trigger) {
    StringJoiner words = new StringJoiner(" and ");
    String ofCalls = " of " + recent.calls() + " calls ";
    if (trigger.consecutiveFailures() > 0) {
      words.add(
          consecutiveFailures == 1
              ? "a call failed"
              : consecutiveFailures + " calls in a row failed");
    }
    if (trigger.errorRate() > 0) {
      words.add(
          trigger.smoothing() > 0
              ? "the smoothed error rate was " + decimal(100 * errorRate(trigger), 2) + "%"
              : recent.failures() + ofCalls + "failed");
    }
    if (trigger.slowRate() > 0) {
      String slow = time(trigger.slow().toNanos());
      words.add(recent.slowCalls(trigger.slow()) + ofCalls + "took " + slow + " or more");
    }
    if (!trigger.meanLatency().isZero()) {
      words.add("the mean latency was " + time(recent.meanNanos()));
    }
    long held = trigger.holdFor().toNanos();
    return held == 0 ? words.toString() : words + ", after " + time(held) + " of such trouble";
  }

  static String time(long nanos) {
    return nanos < 1e9 ? decimal(nanos / 1e6, 3) + "ms" : decimal(nanos / 1e9, 3) + "s";
  }

  private static String decimal(double value, int places) {
    BigDecimal rounded = BigDecimal.valueOf(value).setScale(places, RoundingMode.HALF_UP);
    return rounded.stripTrailingZeros().toPlainString();
  }

  private long metAt(int trigger) {
    long since = heldSince[trigger];
    return since == NEVER ? NEVER : since + triggers.get(trigger).holdFor().toNanos();
  }

  private void passSlot(long now) {
    long at = recent.slotEnd();
    recent.passSlot(now, minCalls);
    evaluate(at);
  }

  private void evaluate(long now) {
    for (int i = 0; i < heldSince.length; i++) {
      BreakerTrigger trigger = triggers.get(i);
      boolean holds = (recent.calls() >= minCalls || !trigger.readsWindow()) && reaches(trigger);
      heldSince[i] = holds ? Math.min(heldSince[i], now) : NEVER;
    }
  }

  /** Whether every condition is at its threshold, however few the calls. */
  private boolean reaches(BreakerTrigger trigger) {
    return consecutiveFailures >= trigger.consecutiveFailures()
        && (trigger.errorRate() == 0 || atLeast(errorRate(trigger), trigger.errorRate()))
        && (trigger.slowRate() == 0
            || atLeast(share(recent.slowCalls(trigger.slow())), trigger.slowRate()))
        && (trigger.meanLatency().isZero()
            || recent.meanNanos() >= trigger.meanLatency().toNanos());
  }

  private double errorRate(BreakerTrigger trigger) {
    return trigger.smoothing() > 0
        ? recent.smoothedErrorRate(trigger.smoothing())
        : share(recent.failures());
  }

  private double share(long calls) {
    return calls == 0 ? 0 : (double) calls / recent.calls();
  }

  private static boolean atLeast(double rate, double threshold) {
    return rate > 0 && rate >= threshold - RATE_TOLERANCE;
  }
}
