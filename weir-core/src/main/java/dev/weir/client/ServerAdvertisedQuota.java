package dev.weir.client;

import dev.weir.retry.HttpTimeHeaders;
import java.net.http.HttpHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a response's rate limit headers say is left of its client's quota.
 *
 * @param limit the whole allowance, or -1 if it is not told
 * @param resetNanos until the allowance is fully reset. A part of it may come back sooner
 */
record ServerAdvertisedQuota(long limit, long remaining, long resetNanos) {
  /** Early drafts follow the limit with its policies, after a comma. */
  private static final Pattern COUNT = Pattern.compile("([0-9]{1,15})(?:\\.[0-9]*)?(?:[,;].*)?");

  /** A quoted string, a separator or a bare word of a structured field. */
  private static final Pattern PIECE =
      Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|[,;]|[^\",;\\s]+");

  private static final int MAX_FIELD_CHARS = 8192;

  /** The limit with least left, of those that can be read. */
  static @Nullable ServerAdvertisedQuota read(HttpHeaders headers, long epochMillis) {
    String date = first(headers, "Date");
    ServerAdvertisedQuota tightest = null;
    for (String prefix : List.of("X-RateLimit-", "X-Rate-Limit-", "RateLimit-")) {
      long reset = HttpTimeHeaders.resetNanos(first(headers, prefix + "Reset"), date, epochMillis);
      String limit = first(headers, prefix + "Limit");
      tightest = tighter(tightest, limit, first(headers, prefix + "Remaining"), reset);
    }
    Map<String, Map<String, String>> policies = items(headers, "RateLimit-Policy");
    for (Map.Entry<String, Map<String, String>> item : items(headers, "RateLimit").entrySet()) {
      Map<String, String> own = item.getValue();
      String limit = policies.getOrDefault(item.getKey(), Map.of()).get("q");
      long reset =
          HttpTimeHeaders.resetNanos(own.getOrDefault("t", own.get("w")), date, epochMillis);
      tightest = tighter(tightest, limit, own.getOrDefault("r", own.get("a")), reset);
    }
    return tightest;
  }

  static @Nullable String first(HttpHeaders headers, String name) {
    return headers.firstValue(name).orElse(null);
  }

  private static @Nullable ServerAdvertisedQuota tighter(
      @Nullable ServerAdvertisedQuota known,
      @Nullable String limit,
      @Nullable String remaining,
      long resetNanos) {
    long left = count(remaining);
    if (left < 0 || resetNanos == HttpTimeHeaders.NONE) {
      return known;
    }
    // Between equals the first is kept, unless it resets sooner by more than rounding explains.
    boolean isTighter =
        known == null
            || left < known.remaining
            || (left == known.remaining
                && resetNanos > known.resetNanos + PerHostRequestPacer.SECOND);
    return isTighter ? new ServerAdvertisedQuota(count(limit), left, resetNanos) : known;
  }

  private static long count(@Nullable String text) {
    Matcher count = COUNT.matcher(text == null ? "" : text);
    return count.matches() ? Long.parseLong(count.group(1)) : -1;
  }

  /** The parameters of each item of a list such as {@code "day";r=5;t=30, "hour";r=1;t=9}. */
  private static Map<String, Map<String, String>> items(HttpHeaders headers, String name) {
    String field = String.join(",", headers.allValues(name));
    Map<String, Map<String, String>> items = new HashMap<>();
    Map<String, String> item = null;
    Matcher pieces = PIECE.matcher(field.length() > MAX_FIELD_CHARS ? "" : field);
    while (pieces.find()) {
      String piece = pieces.group();
      int equals = piece.indexOf('=');
      if (piece.equals(",")) {
        item = null;
      } else if (item == null) {
        item = new HashMap<>();
        items.put(piece, item);
      } else if (equals > 0) {
        item.put(piece.substring(0, equals).toLowerCase(Locale.ROOT), piece.substring(equals + 1));
      }
    }
    return items;
  }
}
