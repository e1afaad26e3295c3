package dev.weir.loader.yaml;

/** Text pasted from a web page or a chat holds spaces that YAML would take for letters. */
final class YamlUnicodeSpaceCheck {
  private static final String ZERO_WIDTH = "\u200B\u2060\uFEFF";

  private YamlUnicodeSpaceCheck() {}

  static boolean hasNoWidth(char c) {
    return ZERO_WIDTH.indexOf(c) >= 0;
  }

  /** Outside quotes, makes every kind of space an ordinary one and drops those without width. */
  static String normalize(String text) {
    StringBuilder clean = new StringBuilder(text.length());
    char quote = 0;
    char previous = ' ';
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\n' || c == '\r') {
        quote = 0;
      } else if (quote != 0) {
        quote = c == quote && (c == '\'' || previous != '\\') ? 0 : quote;
      } else if (c == '"' || c == '\'') {
        quote = Character.isLetterOrDigit(previous) ? 0 : c;
      } else if (c > '~' && hasNoWidth(c)) {
        continue;
      } else if (c > '~' && Character.getType(c) == Character.SPACE_SEPARATOR) {
        c = ' ';
      }
      clean.append(c);
      previous = c == '\\' && previous == '\\' ? ' ' : c;
    }
    return clean.toString();
  }
}
