package dev.weir.breaker;

import java.time.Duration;

/**
 * One reason to open: all of its conditions at once. Zero means that a condition is not set. Rates
 * are fractions from 0 to 1, and each condition holds at its threshold.
 *
 * @param smoothing the weight of the newest window in {@code errorRate}
 * @param slow the latency from which a call counts towards {@code slowRate}
 * @param holdFor how long the conditions must hold without a break
 */
public record Trigger(
    int consecutiveFailures,
    double errorRate,
    double smoothing,
    double slowRate,
    Duration slow,
    Duration meanLatency,
    Duration holdFor) {}
