package dev.weir.policy.section;

import dev.weir.overload.Concurrency;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Suggest;
import dev.weir.policy.form.Type;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Numbers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How many calls an upstream is given at once, and which of them last longest. */
final class ConcurrencySection {
  private static final int MOST = 1_000_000;
  private static final String ADAPTIVE = "adaptive";

  static final Type<Integer> PRIORITY = Numbers.smallCount(-MOST, MOST);

  private static final Field<Integer> MIN =
      Field.of("min", Numbers.smallCount(1, MOST), "The limit never falls below this.")
          .orElse(Integer.toString(Concurrency.ADAPTIVE.min()));
  private static final Field<Integer> MAX =
      Field.of("max", Numbers.smallCount(1, MOST), "The limit never rises above this.")
          .orElse(Integer.toString(Concurrency.ADAPTIVE.max()));
  private static final Section BOUNDS =
      new Section(
          "concurrency",
          "'concurrency'",
          "The bounds of an adaptive limit. [Overload](overload.md) says how it is found.",
          List.of(MIN, MAX));

  static final Field<Concurrency> CONCURRENCY =
      Field.of(
              "concurrency",
              ScalarType.of(
                      "'adaptive' or a whole number",
                      "",
                      Schema.anyOf(
                          Schema.of("type", "integer", "minimum", 1, "maximum", MOST),
                          Schema.matching(ADAPTIVE + "|[0-9_]+")),
                      ConcurrencySection::parse)
                  .or(BOUNDS.then(ConcurrencySection::bounds)),
              "The most calls in flight from this gateway to all of its servers. The rest wait briefly or are shed. Absent: no limit.")
          .mistakenFor("bulkhead", "max_concurrency", "max_concurrent_calls", "max_requests");

  private ConcurrencySection() {}

  private static Concurrency parse(String text) {
    if (text.equalsIgnoreCase(ADAPTIVE)) {
      return Concurrency.ADAPTIVE;
    }
    if (Character.isLetter(text.charAt(0))) {
      throw new IllegalArgumentException(
          "expected 'adaptive' or a whole number" + Suggest.among(text, List.of(ADAPTIVE)));
    }
    return Concurrency.fixed(Numbers.count(1, MOST).parse(text).intValue());
  }

  private static @Nullable Concurrency bounds(Values values) {
    int min = values.get(MIN);
    int max = values.get(MAX);
    if (min <= max) {
      return new Concurrency(min, max);
    }
    if (values.isSure(MAX)) {
      values.slot(MIN).error("is above 'max', which is " + max);
    }
    return null;
  }
}
