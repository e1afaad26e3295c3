package dev.weir.gateway.bodykey;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One parameter of a header, such as {@code charset}, found wherever any parser might find it. */
final class HeaderParameters {
  private final Pattern pattern;

  /** The name is a regular expression. */
  HeaderParameters(String name) {
    pattern =
        Pattern.compile(
            "\\b" + name + "\\s*+=\\s*+(?:\"([^\"]*+)\"|([^;,\\s]++))", Pattern.CASE_INSENSITIVE);
  }

  /** Each value that it has, without quotes or backslashes. */
  Set<String> in(String headers) {
    Set<String> values = new LinkedHashSet<>();
    for (Matcher found = pattern.matcher(headers); found.find(); ) {
      values.add((found.group(1) != null ? found.group(1) : found.group(2)).replace("\\", ""));
    }
    return values;
  }
}
