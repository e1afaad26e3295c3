package dev.weir.template;

import java.util.Collection;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A name in braces that stands for a value, such as {@code {ip}} or {@code {claim:sub}}.
 *
 * @param name what follows the colon; in lower case for a header, and empty if there is none
 */
public record Placeholder(PlaceholderKind kind, String name) {
  /** What any placeholder looks like, between its braces. */
  static final String SYNTAX = "[a-z_-]++(?::[^\\s{}\"]++)?";

  /** Where a value comes from. */
  public enum PlaceholderKind {
    IP("ip"),
    SCHEME("scheme"),
    HOST("host"),
    METHOD("method"),
    PATH("path"),
    URI("uri"),
    REQUEST_ID("request_id"),
    CLIENT("client"),
    PLAN("plan"),
    CLAIM("claim:"),
    HEADER("header:"),
    QUERY("query:"),
    COOKIE("cookie:"),
    PARAM("param:"),
    VIOLATED_POLICIES("violated-policies"),
    LIMIT("limit"),
    REMAINING("remaining"),
    RETRY_AFTER("retry_after"),
    ALGORITHM("algorithm");

    private final String word;

    PlaceholderKind(String word) {
      this.word = word;
    }

    /** As a policy writes it, with a colon if a name must follow. */
    public String word() {
      return word;
    }

    /** Whether only a limit's refusal has the value. The request has all others. */
    public boolean isOfRefusal() {
      return compareTo(VIOLATED_POLICIES) >= 0;
    }

    /** Whether the body of a {@code refusal} may hold it. */
    public boolean fitsRefusalBody() {
      return isOfRefusal() || this == REQUEST_ID;
    }

    /** Whether the value is, or starts with, a part of the request's path. */
    boolean isOfPath() {
      return this == PATH || this == URI || this == PARAM;
    }

    /** Whether the value is Weir's word on who the client is. */
    public boolean isIdentity() {
      return this == CLIENT || this == PLAN || this == CLAIM;
    }

    /** Whether the value may come from a header other than the host and the request's id. */
    public boolean needsHeaders() {
      return isIdentity() || this == HEADER || this == COOKIE || this == SCHEME;
    }
  }

  /** Reads the text between the braces; null if it is no placeholder. */
  public static @Nullable Placeholder parse(String label) {
    int nameStart = label.indexOf(':') + 1;
    String word = nameStart == 0 ? label : label.substring(0, nameStart);
    String name = label.substring(word.length());
    for (PlaceholderKind kind : PlaceholderKind.values()) {
      if (kind.word.equals(word) && label.matches(SYNTAX)) {
        return new Placeholder(
            kind, kind == PlaceholderKind.HEADER ? name.toLowerCase(Locale.ROOT) : name);
      }
    }
    return null;
  }

  /** The request's placeholders in these texts. */
  public static Stream<Placeholder> in(Collection<String> texts) {
    return texts.stream()
        .flatMap(text -> TextTemplate.ofRequest(text).parts().stream())
        .map(TextTemplate.TemplatePart::placeholder);
  }

  /** The text between the braces. */
  public String label() {
    return kind.word + name;
  }
}
