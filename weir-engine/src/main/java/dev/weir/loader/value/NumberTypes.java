package dev.weir.loader.value;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SettingType;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts, fractions and sizes. A number with two readings is refused, not guessed. */
public final class NumberTypes {
  /** The number at the start of a value with a unit, with whatever people put among digits. */
  static final String DIGITS = "-?[0-9.][0-9_.,' ]{0,40}+";

  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?([0-9]{1,30}(\\.[0-9]{1,30})?|\\.[0-9]{1,30})([eE][-+]?[0-9]{1,2})?");
  private static final Pattern THOUSANDS = Pattern.compile("[1-9][0-9]{0,2}([.,' ][0-9]{3}){1,6}");
  private static final Pattern SIZE =
      Pattern.compile("(" + DIGITS + ")(?:([kmgt])(?:i?b|i)?|b|bytes?)?", Pattern.CASE_INSENSITIVE);

  /** A share above 0, as a fraction. */
  public static final ScalarSettingType<Double> PERCENT =
      ScalarSettingType.of(
          "a percentage", "40%", JsonSchemaBuilder.matching("[0-9.]+ ?%"), NumberTypes::percent);

  /** Any number, such as a threshold. */
  public static final ScalarSettingType<Double> ANY =
      ScalarSettingType.of(
          "a number",
          "0.8",
          JsonSchemaBuilder.orReference(JsonSchemaBuilder.of("type", "number")),
          text -> {
            check(
                !text.endsWith("%"),
                text,
                "has a percent sign; write 0.8 or 80, as the metric does");
            return decimal(text).doubleValue();
          });

  /** A factor above 1. */
  public static final ScalarSettingType<Double> MULTIPLE =
      ScalarSettingType.of(
          "a multiple",
          "3x",
          JsonSchemaBuilder.anyOf(
              JsonSchemaBuilder.of("type", "number", "exclusiveMinimum", 1),
              JsonSchemaBuilder.matching("[0-9.]+ ?[xX×]?")),
          NumberTypes::multiple);

  private NumberTypes() {}

  public static ScalarSettingType<Long> count(long min, long max) {
    Map<String, Object> schema =
        JsonSchemaBuilder.of("type", "integer", "minimum", min, "maximum", max);
    return ScalarSettingType.of(
        "a whole number from " + min + " to " + max,
        "",
        JsonSchemaBuilder.anyOf(schema, JsonSchemaBuilder.matching("[0-9_]+")),
        text -> whole(text, min, max));
  }

  public static SettingType<Integer> smallCount(int min, int max) {
    return count(min, max).then(Long::intValue);
  }

  /** A number above 0. */
  public static ScalarSettingType<Double> positive(long max) {
    String noun = "a number above 0 and at most " + max;
    return ScalarSettingType.of(
        noun,
        "",
        JsonSchemaBuilder.orReference(
            JsonSchemaBuilder.of("type", "number", "exclusiveMinimum", 0, "maximum", max)),
        text -> {
          double value = decimal(text).doubleValue();
          check(value > 0 && value <= max, text, "is not " + noun);
          return value;
        });
  }

  /** A number of bytes. Units count in 1024s, as in nginx. */
  public static ScalarSettingType<Long> size(String min, String max) {
    return ScalarSettingType.of(
        "a size",
        "64KB or 100MB",
        JsonSchemaBuilder.anyOf(
            JsonSchemaBuilder.of("type", "integer", "minimum", 1),
            JsonSchemaBuilder.matching("[0-9._]+ ?[A-Za-z]*")),
        text -> {
          BigDecimal bytes = bytes(text);
          boolean fits = bytes.compareTo(bytes(min)) >= 0 && bytes.compareTo(bytes(max)) <= 0;
          check(fits, text, "is not between " + min + " and " + max);
          return bytes.longValue();
        });
  }

  private static BigDecimal bytes(String text) {
    check(
        !text.equals("0"),
        text,
        "could mean nothing or no limit; write 0B, or a large size such as 100GB");
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      throw refusal(text, "is not a size, such as 64KB, 100MB or 2GB");
    }
    String unit = size.group(2);
    if (unit == null) {
      return BigDecimal.valueOf(whole(size.group(1).strip(), 0, Long.MAX_VALUE));
    }
    int power = "kmgt".indexOf(unit.toLowerCase(Locale.ROOT)) + 1;
    return decimal(size.group(1).strip()).multiply(BigDecimal.valueOf(1L << (10 * power)));
  }

  static long whole(String text, long min, long max) {
    if (THOUSANDS.matcher(text).matches()) {
      String digits = text.replaceAll("[^0-9]", "");
      throw refusal(text, "reads differently from country to country; write " + digits);
    }
    BigDecimal value = decimal(text);
    if (value.stripTrailingZeros().scale() > 0) {
      throw refusal(text, "is not a whole number");
    }
    if (value.compareTo(BigDecimal.valueOf(min)) < 0
        || value.compareTo(BigDecimal.valueOf(max)) > 0) {
      throw refusal(text, "is not between " + min + " and " + max);
    }
    return value.longValue();
  }

  static BigDecimal decimal(String text) {
    String digits = text.replace("_", "");
    if (!DECIMAL.matcher(digits).matches()) {
      throw refusal(
          text,
          text.contains(",")
              ? "has a comma; write a point for a fraction, and nothing between thousands"
              : "is not a number");
    }
    return new BigDecimal(digits);
  }

  private static double percent(String text) {
    boolean hasSign = text.endsWith("%");
    BigDecimal number = decimal(hasSign ? text.substring(0, text.length() - 1).strip() : text);
    double value = number.doubleValue();
    check(value > 0 && value <= 100, text, "is not a percentage above 0% and at most 100%");
    if (!hasSign) {
      String asFraction = value > 1 ? "" : number.movePointRight(2).toPlainString() + "% or ";
      throw refusal(text, "needs a percent sign; write " + asFraction + text + "%");
    }
    return number.movePointLeft(2).doubleValue();
  }

  private static double multiple(String text) {
    String number = text.replaceFirst(" ?[xX×]$", "");
    check(number.matches("[0-9.,]+"), text, "is not a multiple, such as 3x or 1.5x");
    double value = decimal(number).doubleValue();
    check(value > 1, text, "is not above 1x");
    return value;
  }

  static void check(boolean holds, String text, String fault) {
    if (!holds) {
      throw refusal(text, fault);
    }
  }

  static IllegalArgumentException refusal(String text, String fault) {
    return new IllegalArgumentException("'" + text + "' " + fault);
  }
}
