package dev.weir.gateway.usage;

import java.util.regex.Pattern;

/** Reads the number in which a server gives a call's cost. */
final class UsageAmountParser {
  static final long UNKNOWN = -1;

  private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

  private UsageAmountParser() {}

  /** A fraction rounds up. Anything but a number from zero up is {@link #UNKNOWN}. */
  static long parse(String text) {
    return NUMBER.matcher(text.trim()).matches()
        ? (long) Math.ceil(Double.parseDouble(text))
        : UNKNOWN;
  }
}
