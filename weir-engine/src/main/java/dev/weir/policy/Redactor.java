package dev.weir.policy;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps what came from the environment out of messages about a connection. Servers and their
 * drivers quote hosts, users and databases, which are parts of a value and not the value itself.
 *
 * @param references what to show in place of each part
 */
public record Redactor(Map<String, String> references) {
  public static final Redactor NONE = new Redactor(Map.of());

  private static final Pattern NAME = Pattern.compile("\\$\\{(\\w+)");
  private static final Pattern SCHEME = Pattern.compile("^[\\w:+-]+://");

  /** No message quotes a password, and to redact a word that equals one would give it away. */
  private static final Pattern PASSWORD = Pattern.compile(":[^:/@]*@|\\?[^#]*");

  private static final Pattern DELIMITER = Pattern.compile("(?<!^):(?=\\d+$)|[\\[\\]]");

  /** Over those of these URLs and names that came from the environment. */
  public static Redactor over(EnvReferences environment, List<String> values) {
    Map<String, String> references = new HashMap<>();
    for (String value : values) {
      String written = environment.shown(value);
      // Only the names: the rest of what is written may hold a password.
      String names =
          NAME.matcher(written).results().map(name -> name.group() + "}").collect(joining(" "));
      List<String> plain = parts(written.replaceAll("\\$\\{\\w+(?::-([^{}]*))?}", "$1"));
      for (String part : parts(value)) {
        if (!names.isEmpty() && !plain.contains(part)) {
          references.put(part, names);
        }
      }
    }
    return new Redactor(Map.copyOf(references));
  }

  /** The message, with a reference for each part and for any port that follows it. */
  public String over(String message) {
    if (references.isEmpty()) {
      return message;
    }
    String any =
        references.keySet().stream()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .map(Pattern::quote)
            .collect(joining("|"));
    return Pattern.compile("\\[?(?<![\\w.-])(" + any + ")(?![\\w-]|\\.\\w|://)(?:]?:\\d+|])?")
        .matcher(message)
        .replaceAll(part -> Matcher.quoteReplacement(references.getOrDefault(part.group(1), "")));
  }

  private static List<String> parts(String url) {
    String rest = PASSWORD.matcher(SCHEME.matcher(url.strip()).replaceFirst("")).replaceAll("/");
    return Arrays.stream(rest.split("[/@,#]"))
        // A Redis database's number would be taken for any other in a message.
        .filter(part -> !part.matches("\\d{1,2}"))
        .flatMap(DELIMITER::splitAsStream)
        .filter(part -> !part.isBlank())
        .toList();
  }

  @Override
  public String toString() {
    return "Redactor[secret]";
  }
}
