package dev.weir.suggest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The start of some paths, as words and parameters. A word is a client's text. */
record PathTemplate(List<PathTemplate.TemplateSegment> parts) {
  static final PathTemplate ROOT = new PathTemplate(List.of());

  private static final int LONGEST_NAME = 40;

  /** The text of a parameter says what it holds. */
  record TemplateSegment(String text, boolean isWord) {}

  PathTemplate then(String text, boolean isWord) {
    List<TemplateSegment> longer = new ArrayList<>(parts);
    longer.add(new TemplateSegment(text, isWord));
    return new PathTemplate(List.copyOf(longer));
  }

  List<String> words() {
    return parts.stream().filter(TemplateSegment::isWord).map(TemplateSegment::text).toList();
  }

  /** Up to the first word that names a kind of thing, or the root if a parameter comes first. */
  PathTemplate section() {
    for (int i = 0; i < parts.size() && parts.get(i).isWord; i++) {
      if (!PathKeywords.isNamespace(parts.get(i).text)) {
        return new PathTemplate(parts.subList(0, i + 1));
      }
    }
    return ROOT;
  }

  boolean isLogin() {
    return !parts.isEmpty() && last().isWord && PathKeywords.isLogin(last().text);
  }

  private TemplateSegment last() {
    return parts.get(parts.size() - 1);
  }

  /** A policy's {@code path} for exactly these paths. */
  String pattern() {
    StringBuilder pattern = new StringBuilder();
    Set<String> taken = new HashSet<>();
    for (int i = 0; i < parts.size(); i++) {
      TemplateSegment part = parts.get(i);
      pattern.append('/');
      pattern.append(part.isWord ? escaped(part.text) : "{" + unique(parameter(i), taken) + "}");
    }
    return parts.isEmpty() ? "/" : pattern.toString();
  }

  /** A policy's {@code path} for these paths and all below them. */
  String patternBelow() {
    return (parts.isEmpty() ? "" : pattern()) + "/**";
  }

  /** After a plural it is the singular, as in {@code /users/{user}}. */
  private String parameter(int index) {
    String before = index > 0 && parts.get(index - 1).isWord ? parts.get(index - 1).text : "";
    String kind = parts.get(index).text;
    boolean isPlural = before.matches("[a-z]{2,20}[a-hj-rtv-z]s") && !before.matches("news|series");
    if (!isPlural || kind.equals("year")) {
      return kind;
    }
    return before.replaceFirst("(?<!mov|cook)ies$", "ys").replaceFirst("(?<=ss|x|ch|sh)es$|s$", "");
  }

  /** Leaves only what means nothing to a pattern, to YAML, to the environment or to a terminal. */
  private static String escaped(String word) {
    StringBuilder text = new StringBuilder();
    word.codePoints()
        .forEach(
            c -> {
              if (Character.isLetterOrDigit(c) || "-._~@".indexOf(c) >= 0) {
                text.appendCodePoint(c);
              } else {
                for (byte b : Character.toString(c).getBytes(UTF_8)) {
                  text.append("%%%02X".formatted(b));
                }
              }
            });
    return text.toString();
  }

  /** A route's name in plain ASCII. The short one leaves out words such as {@code api}. */
  String name(boolean isShort) {
    if (parts.isEmpty()) {
      return "home";
    }
    List<String> words = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      String text = parts.get(i).text;
      boolean isLast = i == parts.size() - 1;
      if (!parts.get(i).isWord) {
        String one = parameter(i);
        if (!one.equals(text) && !PathKeywords.isNamespace(parts.get(i - 1).text)) {
          words.set(words.size() - 1, one);
        } else if (isLast) {
          words.add(
              !words.isEmpty() ? "item" : parts.get(0).text.equals("year") ? "dated" : "items");
        }
      } else if (!isShort || isLast || !PathKeywords.isNamespace(text)) {
        words.add(isShort ? text.replaceFirst("\\.(php|html?|aspx?|jsp|txt|xml|json)$", "") : text);
      }
    }
    String name =
        words.stream()
            .flatMap(word -> List.of(word.split("[^a-z0-9]+", -1)).stream())
            .filter(word -> !word.isEmpty())
            .collect(Collectors.joining("-"));
    name = name.substring(0, Math.min(name.length(), LONGEST_NAME)).replaceFirst("-$", "");
    // YAML would read the others as something else than text.
    boolean isText = name.matches("[a-z].*") && !name.matches("true|false|null");
    return isText ? name : name.isEmpty() ? "path" : "path-" + name;
  }

  /** The name, with a number if it is taken. It is taken afterwards. */
  static String unique(String name, Set<String> taken) {
    String free = name;
    for (int n = 2; !taken.add(free); n++) {
      free = name + "-" + n;
    }
    return free;
  }
}
