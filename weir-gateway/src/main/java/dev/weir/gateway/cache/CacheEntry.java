package dev.weir.gateway.cache;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.time.Instant;
import java.util.Date;
import org.jspecify.annotations.Nullable;

/**
 * One stored response. Times are the clock's monotonic nanoseconds.
 *
 * @param serializedHeaders names and values in turn, each ended by a line break
 * @param askedAt when its request was sent, which tells the later of two responses
 * @param bornAt when its age was zero
 * @param reusable in place of {@code serializedHeaders}, for an entry of a route's {@code cache}
 */
@SuppressWarnings("ArrayRecordComponent") // The body is never changed, and entries never compared.
record CacheEntry(
    int status,
    String serializedHeaders,
    byte[] body,
    long askedAt,
    long bornAt,
    long expiresAt,
    @Nullable CachedResponseHeaders reusable) {
  /** About what the keys, the tables' nodes and the objects' headers take for each entry. */
  static final int OVERHEAD_BYTES = 640;

  /** {@code Age}, and perhaps {@code Date}. */
  static final int ADDED_HEADERS = 2;

  static final byte[] NO_BODY = {};

  static final AsciiString AGE = AsciiString.cached("Age");

  CacheEntry(
      int status,
      String serializedHeaders,
      byte[] body,
      long askedAt,
      long bornAt,
      long expiresAt) {
    this(status, serializedHeaders, body, askedAt, bornAt, expiresAt, null);
  }

  /** The headers of a response that are worth keeping, with the {@code Date} that it must have. */
  static HeaderList headersOf(HeaderList response, long epochMillis) {
    HeaderList kept = new HeaderList();
    for (int i = 0; i < response.size(); i++) {
      AsciiString name = response.name(i);
      if (!CacheHeaderRules.NOT_STORED.has(name) && !CacheHeaderRules.isRateLimit(name)) {
        kept.append(name, response.value(i));
      }
    }
    if (!response.contains(HttpHeaderNames.DATE)) {
      kept.append(
          HeaderNames.DATE, DateFormatter.format(Date.from(Instant.ofEpochMilli(epochMillis))));
    }
    return kept;
  }

  /** The same, as {@code serializedHeaders}. */
  static String serializeHeaders(HeaderList response, long epochMillis) {
    HeaderList kept = headersOf(response, epochMillis);
    StringBuilder text = new StringBuilder(256);
    for (int i = 0; i < kept.size(); i++) {
      text.append(kept.name(i)).append('\n').append(kept.value(i)).append('\n');
    }
    return text.toString();
  }

  CacheEntry withBody(byte[] whole) {
    return new CacheEntry(status, serializedHeaders, whole, askedAt, bornAt, expiresAt, reusable);
  }

  int bytes() {
    return OVERHEAD_BYTES
        + serializedHeaders.length()
        + body.length
        + (reusable == null ? 0 : reusable.headers().heapBytes());
  }

  CachedResponse serve(long now) {
    HeaderList headers = new HeaderList();
    String[] lines = serializedHeaders.split("\n", -1);
    for (int i = 0; i + 1 < lines.length; i += 2) {
      headers.add((CharSequence) lines[i], lines[i + 1]);
    }
    headers.add(AGE, NANOSECONDS.toSeconds(Math.max(0, now - bornAt)));
    return new CachedResponse(HttpResponseStatus.valueOf(status), headers, body);
  }
}
