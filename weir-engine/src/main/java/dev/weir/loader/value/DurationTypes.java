package dev.weir.loader.value;

import static dev.weir.loader.value.NumberTypes.check;
import static dev.weir.loader.value.NumberTypes.refusal;

import dev.weir.limit.Rate;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SpellingSuggester;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Locale;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time, and time zones. */
public final class DurationTypes {
  /** For a schema. */
  public static final String PATTERN = "([0-9._]+ ?[A-Za-z]+ ?)+";

  private static final Pattern PART = Pattern.compile("(" + NumberTypes.DIGITS + ")([A-Za-z]++) *");

  public static final ScalarSettingType<Duration> POSITIVE =
      ScalarSettingType.of(
          "a duration",
          "250ms or 30s",
          JsonSchemaBuilder.matching(PATTERN),
          DurationTypes::positive);

  public static final ScalarSettingType<Duration> OR_ZERO =
      ScalarSettingType.of(
          "a duration",
          "250ms or 30s",
          JsonSchemaBuilder.anyOf(
              JsonSchemaBuilder.matching(PATTERN), JsonSchemaBuilder.of("const", 0)),
          DurationTypes::parse);

  public static final ScalarSettingType<ZoneId> ZONE =
      ScalarSettingType.of(
          "a time zone",
          "Europe/Paris",
          JsonSchemaBuilder.of("type", "string"),
          DurationTypes::zone);

  private DurationTypes() {}

  static Duration positive(String text) {
    Duration length = parse(text);
    check(length.compareTo(Rate.MIN_PERIOD) >= 0, text, "is too short; the least is 1ms");
    return length;
  }

  private static Duration parse(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    BigDecimal nanos = BigDecimal.ZERO;
    Matcher part = PART.matcher(text);
    for (int at = 0; at < text.length(); at = part.end()) {
      if (!part.region(at, text.length()).lookingAt()) {
        throw refusal(
            text,
            text.matches("[0-9.]+")
                ? "has no unit; write %1$sms, %1$ss or %1$smin".formatted(text)
                : "is not a duration, such as 250ms, 30s, 5min, 2h or 1day");
      }
      BigDecimal amount = NumberTypes.decimal(part.group(1).strip());
      check(amount.signum() >= 0, text, "is negative");
      nanos = nanos.add(amount.multiply(BigDecimal.valueOf(unit(part.group(2)).toNanos())));
    }
    if (nanos.compareTo(BigDecimal.valueOf(Rate.MAX_PERIOD.toNanos())) > 0) {
      throw refusal(text, "is too long; the most is " + Rate.MAX_PERIOD.toDays() + " days");
    }
    return Duration.ofNanos(nanos.longValue());
  }

  private static Duration unit(String word) {
    check(!word.equals("M"), word, "could mean minutes or months; write min or month");
    return switch (word.toLowerCase(Locale.ROOT)) {
      case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1);
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
      case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
      case "d", "day", "days" -> Duration.ofDays(1);
      case "w", "week", "weeks" -> Duration.ofDays(7);
      default ->
          throw refusal(
              word, "is not a unit of time; use ms, s, min, h, day, week or, in a rate, month");
    };
  }

  private static ZoneId zone(String text) {
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      String meant = SpellingSuggester.closest(text, new TreeSet<>(ZoneId.getAvailableZoneIds()));
      String advice =
          meant == null ? ", such as Europe/Paris or +05:30" : SpellingSuggester.ask(meant);
      throw new IllegalArgumentException("'" + text + "' is not a time zone" + advice, e);
    }
  }
}
