package dev.weir.policy;

import java.util.Locale;

/**
 * A place in a request that text is read from, such as {@code ip} or {@code header:X-User}.
 *
 * @param name what follows the colon, as written; empty for a kind that takes none
 */
public record RequestAttribute(AttributeKind kind, String name) {
  /** As a policy writes it. */
  public String label() {
    String word = kind.name().toLowerCase(Locale.ROOT);
    return name.isEmpty() ? word : word + ":" + name;
  }

  /** Whether it is a header, a query parameter or a cookie. */
  public boolean isField() {
    return isHeader() || isQuery() || kind == AttributeKind.COOKIE;
  }

  /** The same for all sources that read the same place, such as {@code header:x-user}. */
  public String fieldName() {
    return isHeader()
        ? "header:" + name.toLowerCase(Locale.ROOT)
        : isQuery() ? "query:" + name : label();
  }

  public boolean isApiKey() {
    return kind == AttributeKind.API_KEY || kind == AttributeKind.API_KEY_QUERY;
  }

  public boolean isQuery() {
    return kind == AttributeKind.QUERY || kind == AttributeKind.API_KEY_QUERY;
  }

  public boolean isHeader() {
    return kind == AttributeKind.HEADER || kind == AttributeKind.API_KEY;
  }

  public enum AttributeKind {
    IP,
    CLIENT,
    ROUTE,
    PATH,
    METHOD,
    HOST,
    HEADER,
    QUERY,
    COOKIE,
    PARAM,
    API_KEY,
    API_KEY_QUERY,
    CLAIM,
    BODY,
    /** A value that a filter has set. */
    ATTRIBUTE
  }
}
