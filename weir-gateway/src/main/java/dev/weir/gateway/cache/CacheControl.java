package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message's {@code Cache-Control} (RFC 9111 and 5861). Any doubt counts against reuse. */
final class CacheControl {
  /** RFC 9111's stand-in for any larger number of seconds. */
  static final long FOREVER_SECONDS = 1L << 31;

  private static final List<String> FORBIDDING =
      List.of("no-store", "private", "no-cache", "must-revalidate", "proxy-revalidate", "s-maxage");

  private final HeaderList headers;
  private final List<String> members;

  CacheControl(HeaderList headers) {
    this.headers = headers;
    this.members = HeaderValueParser.members(headers, HttpHeaderNames.CACHE_CONTROL);
  }

  boolean isEmpty() {
    return members.isEmpty();
  }

  boolean has(String name) {
    return argument(name) != null;
  }

  boolean isPublic() {
    return "".equals(granted("public"));
  }

  /** The seconds of a directive that allows reuse, or -1 if it is absent. */
  long grantedSeconds(String name) {
    String argument = granted(name);
    return argument == null ? -1 : seconds(argument);
  }

  /** How stale a response a request accepts. */
  long maxStaleSeconds() {
    String argument = granted("max-stale");
    return argument == null ? 0 : argument.isEmpty() ? FOREVER_SECONDS : seconds(argument);
  }

  /** How long a response is fresh in a shared cache, or -1 if it does not say. */
  long sharedLifetimeSeconds(long epochMillis) {
    long shared = grantedSeconds("s-maxage");
    long stated = shared >= 0 ? shared : grantedSeconds("max-age");
    return stated >= 0 || !headers.contains(HttpHeaderNames.EXPIRES)
        ? stated
        : expiresSeconds(epochMillis);
  }

  /** Whether there is no {@code Age}, or one number. */
  boolean hasValidAge() {
    List<String> ages = HeaderValueParser.members(headers, HttpHeaderNames.AGE);
    return ages.isEmpty()
        || (ages.size() == 1 && ages.get(0).chars().allMatch(c -> c >= '0' && c <= '9'));
  }

  /** The argument of a directive that is there, and not merely inside another's quotes. */
  private @Nullable String granted(String name) {
    boolean quoted = false;
    for (String member : members) {
      if (!quoted
          && (member.equals(name)
              || (member.startsWith(name) && member.charAt(name.length()) == '='))) {
        return argumentOf(member, name);
      }
      for (int i = 0; i < member.length(); i++) {
        quoted ^= member.charAt(i) == '"';
        i += member.charAt(i) == '\\' ? 1 : 0;
      }
    }
    return null;
  }

  boolean forbidsStaleUse() {
    for (String name : FORBIDDING) {
      if (has(name)) {
        return true;
      }
    }
    return false;
  }

  /** The greatest age at which the response's sender lets it stand in for an error. */
  long usableSeconds(long epochMillis) {
    String grace = argument("stale-if-error");
    return grace == null ? FOREVER_SECONDS : freshSeconds(epochMillis) + seconds(grace);
  }

  /** How old the response was when it was sent. */
  long ageSeconds() {
    List<String> ages = HeaderValueParser.members(headers, HttpHeaderNames.AGE);
    return ages.isEmpty() ? 0 : seconds(ages.get(0));
  }

  private long freshSeconds(long epochMillis) {
    String maxAge = argument("max-age");
    return maxAge != null ? seconds(maxAge) : expiresSeconds(epochMillis);
  }

  private long expiresSeconds(long epochMillis) {
    long sent = HeaderValueParser.epochMillis(headers, HttpHeaderNames.DATE, epochMillis);
    long millis = HeaderValueParser.epochMillis(headers, HttpHeaderNames.EXPIRES, sent) - sent;
    return Math.min(FOREVER_SECONDS, Math.max(0, millis) / 1000);
  }

  /** What follows the directive's name, or null if it is absent. */
  private @Nullable String argument(String name) {
    for (String member : members) {
      if (member.startsWith(name)
          && (member.length() == name.length()
              || "=; \t".indexOf(member.charAt(name.length())) >= 0)) {
        return argumentOf(member, name);
      }
    }
    return null;
  }

  private static String argumentOf(String member, String name) {
    return member.substring(Math.min(member.length(), name.length() + 1)).replace("\"", "");
  }

  /** Zero for anything but digits. */
  private static long seconds(String text) {
    long value = 0;
    for (int i = 0; i < text.length(); i++) {
      char digit = text.charAt(i);
      if (digit < '0' || digit > '9') {
        return 0;
      }
      value = Math.min(FOREVER_SECONDS, value * 10 + digit - '0');
    }
    return value;
  }
}
