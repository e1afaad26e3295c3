package dev.weir.log;

import java.math.BigDecimal;

/** Numbers in a line, read in place and exactly. */
final class DecimalParser {
  static final long UNREADABLE = -1;

  private static final int MOST_DIGITS = 18;
  private static final int LONGEST = 40;

  private DecimalParser() {}

  /** The number times ten to the {@code power}, rounded down; unreadable if negative or huge. */
  static long scaled(String text, int start, int end, int power) {
    int point = digitsEnd(text, start, end);
    int stop = point < end && text.charAt(point) == '.' ? digitsEnd(text, point + 1, end) : point;
    int digits = point - start + power;
    if (point == start || digits > MOST_DIGITS) {
      return UNREADABLE;
    }
    if (stop < end) {
      return withExponent(text.substring(start, end), power);
    }
    long value = 0;
    for (int i = 0, at = start; i < digits; i++, at++) {
      at += at == point ? 1 : 0;
      value = value * 10 + (at < end ? text.charAt(at) - '0' : 0);
    }
    return value;
  }

  static int digitsEnd(String text, int start, int end) {
    int at = start;
    while (at < end && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }

  private static long withExponent(String number, int power) {
    if (number.length() > LONGEST || !number.matches("[\\d.]+[eE][-+]?\\d{1,2}")) {
      return UNREADABLE;
    }
    try {
      return new BigDecimal(number).scaleByPowerOfTen(power).toBigInteger().longValueExact();
    } catch (NumberFormatException | ArithmeticException e) {
      return UNREADABLE;
    }
  }
}
