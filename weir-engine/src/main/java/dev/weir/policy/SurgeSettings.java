package dev.weir.policy;

import dev.weir.limit.Rate;
import java.time.Duration;

/**
 * When a limit is loosened, and how far.
 *
 * @param times {@code rate} over the limit's own, which every client's rate is multiplied by
 * @param over how many times its mean the traffic must be
 */
public record SurgeSettings(Rate rate, double times, double over, Duration window) {}
