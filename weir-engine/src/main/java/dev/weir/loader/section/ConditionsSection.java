package dev.weir.loader.section;

import com.google.re2j.Pattern;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NameTypes;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.MatchConditions.ValueTest;
import dev.weir.request.IpNetwork;
import dev.weir.route.PathPattern;
import dev.weir.route.Regexes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a request must look like: the keys that routes share with {@code when} and {@code unless}.
 */
final class ConditionsSection {
  /** A path or a regex, with the names of its parameters. */
  private record PathSyntax(String text, List<String> parameters) {}

  /** A step takes some tens of bytes. This is room for 10,000 routes with a long regex each. */
  private static final int MAX_REGEX_STEPS = 2_000_000;

  private static final SettingKey<ValueTest> VALUE_REGEX =
      SettingKey.of(
          "regex",
          regex(JsonSchemaBuilder.anyScalar()).<ValueTest>then(MatchConditions.Matches::new),
          "The whole value must match, case-sensitively.");
  private static final SettingKey<Boolean> PRESENT =
      SettingKey.of(
          "present",
          ScalarSettingType.BOOLEAN,
          "Whether the request has it at all, instead of `regex`.");
  private static final SettingType<ValueTest> VALUE_TEST =
      ScalarSettingType.TEXT
          .<ValueTest>then(MatchConditions.Equals::new)
          .or(
              new SectionSettingType(
                      "value test",
                      "a value's test",
                      "What a header or a query parameter must be.",
                      List.of(VALUE_REGEX, PRESENT))
                  .then(ConditionsSection::valueTest));

  private static final SettingKey<List<PathSyntax>> PATH =
      SettingKey.of(
              "path",
              ScalarSettingType.of(
                      "a path",
                      "/orders/{id}",
                      JsonSchemaBuilder.matching("/.*"),
                      text -> new PathSyntax(text, PathPattern.parse(text).parameters()))
                  .oneOrMore(),
              "Literal segments, `{name}` or `*` for one segment, and `**` for any number. With no `path` or `regex`, every path matches.")
          .mistakenFor("prefix", "uri", "location");
  private static final SettingKey<PathSyntax> REGEX =
      SettingKey.of(
          "regex",
          regex(JsonSchemaBuilder.of("type", "string"))
              .then(regex -> new PathSyntax(regex.pattern(), Regexes.parameters(regex))),
          "The whole path, in RE2's syntax, instead of `path`. Named groups are parameters.");
  private static final SettingKey<List<String>> HOST =
      SettingKey.of(
          "host",
          EndpointTypes.HOST_PATTERN.oneOrMore(),
          "The requested host, such as `shop.example` or `\"*.shop.example\"`.");
  private static final SettingKey<String> SCHEME =
      SettingKey.of(
              "scheme",
              ScalarSettingType.choice(List.of("http", "https"), List.of("http", "https")),
              "What the client used: the listener's, or a trusted proxy's `X-Forwarded-Proto`. A route with a scheme goes before all routes without one.")
          .mistakenFor("protocol", "protocols");
  private static final SettingKey<List<String>> METHODS =
      SettingKey.of("methods", HttpTypes.METHOD.oneOrMore(), "`GET` includes `HEAD`.");
  static final SettingKey<List<IpNetwork>> IPS =
      SettingKey.of(
          "ips", EndpointTypes.NETWORK.oneOrMore(), "The client's address is in one of these.");
  private static final SettingKey<Map<String, ValueTest>> HEADERS =
      SettingKey.of(
              "headers",
              VALUE_TEST.byName(HttpTypes.REQUEST_HEADER),
              "Each of these headers has this value, or passes this test.")
          .orEmpty();
  private static final SettingKey<Map<String, ValueTest>> QUERY =
      SettingKey.of("query", VALUE_TEST.byName(NameTypes.ANY), "The same for query parameters.")
          .orEmpty();
  private static final SettingKey<Boolean> CASE_SENSITIVE =
      SettingKey.of(
              "case_sensitive", ScalarSettingType.BOOLEAN, "Whether paths are case-sensitive.")
          .orElse("false");
  static final SettingKey<List<ValueWithPosition<String>>> CLIENTS =
      SettingKey.of(
          "clients", NameTypes.ANY.located().oneOrMore(), "The request's client is one of these.");

  static final List<SettingKey<?>> PATH_FIELDS = List.of(PATH, REGEX);

  /** The conditions that a group can give its routes. */
  static final List<SettingKey<?>> SHARED_FIELDS =
      List.of(SCHEME, HOST, METHODS, IPS, HEADERS, QUERY, CASE_SENSITIVE);

  static final SectionSettingType SECTION =
      new SectionSettingType(
          "conditions",
          "'when' or 'unless'",
          "What a request looks like. All of the keys must hold, and any item of a list may.",
          SettingKey.all(PATH_FIELDS, SHARED_FIELDS, List.of(CLIENTS)));

  private ConditionsSection() {}

  private static SettingType<Pattern> regex(Map<String, Object> schema) {
    return ScalarSettingType.of("a regex", "", schema, text -> Regexes.compile(text, true))
        .located()
        .then(ConditionsSection::withinTotal);
  }

  /** Only the regex that passes the cap is reported. Those after it are dropped with the file. */
  private static @Nullable Pattern withinTotal(ValueWithPosition<Pattern> regex) {
    int steps = regex.value().programSize();
    long total = regex.slot().addRegexSteps(steps);
    if (total > MAX_REGEX_STEPS && total - steps <= MAX_REGEX_STEPS) {
      regex
          .slot()
          .error(
              "with their repeats written out, the regexes up to here have over "
                  + MAX_REGEX_STEPS
                  + " characters and operators; use + or * instead of long repeats");
    }
    return total > MAX_REGEX_STEPS ? null : regex.value();
  }

  /** The conditions of a {@code when} or an {@code unless}, which may not hold for everything. */
  static @Nullable MatchConditions filter(@Nullable SectionValues values) {
    if (values == null) {
      return null;
    }
    boolean blank =
        values.lacks(CLIENTS)
            && values.lacks(PATH)
            && values.lacks(REGEX)
            && values.lacks(SCHEME)
            && values.lacks(HOST)
            && values.lacks(METHODS)
            && values.lacks(IPS)
            && values.isSure(HEADERS)
            && values.get(HEADERS).isEmpty()
            && values.isSure(QUERY)
            && values.get(QUERY).isEmpty();
    if (blank) {
      values
          .slot()
          .error("has no conditions, so it holds for every request; add one, or remove it");
    }
    return conditions(values);
  }

  static MatchConditions conditions(SectionValues values) {
    values.refuseBoth(PATH, REGEX, "use one of them");
    List<String> paths = new ArrayList<>();
    for (PathSyntax path : values.get(PATH, List.of())) {
      paths.add(path.text);
    }
    Set<String> clients = new LinkedHashSet<>();
    for (ValueWithPosition<String> client : values.get(CLIENTS, List.of())) {
      clients.add(client.value());
    }
    PathSyntax regex = values.find(REGEX);
    return new MatchConditions(
        List.copyOf(paths),
        regex == null ? null : regex.text,
        values.get(CASE_SENSITIVE),
        values.get(HOST, List.of()),
        Collections.unmodifiableSet(new LinkedHashSet<>(values.get(METHODS, List.of()))),
        values.get(IPS, List.of()),
        values.get(HEADERS),
        values.get(QUERY),
        Collections.unmodifiableSet(clients),
        values.find(SCHEME));
  }

  /** The parameters that a route's paths or regex define. */
  static Set<String> parameters(SectionValues route) {
    Set<String> names = new LinkedHashSet<>();
    for (PathSyntax path : route.get(PATH, List.of())) {
      names.addAll(path.parameters);
    }
    PathSyntax regex = route.find(REGEX);
    names.addAll(regex == null ? List.of() : regex.parameters);
    return names;
  }

  /** Whether the conditions are all as the user meant them, so that routes can be compared. */
  static boolean areSure(SectionValues route) {
    return !route.hasStrayKey()
        && !(route.has(PATH) && route.has(REGEX))
        && route.areSure(PATH_FIELDS)
        && route.areSure(SHARED_FIELDS);
  }

  private static @Nullable ValueTest valueTest(SectionValues values) {
    values.refuseBoth(VALUE_REGEX, PRESENT, "use one of them");
    if (values.lacks(VALUE_REGEX) && values.lacks(PRESENT)) {
      values.slot().error("needs a value, 'regex' or 'present'");
    }
    Boolean present = values.find(PRESENT);
    return present == null ? values.find(VALUE_REGEX) : new MatchConditions.Present(present);
  }
}
