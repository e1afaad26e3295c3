package dev.weir.policy;

/**
 * A place in a request that text is read from, such as {@code ip} or {@code header:X-User}.
 *
 * @param name what follows the colon, as written; empty for a kind that takes none
 */
public record Source(Kind kind, String name) {
  public enum Kind {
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
    CLAIM,
    BODY
  }
}
