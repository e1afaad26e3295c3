package dev.weir.route;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** A policy's regular expressions: RE2's syntax, which matches in time linear in the text. */
public final class Regexes {
  /** A repeat is compiled as that many copies, so nested ones multiply. */
  private static final int MAX_COPIES = 10_000;

  private static final java.util.regex.Pattern TOKEN =
      java.util.regex.Pattern.compile(
          "(?s)\\\\Q.*?\\\\E|\\\\[xpP]\\{[^}]*}|\\\\.|\\[\\^?]?(?:\\[:\\w+:]|\\\\.|[^]])*+]"
              + "|\\{(?:\\d+,)?(?<count>\\d{1,4}),?}|.");

  private Regexes() {}

  /**
   * Compiles a regex in which a dot matches any character, so that a line break dodges nothing.
   *
   * @throws IllegalArgumentException if RE2 cannot read it
   */
  public static Pattern compile(String regex, boolean caseSensitive) {
    checkRepeats(regex);
    try {
      return Pattern.compile(
          regex, Pattern.DOTALL | (caseSensitive ? 0 : Pattern.CASE_INSENSITIVE));
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("not a valid regex: " + cause(e), e);
    }
  }

  /** The names of the {@code (?<name>...)} groups, from left to right. */
  public static List<String> parameters(Pattern regex) {
    return regex.namedGroups().entrySet().stream()
        .sorted(Comparator.comparing(Map.Entry::getValue))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static void checkRepeats(String regex) {
    Deque<Long> outer = new ArrayDeque<>();
    long mostInGroup = 1;
    long inLastItem = 1;
    for (var token = TOKEN.matcher(regex); token.find(); ) {
      if (token.group("count") != null) {
        inLastItem *= Math.max(1, Integer.parseInt(token.group("count")));
      } else if (token.group().equals("(")) {
        outer.push(mostInGroup);
        mostInGroup = 1;
        inLastItem = 1;
      } else if (token.group().equals(")") && !outer.isEmpty()) {
        inLastItem = mostInGroup;
        mostInGroup = outer.pop();
      } else {
        inLastItem = 1;
      }
      mostInGroup = Math.max(mostInGroup, inLastItem);
      if (mostInGroup > MAX_COPIES) {
        throw new IllegalArgumentException(
            "too large a regex: its nested repeats multiply to over "
                + MAX_COPIES
                + "; use + or * in place of one");
      }
    }
  }

  private static String cause(PatternSyntaxException e) {
    // RE2/J quotes the whole regex with the flags that it put in front.
    String place = e.getPattern().replaceFirst("^(\\(\\?[is]\\))+", "");
    if (place.matches("(?s)\\(\\?<?[=!].*|\\\\[1-9k].*")) {
      return "look-around and back-references cannot be matched in linear time";
    }
    return e.getDescription() + (place.isEmpty() ? "" : " in '" + place + "'");
  }
}
