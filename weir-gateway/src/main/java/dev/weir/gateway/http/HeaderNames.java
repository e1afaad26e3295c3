package dev.weir.gateway.http;

import io.netty.util.AsciiString;

/** The headers that Weir writes, in their usual spelling. */
public final class HeaderNames {
  public static final AsciiString CONTENT_TYPE = AsciiString.cached("Content-Type");
  public static final AsciiString DATE = AsciiString.cached("Date");
  public static final AsciiString RETRY_AFTER = AsciiString.cached("Retry-After");
  public static final AsciiString VARY = AsciiString.cached("Vary");
  public static final AsciiString REQUEST_ID = AsciiString.cached("X-Request-Id");
  public static final AsciiString FORWARDED_FOR = AsciiString.cached("X-Forwarded-For");
  public static final AsciiString FORWARDED_HOST = AsciiString.cached("X-Forwarded-Host");
  public static final AsciiString FORWARDED_PREFIX = AsciiString.cached("X-Forwarded-Prefix");
  public static final AsciiString FORWARDED_PROTO = AsciiString.cached("X-Forwarded-Proto");
  public static final AsciiString LIMIT = AsciiString.cached("X-RateLimit-Limit");
  public static final AsciiString REMAINING = AsciiString.cached("X-RateLimit-Remaining");
  public static final AsciiString RESET = AsciiString.cached("X-RateLimit-Reset");
  public static final AsciiString IETF_POLICY = AsciiString.cached("RateLimit-Policy");
  public static final AsciiString IETF_LIMIT = AsciiString.cached("RateLimit");

  private HeaderNames() {}

  /** Whether a name starts so for CGI and its heirs, which read an underscore as a hyphen. */
  public static boolean startsLike(AsciiString name, CharSequence prefix) {
    if (name.length() < prefix.length()) {
      return false;
    }
    for (int i = 0; i < prefix.length(); i++) {
      if (folded(name.charAt(i)) != folded(prefix.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** Whether two names are the same for those servers. */
  public static boolean sameLike(AsciiString name, CharSequence other) {
    return name.length() == other.length() && startsLike(name, other);
  }

  private static char folded(char c) {
    return c == '_' ? '-' : AsciiString.toLowerCase(c);
  }

  /** Whether two header names are the same. */
  public static boolean same(AsciiString name, CharSequence other) {
    return name.length() == other.length() && name.contentEqualsIgnoreCase(other);
  }
}
