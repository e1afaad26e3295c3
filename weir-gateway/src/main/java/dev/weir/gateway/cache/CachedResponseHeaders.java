package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;

/**
 * What a route's {@code cache} keeps of a response beside its body, parsed so that a hit parses
 * nothing.
 *
 * @param headers shared by every loop, so never changed
 * @param anonymousOnly whether it may serve only requests that are not {@link
 *     CacheRequest#personal}
 */
record CachedResponseHeaders(HeaderList headers, Freshness freshness, boolean anonymousOnly) {}
