package dev.weir.loader.section;

import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.value.DurationTypes;
import dev.weir.policy.CacheSettings;
import dev.weir.policy.MatchConditions;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of a route's {@code cache}. Those of the {@code cache} fallback are apart. */
final class CacheSection {
  private static final SettingKey<Duration> DEFAULT_TTL =
      SettingKey.of(
              "default_ttl",
              DurationTypes.OR_ZERO,
              "How long a response stays fresh if it has no `max-age`, `s-maxage` or `Expires`. At `0s`, such a response is never reused without asking the upstream.")
          .orElse("0s")
          .mistakenFor("ttl", "cache_ttl", "max_age", "proxy_cache_valid");

  static final SettingKey<SectionValues> CACHE =
      SettingKey.of(
              "cache",
              new SectionSettingType(
                      "caching",
                      "a route's 'cache'",
                      "A shared HTTP cache, which responds instead of a healthy upstream for as long as `Cache-Control` allows.",
                      List.of(DEFAULT_TTL))
                  .orSwitch(),
              "[Caches the upstream's responses](../guides/caching.md). `false` leaves out the group's.")
          .mistakenFor("proxy_cache");

  private CacheSection() {}

  /** A group's cache passes over those of its routes that have nothing to cache. */
  static @Nullable CacheSettings cache(
      SectionValues values, SectionValues own, boolean forwards, MatchConditions conditions) {
    SectionValues cache = values.find(CACHE);
    if (cache == null || !cache.isOn()) {
      return null;
    }
    boolean takesGet = conditions.methods().isEmpty() || conditions.methods().contains("GET");
    if (forwards && takesGet) {
      return new CacheSettings(cache.get(DEFAULT_TTL));
    }
    if (own.has(CACHE)) {
      cache
          .slot()
          .error(
              forwards
                  ? "only responses to GET are cached, and this route takes none; remove it"
                  : "the route has no 'to', so there is no response to cache; remove it");
    }
    return null;
  }
}
