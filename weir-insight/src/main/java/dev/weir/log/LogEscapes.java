package dev.weir.log;

import dev.weir.request.Latin1Text;
import java.util.HexFormat;

/**
 * The backslash escapes of nginx, Apache and JSON. Each of them escapes a backslash too, so one
 * reader can know them all without being told which wrote the line.
 */
final class LogEscapes {
  private static final String NAMES = "\"\\/bfnrtv";
  private static final String NAMED = "\"\\/\b\f\n\r\t\013";

  private LogEscapes() {}

  /** The first quote from {@code from} on that is not escaped, or else {@code end}. */
  static int closingQuote(String text, int from, int end) {
    int quote = text.indexOf('"', from);
    while (quote >= 0 && quote < end && isEscaped(text, from, quote)) {
      quote = text.indexOf('"', quote + 1);
    }
    return quote < 0 || quote > end ? end : quote;
  }

  static boolean isEscaped(String text, int from, int at) {
    int first = at;
    while (first > from && text.charAt(first - 1) == '\\') {
      first--;
    }
    return (at - first) % 2 == 1;
  }

  /** The bytes that a field stands for, one in each char. */
  static String undo(String field) {
    if (field.indexOf('\\') < 0) {
      return field;
    }
    StringBuilder bytes = new StringBuilder(field.length());
    int at = 0;
    while (at < field.length()) {
      boolean escape = field.charAt(at) == '\\' && at + 1 < field.length();
      int named = escape ? NAMES.indexOf(field.charAt(at + 1)) : -1;
      if (named >= 0) {
        bytes.append(NAMED.charAt(named));
        at += 2;
      } else if (escape && hex(field, at, 'x', 2) >= 0) {
        bytes.append((char) hex(field, at, 'x', 2));
        at += 4;
      } else if (escape && hex(field, at, 'u', 4) >= 0) {
        // A whole run at once, since a character may take two.
        StringBuilder units = new StringBuilder();
        for (; hex(field, at, 'u', 4) >= 0; at += 6) {
          units.append((char) hex(field, at, 'u', 4));
        }
        bytes.append(Latin1Text.toBytes(units.toString()));
      } else {
        bytes.append(field.charAt(at++));
      }
    }
    return bytes.toString();
  }

  /** The value of an escape with this letter and so many digits, or -1. */
  private static int hex(String field, int at, char letter, int digits) {
    int end = at + 2 + digits;
    if (end > field.length() || field.charAt(at) != '\\' || field.charAt(at + 1) != letter) {
      return -1;
    }
    for (int i = at + 2; i < end; i++) {
      if (!HexFormat.isHexDigit(field.charAt(i))) {
        return -1;
      }
    }
    return HexFormat.fromHexDigits(field, at + 2, end);
  }
}
