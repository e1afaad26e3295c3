package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.Date;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message's {@code Cache-Control} (RFC 9111 and 5861). Any doubt counts against reuse. */
final class CacheControl {
  /** RFC 9111's stand-in for any larger number of seconds. */
  static final long FOREVER_SECONDS = 1L << 31;

  private static final List<String> FORBIDDING =
      List.of("no-store", "private", "no-cache", "must-revalidate", "proxy-revalidate", "s-maxage");

  private final HeaderList fields;
  private final List<String> members;

  CacheControl(HeaderList fields) {
    this.fields = fields;
    this.members = HeaderLists.members(fields, HttpHeaderNames.CACHE_CONTROL);
  }

  boolean has(String name) {
    return argument(name) != null;
  }

  /** Whether {@code public} is there, and not merely inside another directive's quotes. */
  boolean isPublic() {
    boolean quoted = false;
    for (String member : members) {
      if (!quoted && member.equals("public")) {
        return true;
      }
      for (int i = 0; i < member.length(); i++) {
        quoted ^= member.charAt(i) == '"';
        i += member.charAt(i) == '\\' ? 1 : 0;
      }
    }
    return false;
  }

  boolean forbidsStaleUse() {
    for (String name : FORBIDDING) {
      if (has(name)) {
        return true;
      }
    }
    return false;
  }

  /** The greatest age at which the answer's sender lets it stand in for an error. */
  long usableSeconds(long epochMillis) {
    String grace = argument("stale-if-error");
    return grace == null ? FOREVER_SECONDS : freshSeconds(epochMillis) + seconds(grace);
  }

  /** How old the answer was when it was sent. */
  long ageSeconds() {
    List<String> ages = HeaderLists.members(fields, HttpHeaderNames.AGE);
    return ages.isEmpty() ? 0 : seconds(ages.get(0));
  }

  private long freshSeconds(long epochMillis) {
    String maxAge = argument("max-age");
    if (maxAge != null) {
      return seconds(maxAge);
    }
    long sent = millis(HttpHeaderNames.DATE, epochMillis);
    return Math.max(0, millis(HttpHeaderNames.EXPIRES, sent) - sent) / 1000;
  }

  private long millis(CharSequence name, long otherwise) {
    String text = fields.get(name);
    Date date = text == null ? null : DateFormatter.parseHttpDate(text);
    return date == null ? otherwise : date.toInstant().toEpochMilli();
  }

  /** What follows the directive's name, or null if it is absent. */
  private @Nullable String argument(String name) {
    for (String member : members) {
      if (member.startsWith(name)
          && (member.length() == name.length()
              || "=; \t".indexOf(member.charAt(name.length())) >= 0)) {
        return member.substring(Math.min(member.length(), name.length() + 1)).replace("\"", "");
      }
    }
    return null;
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
