package dev.weir.route;

/**
 * The literal text with which everything that a regex matches begins, as far as a cautious reading
 * can tell. RE2/J keeps its own to itself.
 *
 * @param rest what is left of the regex after that text
 */
record RegexPrefix(String text, String rest) {
  private static final String OPERATORS = "\\.+*?()|[]{}^$";

  static RegexPrefix of(String regex) {
    if (hasOuterChoice(regex)) {
      return new RegexPrefix("", regex);
    }
    StringBuilder text = new StringBuilder();
    int at = regex.startsWith("^") ? 1 : 0;
    while (at < regex.length()) {
      boolean escaped = regex.charAt(at) == '\\';
      int next = at + (escaped ? 2 : 1);
      char c = regex.charAt(next - 1);
      boolean literal = escaped ? !Character.isLetterOrDigit(c) : OPERATORS.indexOf(c) < 0;
      if (!literal || Character.isSurrogate(c) || mayRepeat(regex, next)) {
        break;
      }
      text.append(c);
      at = next;
    }
    return new RegexPrefix(text.toString(), regex.substring(at));
  }

  /** Whether the regex matches its prefix and nothing else. */
  boolean isWhole() {
    return rest.isEmpty() || rest.equals("$");
  }

  /** Whether the regex matches whatever begins with its prefix. */
  boolean isOpenEnded() {
    return rest.matches("(\\.\\*|\\((\\?P?<\\w+>)?\\.\\*\\))\\$?");
  }

  /** A repetition reaches back over a group of flags or an empty quotation. */
  private static boolean mayRepeat(String regex, int at) {
    String rest = regex.substring(at);
    return (!rest.isEmpty() && "*+?{".indexOf(rest.charAt(0)) >= 0)
        || rest.startsWith("\\Q")
        || (rest.startsWith("(?") && rest.matches("(?s)\\(\\?[a-zA-Z-]*\\).*"));
  }

  /** Whether a {@code |} may stand outside every group. */
  private static boolean hasOuterChoice(String regex) {
    if (regex.indexOf('|') < 0) {
      return false;
    }
    if (regex.contains("\\Q") || regex.contains("[:")) {
      return true;
    }
    String bare = regex.replaceAll("(?s)\\\\.", "x").replaceAll("\\[\\^?+]?+[^]]*]", "x");
    int depth = 0;
    for (int i = 0; i < bare.length(); i++) {
      depth += bare.charAt(i) == '(' ? 1 : bare.charAt(i) == ')' ? -1 : 0;
      if (depth == 0 && bare.charAt(i) == '|') {
        return true;
      }
    }
    return false;
  }
}
