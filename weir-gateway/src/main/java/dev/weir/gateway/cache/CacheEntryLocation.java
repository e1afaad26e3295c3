package dev.weir.gateway.cache;

/**
 * Where an entry goes in the {@link CacheStore}.
 *
 * @param url what a write invalidates it by
 * @param key what {@code scope} makes of its request
 */
record CacheEntryLocation(
    CacheKey url, CacheSharingScope scope, CacheKey key, CachePurgeTags label) {}
