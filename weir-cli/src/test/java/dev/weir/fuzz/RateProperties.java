package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.explain.PolicyWords;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.value.Rates;
import dev.weir.request.Text;
import java.time.Duration;

/** Rates, durations, sizes and percentages. */
final class RateProperties {
  private static final ScalarType<Long> SIZE = Numbers.size("1B", "1TB");

  private RateProperties() {}

  static void check(String input) {
    String text = Text.fromBytes(input);
    Rates.Written written = read(Rates.RATE, text);
    if (written != null) {
      Rate rate = written.rate();
      String shown = PolicyWords.rate(rate, Algorithm.TOKEN_BUCKET);
      requireSame(Rates.RATE.parse(shown).rate(), rate, "a rate reads back as Weir shows it");
    }
    Duration length = read(Durations.POSITIVE, text);
    if (length != null) {
      String shown = PolicyWords.duration(length);
      requireSame(Durations.POSITIVE.parse(shown), length, "a duration reads back");
      requireSame(
          Rates.RATE.parse("7/" + text.strip()).rate(), Rate.of(7, length), "it is a period");
    }
    Long size = read(SIZE, text);
    require(size == null || (size >= 1 && size <= 1L << 40), "a size is within its bounds", size);
    Double share = read(Numbers.PERCENT, text);
    require(share == null || (share > 0 && share <= 1), "a share is within its bounds", share);
    read(Rates.WINDOW, text);
    read(Numbers.MULTIPLE, text);
  }

  /** Null for a refusal, which must be in Weir's words and not a library's. */
  private static <T> T read(ScalarType<T> type, String text) {
    try {
      return type.parse(text);
    } catch (IllegalArgumentException e) {
      require(text.isBlank() || e.getMessage().startsWith("'"), "the error quotes the text", e);
      return null;
    }
  }
}
