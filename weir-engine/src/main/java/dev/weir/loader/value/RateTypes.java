package dev.weir.loader.value;

import static dev.weir.loader.value.NumberTypes.check;
import static dev.weir.loader.value.NumberTypes.refusal;

import dev.weir.breaker.BreakerSettings;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** So many in so long. */
public final class RateTypes {
  /** For a schema. */
  public static final String PATTERN = "[0-9][0-9_]* ?[A-Za-z]* ?(/| per ) ?[0-9.]* ?[A-Za-z].*";

  private static final int MAX_MONTHS = 120;
  private static final Pattern FORM =
      Pattern.compile(
          "(" + NumberTypes.DIGITS + ")(?:r|reqs?|requests?|calls?)? *+(?:/|per |every ) *+(.+)",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern MONTHS =
      Pattern.compile("([0-9]{1,9}) *(?:mo|months?|(y|years?))", Pattern.CASE_INSENSITIVE);
  private static final Pattern ONE_DAY = Pattern.compile("1 *(d|days?)", Pattern.CASE_INSENSITIVE);

  public static final ScalarSettingType<ParsedRate> RATE =
      ScalarSettingType.of(
          "a rate", "100/min", JsonSchemaBuilder.matching(PATTERN), RateTypes::parse);

  public static final ScalarSettingType<BreakerSettings.BreakerWindow> WINDOW =
      ScalarSettingType.of(
          "a duration or a number of calls",
          "60s or 100 calls",
          JsonSchemaBuilder.matching(DurationTypes.PATTERN),
          RateTypes::window);

  /**
   * A rate, whose burst is its count.
   *
   * @param byCalendar whether its period is spelled as a day or as months, which {@code 24h} is not
   */
  public record ParsedRate(Rate rate, boolean byCalendar) {}

  private RateTypes() {}

  private static ParsedRate parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      throw refusal(
          text,
          text.matches("[0-9_]+")
              ? "has no period; write %1$s/s or %1$s/min".formatted(text)
              : "is not a rate; write COUNT/PERIOD, such as 100/s, 5/10s or 1000/day");
    }
    String number = form.group(1).strip();
    String period = form.group(2);
    boolean unitAlone = Character.isLetter(period.charAt(0));
    if (unitAlone
        && number.contains(".")
        && number.matches("0?\\.[0-9]{1,9}|[0-9]{1,9}\\.[0-9]?[1-9]")) {
      BigDecimal fraction = new BigDecimal(number);
      String whole = fraction.unscaledValue() + "/1" + "0".repeat(fraction.scale()) + period;
      throw refusal(text, "has a fraction; use a longer period, as in " + whole);
    }
    long count = NumberTypes.whole(number, 0, Rate.MAX_COUNT);
    String length = unitAlone ? "1" + period : period;
    Matcher months = MONTHS.matcher(length);
    if (months.matches()) {
      long many = Long.parseLong(months.group(1)) * (months.group(2) == null ? 1 : 12);
      check(many >= 1 && many <= MAX_MONTHS, period, "is not between 1 month and 10 years");
      return new ParsedRate(new Rate(count, Period.ofMonths((int) many), count), true);
    }
    return new ParsedRate(
        Rate.of(count, DurationTypes.positive(length)), ONE_DAY.matcher(length).matches());
  }

  private static BreakerSettings.BreakerWindow window(String text) {
    if (text.matches("[0-9]+")) {
      throw refusal(text, "has no unit; write '%1$s calls' or '%1$ss'".formatted(text));
    }
    String count = text.toLowerCase(Locale.ROOT).replaceFirst("(calls?|requests?)$", "");
    if (count.length() == text.length()) {
      return new BreakerSettings.TimeWindow(DurationTypes.positive(text));
    }
    int most = BreakerSettings.CallWindow.MAX_CALLS;
    return new BreakerSettings.CallWindow((int) NumberTypes.whole(count.strip(), 1, most));
  }
}
