package dev.weir.log;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A format as a user gives it: bare, or as {@code log_format NAME [escape=KIND] 'PIECE'...;}.
 *
 * @param escaped false for {@code escape=none}
 */
record NginxDirective(String format, boolean escaped) {
  private static final String GAP = "(?:\\s|#.*+)*+";

  /** What comes before the first piece. Any of it may have been left out of the paste. */
  private static final Pattern HEAD =
      Pattern.compile(
          GAP
              + "(?:log_format\\s++['\"]?[\\w.-]++['\"]?"
              + GAP
              + "(?:escape=(\\w++))?|(?:[\\w.-]++\\s++)?(?:escape=(\\w++)|(?=')))");

  private static final Pattern SPACE = Pattern.compile(GAP);

  static NginxDirective parse(String given) throws LogException {
    Matcher head = HEAD.matcher(given);
    if (!head.lookingAt()) {
      return new NginxDirective(given.strip(), true);
    }
    String escape = head.group(1) == null ? head.group(2) : head.group(1);
    if (escape != null && !escape.matches("default|json|none")) {
      throw NginxLogFormat.fault("escape=" + escape + " is not one of default, json and none");
    }
    StringBuilder format = new StringBuilder();
    int at = skipGap(given, head.end());
    while (at < given.length() && given.charAt(at) != ';') {
      at = skipGap(given, readPiece(given, at, format));
    }
    if (at < given.length() && skipGap(given, at + 1) < given.length()) {
      throw NginxLogFormat.fault("there is more after the semicolon; give one log_format alone");
    }
    return new NginxDirective(format.toString().strip(), !"none".equals(escape));
  }

  private static int skipGap(String given, int from) {
    Matcher gap = SPACE.matcher(given).region(from, given.length());
    return gap.lookingAt() ? gap.end() : from;
  }

  /** Adds a word or a quoted string to the format, and gives where it ends. */
  private static int readPiece(String given, int start, StringBuilder format) throws LogException {
    char quote = given.charAt(start);
    if (quote != '\'' && quote != '"') {
      int end = start;
      while (end < given.length() && given.charAt(end) > ' ' && given.charAt(end) != ';') {
        end++;
      }
      format.append(given, start, Math.max(end, start + 1));
      return Math.max(end, start + 1);
    }
    int at = start + 1;
    while (at < given.length() && given.charAt(at) != quote) {
      boolean escape = given.charAt(at) == '\\' && at + 1 < given.length();
      int named = escape ? "\"'\\trn".indexOf(given.charAt(at + 1)) : -1;
      format.append(named < 0 ? given.charAt(at) : "\"'\\\t\r\n".charAt(named));
      at += named < 0 ? 1 : 2;
    }
    if (at == given.length()) {
      throw NginxLogFormat.fault("the quote at character " + (start + 1) + " is never closed");
    }
    return at + 1;
  }
}
