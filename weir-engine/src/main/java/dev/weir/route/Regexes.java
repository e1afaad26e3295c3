package dev.weir.route;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A policy's regular expressions: RE2's syntax, which matches in time linear in the text. */
public final class Regexes {
  private Regexes() {}

  /**
   * Compiles a regex in which a dot matches any character, so that a line break dodges nothing.
   *
   * @throws IllegalArgumentException if RE2 cannot read it, or it is too large
   */
  public static Pattern compile(String regex, boolean caseSensitive) {
    RegexSizeEstimator.check(regex);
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

  private static String cause(PatternSyntaxException e) {
    // RE2/J quotes the whole regex with the flags that it put in front.
    String place = e.getPattern().replaceFirst("^(\\(\\?[is]\\))+", "");
    if (place.matches("(?s)\\(\\?<?[=!].*|\\\\[1-9k].*")) {
      return "look-around and back-references cannot be matched in linear time";
    }
    return e.getDescription() + (place.isEmpty() ? "" : " in '" + place + "'");
  }
}
