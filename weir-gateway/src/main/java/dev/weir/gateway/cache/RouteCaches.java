package dev.weir.gateway.cache;

import java.util.Map;

/**
 * The caches of one policy's routes, by name: those of {@code cache}, and those of the fallback.
 */
public record RouteCaches(Map<String, HttpCache> http, Map<String, RouteFallbackCache> fallbacks) {
  public static final RouteCaches NONE = new RouteCaches(Map.of(), Map.of());

  public boolean isEmpty() {
    return http.isEmpty() && fallbacks.isEmpty();
  }
}
