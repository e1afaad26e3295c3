package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.RequestTransform;
import dev.weir.route.PathPattern;
import dev.weir.route.PathRewrite;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The keys that change a request on its way to the upstream. */
final class RequestTransformSection {
  private static final String FROM_PATH = "true";
  private static final String NOTHING = "false";

  static final SettingKey<ValueWithPosition<String>> REWRITE =
      SettingKey.of(
              "rewrite",
              ScalarSettingType.of(
                      "a path",
                      "/v2/items/{id}",
                      JsonSchemaBuilder.matching("/.*"),
                      RequestTransformSection::template)
                  .located(),
              "The path that the upstream gets. `{name}` is a parameter, and `{**}` is what `**` matched. The query is kept.")
          .mistakenFor("replace_path", "rewrite_path");
  private static final SettingKey<ValueWithPosition<String>> STRIP_PREFIX =
      SettingKey.of(
              "strip_prefix",
              ScalarSettingType.of(
                      "a path, 'true' or 'false'",
                      "",
                      JsonSchemaBuilder.anyScalar(),
                      RequestTransformSection::prefix)
                  .located(),
              "Segments to remove from the start of the path, instead of `rewrite`. `true` means the literal ones that `path` starts with.")
          .mistakenFor("strip_path");
  private static final SettingKey<Boolean> PRESERVE_HOST =
      SettingKey.of(
              "preserve_host",
              ScalarSettingType.BOOLEAN,
              "Whether the upstream gets the client's `Host`, and not its server's own name.")
          .orElse("true")
          .mistakenFor("pass_host_header");
  private static final SettingKey<Boolean> MAP_REDIRECTS =
      SettingKey.of(
              "map_redirects",
              ScalarSettingType.BOOLEAN,
              "Whether the upstream's own address and paths, in its redirects and cookies, are mapped back to those that the client uses.")
          .orElse("true")
          .mistakenFor("proxy_redirect");

  static final List<SettingKey<?>> FIELDS =
      List.of(REWRITE, STRIP_PREFIX, HeadersSection.SET_HEADERS, PRESERVE_HOST, MAP_REDIRECTS);

  private RequestTransformSection() {}

  /** {@code route} is null if its conditions are not sure, so that nothing is checked by them. */
  static RequestTransform transform(
      SectionValues own, SectionValues group, @Nullable MatchConditions route) {
    SectionValues values = own.has(REWRITE) || own.has(STRIP_PREFIX) ? own : group;
    ValueWithPosition<String> prefix = values.find(STRIP_PREFIX);
    boolean strips = prefix != null && !prefix.value().equals(NOTHING);
    if (strips) {
      values.refuseBoth(REWRITE, STRIP_PREFIX, "a rewrite gives the whole path");
    }
    return new RequestTransform(
        rewrite(values, route),
        strips && prefix != null && route != null ? stripped(prefix, route, values == own) : null,
        HeadersSection.merged(HeadersSection.SET_HEADERS, group, own),
        own.over(group).get(PRESERVE_HOST),
        own.over(group).get(MAP_REDIRECTS));
  }

  /** The template, checked against the route's paths if they are known. */
  static @Nullable String rewrite(SectionValues values, @Nullable MatchConditions route) {
    ValueWithPosition<String> template = values.find(REWRITE);
    if (template == null) {
      return null;
    }
    String fault = route == null ? null : PathRewrite.of(template.value()).faultOn(route);
    if (fault != null) {
      SettingValue slot = template.slot();
      slot.error(slot.isExpanded() ? "the value of " + slot.quoted() + " does not fit" : fault);
    }
    return template.value();
  }

  private static @Nullable String stripped(
      ValueWithPosition<String> prefix, MatchConditions route, boolean isOwn) {
    List<PathPattern> paths = route.paths().stream().map(PathPattern::parse).toList();
    if (!prefix.value().equals(FROM_PATH)) {
      PathPattern wanted = PathPattern.parse(prefix.value());
      if (isOwn
          && !paths.isEmpty()
          && paths.stream().noneMatch(path -> path.mayStartWith(wanted, route.caseSensitive()))) {
        prefix.slot().error("no path of this route starts with " + prefix.slot().quoted());
      }
      return prefix.value();
    }
    List<String> starts = paths.stream().map(PathPattern::literalStart).distinct().toList();
    if (starts.size() == 1 && !starts.get(0).isEmpty()) {
      return starts.get(0);
    }
    prefix
        .slot()
        .error(
            starts.size() > 1
                ? "the route's paths start differently; write the prefix, or a route for each"
                : "'true' needs a 'path' that starts with a literal segment; write the prefix");
    return null;
  }

  private static String template(String text) {
    PathRewrite.of(text);
    return text;
  }

  private static String prefix(String text) {
    if (List.of(FROM_PATH, NOTHING).contains(text.toLowerCase(Locale.ROOT))) {
      return text.toLowerCase(Locale.ROOT);
    }
    String start = PathPattern.parse(text).literalStart();
    if (start.isEmpty() || text.contains("*") || text.contains("{")) {
      throw new IllegalArgumentException(
          "a prefix is one or more literal segments, such as /api; use 'rewrite' for more");
    }
    return start;
  }
}
