package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Answers a request's conditions and range from a whole response (RFC 9110, sections 13 and 14).
 */
final class ConditionalResponses {
  private static final AsciiString CONTENT_RANGE = AsciiString.cached("Content-Range");
  private static final Pattern ONE_RANGE = Pattern.compile("(?i)bytes=(\\d{0,18})-(\\d{0,18})");
  private static final List<AsciiString> ABOUT_BODY =
      List.of(
          HttpHeaderNames.CONTENT_TYPE,
          HttpHeaderNames.CONTENT_ENCODING,
          HttpHeaderNames.CONTENT_LANGUAGE);

  private ConditionalResponses() {}

  /** Takes over {@code headers}. */
  static CachedResponse select(CacheRequest request, int status, HeaderList headers, byte[] body) {
    HeaderList asked = request.head().headers();
    if (status < 300 && request.isConditional() && isNotModified(asked, headers)) {
      ABOUT_BODY.forEach(headers::remove);
      return new CachedResponse(HttpResponseStatus.NOT_MODIFIED, headers, CacheEntry.NO_BODY);
    }
    String range = status == 200 && request.isGet() ? asked.get(HttpHeaderNames.RANGE) : null;
    CachedResponse part =
        range != null && isSameVersion(asked, headers) ? part(range, headers, body) : null;
    return part != null
        ? part
        : new CachedResponse(HttpResponseStatus.valueOf(status), headers, body);
  }

  private static boolean isNotModified(HeaderList asked, HeaderList stored) {
    List<String> tags = asked.getAll(HttpHeaderNames.IF_NONE_MATCH);
    if (!tags.isEmpty()) {
      String etag = stored.get(HttpHeaderNames.ETAG);
      for (String tag : String.join(",", tags).split(",", -1)) {
        if (tag.trim().equals("*") || (etag != null && opaque(tag.trim()).equals(opaque(etag)))) {
          return true;
        }
      }
      return false;
    }
    long since =
        HeaderValueParser.epochMillis(asked, HttpHeaderNames.IF_MODIFIED_SINCE, Long.MIN_VALUE);
    long sent = HeaderValueParser.epochMillis(stored, HttpHeaderNames.DATE, Long.MAX_VALUE);
    return HeaderValueParser.epochMillis(stored, HttpHeaderNames.LAST_MODIFIED, sent) <= since;
  }

  private static String opaque(String etag) {
    return etag.startsWith("W/") ? etag.substring(2) : etag;
  }

  private static boolean isSameVersion(HeaderList asked, HeaderList stored) {
    String version = asked.get(HttpHeaderNames.IF_RANGE);
    return version == null
        || (!version.startsWith("W/")
            && (version.equals(stored.get(HttpHeaderNames.ETAG))
                || version.equals(stored.get(HttpHeaderNames.LAST_MODIFIED))));
  }

  /** Null for anything but one valid range, since a server may ignore any. */
  private static @Nullable CachedResponse part(String range, HeaderList headers, byte[] body) {
    Matcher ends = ONE_RANGE.matcher(range);
    if (!ends.matches() || (ends.group(1).isEmpty() && ends.group(2).isEmpty())) {
      return null;
    }
    long last = body.length - 1L;
    long first;
    if (ends.group(1).isEmpty()) {
      first = Math.max(0, body.length - Long.parseLong(ends.group(2)));
    } else {
      first = Long.parseLong(ends.group(1));
      last = ends.group(2).isEmpty() ? last : Math.min(last, Long.parseLong(ends.group(2)));
    }
    if (first >= body.length) {
      HeaderList refusal = new HeaderList().add(CONTENT_RANGE, "bytes */" + body.length);
      return new CachedResponse(
          HttpResponseStatus.REQUESTED_RANGE_NOT_SATISFIABLE, refusal, CacheEntry.NO_BODY);
    }
    if (first > last) {
      return null;
    }
    headers
        .remove(CONTENT_RANGE)
        .append(CONTENT_RANGE, "bytes " + first + "-" + last + "/" + body.length);
    return new CachedResponse(
        HttpResponseStatus.PARTIAL_CONTENT, headers, body, (int) first, (int) last + 1);
  }
}
