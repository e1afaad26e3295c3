package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.value.NumberTypes;
import dev.weir.overload.ConcurrencyBounds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How many calls an upstream is given at once, and which of them last longest. */
final class ConcurrencySection {
  private static final int MOST = 1_000_000;
  private static final String ADAPTIVE = "adaptive";

  static final SettingType<Integer> PRIORITY = NumberTypes.smallCount(-MOST, MOST);

  private static final SettingKey<Integer> MIN =
      SettingKey.of("min", NumberTypes.smallCount(1, MOST), "The limit never falls below this.")
          .orElse(Integer.toString(ConcurrencyBounds.ADAPTIVE.min()));
  private static final SettingKey<Integer> MAX =
      SettingKey.of("max", NumberTypes.smallCount(1, MOST), "The limit never rises above this.")
          .orElse(Integer.toString(ConcurrencyBounds.ADAPTIVE.max()));
  private static final SectionSettingType BOUNDS =
      new SectionSettingType(
          "concurrency",
          "'concurrency'",
          "The bounds of an adaptive limit. [Adaptive concurrency](../internals/algorithms.md#adaptive-concurrency) says how it is found.",
          List.of(MIN, MAX));

  static final SettingKey<ConcurrencyBounds> CONCURRENCY =
      SettingKey.of(
              "concurrency",
              ScalarSettingType.of(
                      "'adaptive' or a whole number",
                      "",
                      JsonSchemaBuilder.anyOf(
                          JsonSchemaBuilder.of("type", "integer", "minimum", 1, "maximum", MOST),
                          JsonSchemaBuilder.matching(ADAPTIVE + "|[0-9_]+")),
                      ConcurrencySection::parse)
                  .or(BOUNDS.then(ConcurrencySection::bounds)),
              "The most calls in flight from this gateway to all of its servers. The rest wait briefly or are shed. By default there is no limit.")
          .mistakenFor("bulkhead", "max_concurrency", "max_concurrent_calls", "max_requests");

  private ConcurrencySection() {}

  private static ConcurrencyBounds parse(String text) {
    if (text.equalsIgnoreCase(ADAPTIVE)) {
      return ConcurrencyBounds.ADAPTIVE;
    }
    if (Character.isLetter(text.charAt(0))) {
      throw new IllegalArgumentException(
          "expected 'adaptive' or a whole number"
              + SpellingSuggester.among(text, List.of(ADAPTIVE)));
    }
    return ConcurrencyBounds.fixed(NumberTypes.count(1, MOST).parse(text).intValue());
  }

  private static @Nullable ConcurrencyBounds bounds(SectionValues values) {
    int min = values.get(MIN);
    int max = values.get(MAX);
    if (min <= max) {
      return new ConcurrencyBounds(min, max);
    }
    if (values.isSure(MAX)) {
      values.slot(MIN).error("is above 'max', which is " + max);
    }
    return null;
  }
}
