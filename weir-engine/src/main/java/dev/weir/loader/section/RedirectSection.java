package dev.weir.loader.section;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NumberTypes;
import dev.weir.policy.FixedResponse;
import dev.weir.template.RedirectTemplate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A route's {@code redirect}. */
final class RedirectSection {
  private static final List<Integer> STATUSES = List.of(301, 302, 303, 307, 308);

  private static final SettingKey<RedirectTemplate> TO =
      SettingKey.of(
              "to",
              ScalarSettingType.TEXT.located().then(RedirectSection::template),
              "The `Location`, which may hold [placeholders](http.md#placeholders).")
          .required()
          .mistakenFor("url", "location");
  private static final SettingKey<Integer> STATUS =
      SettingKey.of(
              "status",
              NumberTypes.smallCount(301, 308),
              "301, 302, 303, 307 or 308. With the last two a client repeats its method and body.")
          .orElse("308")
          .mistakenFor("code", "status_code");

  static final SettingKey<FixedResponse> REDIRECT =
      SettingKey.of(
          "redirect",
          new SectionSettingType(
                  "redirect",
                  "a 'redirect'",
                  "Where a route sends its clients.",
                  List.of(TO, STATUS))
              .orFirstValue()
              .then(RedirectSection::response),
          "[Redirects](http.md#redirects), instead of `to`. The route does not match a request that it would send to its own URL.");

  private RedirectSection() {}

  private static @Nullable RedirectTemplate template(ValueWithPosition<String> to) {
    PlaceholderCheck.warnOfText(to.slot());
    try {
      return new RedirectTemplate(to.value().strip());
    } catch (IllegalArgumentException e) {
      String nginx =
          to.slot().written().matches(".*\\$[a-z].*") ? ", and nginx's variables do not apply" : "";
      to.slot().error(e.getMessage() + nginx);
      return null;
    }
  }

  private static @Nullable FixedResponse response(SectionValues values) {
    int status = values.get(STATUS);
    if (!STATUSES.contains(status)) {
      values.slot(STATUS).error("a redirect's status is 301, 302, 303, 307 or 308");
    }
    RedirectTemplate to = values.find(TO);
    return to == null ? null : new FixedResponse(status, Map.of(), null, null, null, to);
  }
}
