package dev.weir.policy;

import java.time.Duration;

/**
 * A route's {@code cache}: a shared HTTP cache in front of a healthy upstream.
 *
 * @param defaultTtl the freshness of a response that states none
 */
public record CacheSettings(Duration defaultTtl) {}
