package dev.weir.engine;

import dev.weir.breaker.Breaker;
import dev.weir.policy.Statuses;

/**
 * A route's breaker, with how it judges calls.
 *
 * @param watches whether it judges a group's calls in place of its route's
 */
record RouteBreaker(Breaker breaker, Statuses failureOn, boolean watches) {}
