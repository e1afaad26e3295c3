package dev.weir.loader.section;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.value.JsonTextType;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.FixedResponse;
import dev.weir.template.Placeholder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Responses that the policy spells out: {@code respond}, {@code refusal} and {@code maintenance}.
 */
final class FixedResponseSection {
  private static final List<String> PLACEHOLDERS =
      PlaceholderCheck.words(Placeholder.PlaceholderKind::fitsRefusalBody);
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{ *([A-Za-z_][\\w-]*+) *}");
  private static final Set<Integer> WITHOUT_BODY = Set.of(204, 205, 304);

  private static final SettingKey<Integer> STATUS =
      SettingKey.of(
              "status",
              NumberTypes.smallCount(200, 599),
              "The default is 200 under `respond`, 429 under `refusal` and 503 under `maintenance`.")
          .mistakenFor("code", "status_code");
  private static final SettingKey<Map<String, String>> HEADERS =
      SettingKey.of(
              "headers",
              HeadersSection.HEADERS,
              "Headers to send, except those that frame the message, such as `Content-Length`. Values may hold [placeholders](http.md#placeholders).")
          .orEmpty();
  private static final SettingKey<String> JSON =
      SettingKey.of("json", JsonTextType.ANY, "A body, sent as JSON.");
  private static final SettingKey<String> TEXT =
      SettingKey.of("text", ScalarSettingType.TEXT, "A body, sent as it is, instead of `json`.")
          .mistakenFor("body", "message");

  private static final SettingKey<FixedResponse.BodyFile> FILE =
      SettingKey.of(
          "file",
          BodyFileType.FILE,
          "A body from a [file](http.md#files) of up to 1MB, which is read when the policy loads. Its extension gives the content type.");

  private static final SectionSettingType SECTION =
      new SectionSettingType(
          "response",
          "a response",
          "A response that Weir generates. Under `refusal`, the headers and the body may hold `{"
              + String.join("}`, `{", PLACEHOLDERS)
              + "}`; in `json`, a string that is one placeholder keeps that value's type.",
          List.of(STATUS, HEADERS, JSON, TEXT, FILE));

  static final SettingKey<FixedResponse> RESPOND =
      SettingKey.of(
              "respond",
              SECTION.then(values -> fixed(values, 200)),
              "Responds directly, instead of `to`.")
          .mistakenFor("response", "return");
  static final SettingKey<FixedResponse> REFUSAL =
      SettingKey.of(
          "refusal",
          SECTION.then(FixedResponseSection::refusal),
          "Replaces the 429 of a limit. The limit's own takes precedence, then the route's, the group's and the top level's.");
  static final SettingKey<SectionValues> MAINTENANCE =
      SettingKey.of(
          "maintenance",
          SECTION.orSwitch(),
          "Responds to every request at this level, without limits or fallbacks. The nearest setting wins, but a route cannot turn off maintenance that its group or the top level has set.");

  private FixedResponseSection() {}

  private static FixedResponse fixed(SectionValues values, int defaultStatus) {
    forEachText(values, HEADERS, PlaceholderCheck::warnOfText);
    return response(values, defaultStatus);
  }

  private static FixedResponse response(SectionValues values, int defaultStatus) {
    if (values.slot().node() instanceof YamlNode.Empty) {
      values.slot().error("has no keys; give it 'status', 'json' or 'text', or remove it");
    }
    values.refuseBoth(JSON, TEXT, "a response has one body");
    values.refuseBoth(values.has(JSON) ? JSON : TEXT, FILE, "a response has one body");
    int status = values.get(STATUS, defaultStatus);
    if (WITHOUT_BODY.contains(status)
        && (values.has(JSON) || values.has(TEXT) || values.has(FILE))) {
      SettingValue slot = values.slot(STATUS);
      slot.error(slot.quoted() + " cannot carry a body; remove the body, or use 200");
    }
    return new FixedResponse(
        status, values.get(HEADERS), values.find(JSON), values.find(TEXT), values.find(FILE), null);
  }

  /** The response of the first level that is under maintenance. */
  static @Nullable FixedResponse maintenance(SectionValues... levels) {
    FixedResponse first = null;
    for (SectionValues level : levels) {
      SectionValues values = level.find(MAINTENANCE);
      FixedResponse response = values == null || !values.isOn() ? null : fixed(values, 503);
      first = first == null ? response : first;
    }
    return first;
  }

  private static FixedResponse refusal(SectionValues values) {
    forEachText(values, HEADERS, PlaceholderCheck::warnOfNginx);
    forEachText(
        values, HEADERS, slot -> checkPlaceholders(slot, PlaceholderCheck.words(kind -> true)));
    forEachText(values, JSON, slot -> checkPlaceholders(slot, PLACEHOLDERS));
    forEachText(values, TEXT, slot -> checkPlaceholders(slot, PLACEHOLDERS));
    return response(values, 429);
  }

  private static void forEachText(
      SectionValues values, SettingKey<?> key, Consumer<SettingValue> check) {
    if (values.has(key)) {
      forEachText(values.slot(key), check);
    }
  }

  private static void forEachText(SettingValue slot, Consumer<SettingValue> check) {
    if (slot.node() instanceof YamlNode.Mapping mapping) {
      mapping.entries().forEach(entry -> forEachText(slot.entry(entry), check));
    } else if (slot.node() instanceof YamlNode.Sequence list) {
      list.items().forEach(item -> forEachText(slot.item(item), check));
    } else {
      check.accept(slot);
    }
  }

  private static void checkPlaceholders(SettingValue slot, List<String> known) {
    if (slot.node() instanceof YamlNode.Scalar scalar) {
      Matcher found = PLACEHOLDER.matcher(scalar.text());
      while (found.find()) {
        String name = found.group(1);
        if (!known.contains(name) || found.group().contains(" ")) {
          slot.error(
              scalar.written().contains(found.group())
                  ? "unknown placeholder " + found.group() + SpellingSuggester.among(name, known)
                  : "the value of " + slot.quoted() + " holds an unknown placeholder");
        }
      }
    }
  }
}
