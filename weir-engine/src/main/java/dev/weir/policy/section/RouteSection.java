package dev.weir.policy.section;

import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Section;
import dev.weir.policy.value.Names;
import java.util.List;
import java.util.Map;

/** The keys of a route, and of a group, which has all but a route's path and group. */
final class RouteSection {
  static final Field<List<Splits.Side>> TO =
      Field.of(
              "to",
              Splits.SIDES,
              "Where requests go: a server's URL, with no path; one of `upstreams`; or several with weights, as in `{ shop: 95, shop-next: 5 }`. A route with neither `to` nor `respond` only judges requests, as in a replay.")
          .mistakenFor("upstream", "url", "target", "backend", "proxy_pass");
  static final Field<Located<String>> GROUP =
      Field.of("group", Names.ANY.located(), "The group whose defaults and limits it takes.");
  static final Field<Boolean> IN_CODE =
      Field.of(
              "in_code",
              ScalarType.BOOLEAN,
              "No request meets it: it [guards calls](embedding.md) in Java code, which asks for it by name. It takes no conditions, and none of the top level's limits.")
          .orElse("false");

  static final Field<Map<String, String>> LABELS =
      Field.of(
              "labels",
              ScalarType.TEXT.byName(Names.LABEL),
              "Labels for `weir_route_info`, by which alerts can be routed.")
          .orEmpty();
  static final Field<Integer> PRIORITY =
      Field.of(
              "priority",
              ConcurrencySection.PRIORITY,
              "Added to the client's. When an upstream is overloaded, the lowest is shed first. It has no part in matching.")
          .orElse("0");
  static final Field<List<Located<String>>> SKIP_LIMITS =
      Field.of(
              "skip_limits",
              Names.ANY.located().zeroOrMore(),
              "Limits of the top level or the group that do not apply, by full name. A group's may go by its own name unless the top level has that name too.")
          .orEmpty();

  private static final List<Field<?>> SHARED =
      Field.all(
          List.of(
              TO, ReplySection.RESPOND, LimitSection.LIMITS, SKIP_LIMITS, BreakerSection.BREAKER),
          ConditionsSection.SHARED_FIELDS,
          ShapingSection.FIELDS,
          List.of(
              HeaderSettings.RESPONSE_HEADERS,
              CorsSection.CORS,
              PRIORITY,
              FallbackSection.FALLBACK,
              FallbackSection.ENABLED,
              ReplySection.MAINTENANCE,
              FallbackSection.IDEMPOTENT,
              ReplySection.REFUSAL,
              ServingSection.MAX_BODY,
              FallbackSection.MAX_BUFFER,
              LABELS));

  static final Section SECTION =
      new Section(
          "route",
          "a route",
          "Which requests go where. A request must meet all of a route's conditions.",
          Field.all(ConditionsSection.PATH_FIELDS, SHARED, List.of(GROUP, IN_CODE)));

  static final Section GROUP_SECTION =
      new Section(
          "group",
          "a group",
          "The group's routes share its `limits`. Every other key is a default that a route's own replaces, except that `labels`, `headers`, `query`, `set_headers` and `response_headers` are merged by name.",
          SHARED);

  private RouteSection() {}
}
