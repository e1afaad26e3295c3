package dev.weir.breaker;

/**
 * A breaker's move from one state to another.
 *
 * @param reason why, in plain words, such as "40 of 100 calls failed"
 * @param atNanos when it took effect, which may be well before anyone asked and it was noticed
 */
public record BreakerStateChange(BreakerState from, BreakerState to, String reason, long atNanos) {}
