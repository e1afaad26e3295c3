package dev.weir.loader.section;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NameTypes;
import dev.weir.policy.FixedResponse;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys of a route, and of a group, which has all but a route's path and group. */
final class RouteSection {
  static final SettingKey<List<TrafficSplitSection.UnresolvedShare>> TO =
      SettingKey.of(
              "to",
              TrafficSplitSection.SIDES,
              "Where requests go: a server's URL, with no path; one of `upstreams`; or several with weights, as in `{ shop: 95, shop-next: 5 }`. A route with no `to`, `respond` or `redirect` only judges requests, as in a replay.")
          .mistakenFor("upstream", "url", "target", "backend", "proxy_pass");
  static final SettingKey<ValueWithPosition<String>> GROUP =
      SettingKey.of(
          "group", NameTypes.ANY.located(), "The group whose defaults and limits it takes.");
  static final SettingKey<Boolean> IN_CODE =
      SettingKey.of(
              "in_code",
              ScalarSettingType.BOOLEAN,
              "The route matches no HTTP request, and instead [guards calls](../guides/java.md#guard-calls-with-a-policy) in Java code, which asks for it by name. It takes no conditions, and none of the top level's limits.")
          .orElse("false");

  static final SettingKey<Map<String, String>> LABELS =
      SettingKey.of(
              "labels",
              ScalarSettingType.TEXT.byName(NameTypes.LABEL),
              "Labels for `weir_route_info`, by which alerts can be routed.")
          .orEmpty();
  static final SettingKey<Integer> PRIORITY =
      SettingKey.of(
              "priority",
              ConcurrencySection.PRIORITY,
              "Added to the client's. When an upstream is overloaded, the lowest is shed first. It does not affect matching.")
          .orElse("0");
  static final SettingKey<List<ValueWithPosition<String>>> SKIP_LIMITS =
      SettingKey.of(
              "skip_limits",
              NameTypes.ANY.located().zeroOrMore(),
              "Limits of the top level or the group that do not apply, by full name. A group's may be given by its short name unless the top level has that name too.")
          .orEmpty();

  static final SettingKey<Boolean> COMPRESS =
      SettingKey.of(
              "compress",
              ScalarSettingType.BOOLEAN,
              "[Compresses](http.md#compression) text over 1 kB with zstd, Brotli or gzip, as the client accepts. The nearest level applies, and the default is `false`.")
          .mistakenFor("gzip", "brotli", "compression");

  private static final List<SettingKey<?>> SHARED =
      SettingKey.all(
          List.of(
              TO,
              FixedResponseSection.RESPOND,
              RedirectSection.REDIRECT,
              LimitSection.LIMITS,
              SKIP_LIMITS,
              BreakerSection.BREAKER),
          ConditionsSection.SHARED_FIELDS,
          AccessSection.KEYS,
          RequestTransformSection.FIELDS,
          List.of(
              HeadersSection.RESPONSE_HEADERS,
              CorsSection.CORS,
              CacheSection.CACHE,
              FiltersSection.FILTERS,
              COMPRESS,
              PRIORITY,
              FallbackSection.FALLBACK,
              FallbackSection.ENABLED,
              FixedResponseSection.MAINTENANCE,
              FallbackSection.IDEMPOTENT,
              FixedResponseSection.REFUSAL,
              ServerSection.MAX_BODY,
              FallbackSection.MAX_BUFFER,
              LABELS));

  static final SectionSettingType SECTION =
      new SectionSettingType(
          "route",
          "a route",
          "Which requests go where. A request must satisfy all of a route's conditions.",
          SettingKey.all(ConditionsSection.PATH_FIELDS, SHARED, List.of(GROUP, IN_CODE)));

  static final SectionSettingType GROUP_SECTION =
      new SectionSettingType(
          "group",
          "a group",
          "The group's routes share its `limits`, `allow` and `deny`. Every other key is a default that a route's own replaces, except that `labels`, `headers`, `query`, `set_headers` and `response_headers` are merged by name.",
          SHARED);

  private RouteSection() {}

  /** Its {@code respond} or its {@code redirect}, if it has either. */
  static @Nullable FixedResponse response(SectionValues owner) {
    FixedResponse redirect = owner.find(RedirectSection.REDIRECT);
    return redirect != null ? redirect : owner.find(FixedResponseSection.RESPOND);
  }

  /** Whether a route or a group says what its requests get. */
  static boolean responds(SectionValues owner) {
    return owner.has(TO)
        || owner.has(FixedResponseSection.RESPOND)
        || owner.has(RedirectSection.REDIRECT);
  }
}
