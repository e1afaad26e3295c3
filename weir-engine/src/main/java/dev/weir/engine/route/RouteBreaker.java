package dev.weir.engine.route;

import dev.weir.breaker.BreakerStateMachine;
import dev.weir.policy.HttpStatusSet;

/**
 * A route's breaker, with how it classifies calls.
 *
 * @param watches whether it counts a group's calls in place of its route's
 * @param slowNanos the least latency that all of its triggers take for slow
 */
public record RouteBreaker(
    BreakerStateMachine breaker, HttpStatusSet failureOn, boolean watches, long slowNanos) {
  /** The call of a client that left never ended, so it counts as slow by every measure. */
  long latencyOf(AttemptResult result) {
    return result.cause() == AttemptResult.AttemptEnd.CLIENT_LEFT
        ? Math.max(result.latencyNanos(), slowNanos)
        : result.latencyNanos();
  }
}
