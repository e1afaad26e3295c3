package dev.weir.breaker;

import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.breaker.BreakerSettings.BreakerWindow;
import dev.weir.breaker.BreakerSettings.CallWindow;
import dev.weir.breaker.BreakerSettings.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A breaker on a clock of its own. It stays open for 10 s, and closes after 3 single probes. */
final class Rig {
  static final BreakerWindow MINUTE = new TimeWindow(Duration.ofMinutes(1));
  static final long SECOND = 1_000_000_000;
  static final long MILLI = 1_000_000;

  final List<BreakerStateChange> changes = new ArrayList<>();
  final BreakerStateMachine breaker;
  long now;

  Rig(BreakerWindow window, int minCalls, BreakerTrigger... openWhen) {
    this(settings(window, minCalls, openWhen));
  }

  Rig(BreakerSettings settings) {
    breaker = new BreakerStateMachine(settings, changes::add, now);
  }

  /** A breaker that one failure has opened, at the end of its open time. */
  static Rig halfOpen(int probes, BreakerTrigger... others) {
    List<BreakerTrigger> openWhen = new ArrayList<>(List.of(others));
    openWhen.add(inARow(1));
    return new Rig(new BreakerSettings(MINUTE, 20, openWhen, Duration.ofSeconds(10), probes, 3))
        .calls("x")
        .pass(10);
  }

  static BreakerSettings settings(BreakerWindow window, int minCalls, BreakerTrigger... openWhen) {
    return new BreakerSettings(window, minCalls, List.of(openWhen), Duration.ofSeconds(10), 1, 3);
  }

  static BreakerWindow last(int calls) {
    return new CallWindow(calls);
  }

  static BreakerTrigger inARow(int failures) {
    return trigger(failures, 0, 0, 0, 0, 0);
  }

  static BreakerTrigger errors(double rate) {
    return trigger(0, rate, 0, 0, 0, 0);
  }

  /** Slow means a second or more. */
  static BreakerTrigger trigger(
      int inARow, double errors, double smoothing, double slow, long meanMillis, long forSeconds) {
    return new BreakerTrigger(
        inARow,
        errors,
        smoothing,
        slow,
        Duration.ofSeconds(slow > 0 ? 1 : 0),
        Duration.ofMillis(meanMillis),
        Duration.ofSeconds(forSeconds));
  }

  /** Makes calls that must be permitted: {@code .} good, {@code x} bad, {@code s} good in 1 s. */
  Rig calls(String pattern) {
    for (char call : pattern.toCharArray()) {
      call(call == 'x' ? CallOutcome.FAILURE : CallOutcome.SUCCESS, call == 's' ? SECOND : 0);
    }
    return this;
  }

  Rig call(CallOutcome outcome, long latencyNanos) {
    breaker.record(permit(), ANY_CLIENT, outcome, latencyNanos, now);
    return this;
  }

  Rig observe(String pattern) {
    for (char call : pattern.toCharArray()) {
      breaker.observe(ANY_CLIENT, call == 'x' ? CallOutcome.FAILURE : CallOutcome.SUCCESS, 0, now);
    }
    return this;
  }

  long permit() {
    long permit = breaker.acquire(ANY_CLIENT, now);
    assertThat(permit).as("a permit").isNotNegative();
    return permit;
  }

  Rig pass(long seconds) {
    now += seconds * SECOND;
    return this;
  }

  Rig is(BreakerState state) {
    assertThat(breaker.state(now)).isEqualTo(state);
    return this;
  }

  String lastReason() {
    return changes.get(changes.size() - 1).reason();
  }
}
