package dev.weir.gateway.cache;

/** How a route's {@code cache} dealt with a request, as the metrics tell it. */
enum CacheResult {
  HIT,
  /** A stale response served it. */
  STALE,
  /** It waited for another request's response. */
  COLLAPSED,
  /** The upstream confirmed a stored response. */
  REVALIDATED,
  MISS,
  /** It is not a request that a cache can serve. */
  BYPASS
}
