package dev.weir.policy;

import dev.weir.breaker.BreakerSettings;
import org.jspecify.annotations.Nullable;

/**
 * A route's breaker.
 *
 * @param watch the group whose calls it counts, in place of the route's own
 */
public record BreakerPolicy(
    BreakerSettings settings, HttpStatusSet failureOn, @Nullable String watch) {}
