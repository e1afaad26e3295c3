package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.request.IpAddress;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/**
 * Whom an answer may serve: the requests that give the same {@link #key} as the one that it
 * answered. This is the only guard between one caller's answer and another caller.
 *
 * @param everyone false for just the caller who asked
 * @param vary the fields that the answer's {@code Vary} names
 */
record CacheScope(boolean everyone, List<String> vary) {
  private static final AsciiString FORWARDED = AsciiString.cached("forwarded");

  /** Upstreams get an address from Weir, so no field of the request shows how that one varies. */
  static CacheScope of(boolean everyone, List<String> vary) {
    for (String name : vary) {
      if (CacheHeaderRules.ADDRESS.has(AsciiString.of(name))) {
        return new CacheScope(false, vary);
      }
    }
    return new CacheScope(everyone, vary);
  }

  /** Hashes lines of text, which is unambiguous because no part can hold a line break. */
  CacheKey key(long scope, RequestHead request, CacheClient caller) {
    HeaderList fields = request.headers();
    StringBuilder text = new StringBuilder(everyone ? 128 : 512).append(scope).append('\n');
    text.append(request.from().secure() ? "https://" : "http://");
    text.append(request.host() == null ? "" : request.host().toLowerCase(Locale.ROOT));
    text.append('\n').append(request.target()).append('\n');
    for (String name : vary) {
      text.append("vary ").append(name).append('\n');
      String supplied = caller.supplied().get(name);
      if (supplied != null) {
        text.append("set ").append(supplied).append('\n');
      }
      for (int i = fields.indexOf(name, 0); i >= 0; i = fields.indexOf(name, i + 1)) {
        text.append('=').append(fields.value(i)).append('\n');
      }
    }
    if (!everyone) {
      IpAddress address = caller.address();
      text.append("from ").append(address.high()).append(' ').append(address.low()).append('\n');
      String identity = caller.identity();
      if (identity != null) {
        text.append("as ").append(identity.length()).append(' ').append(identity).append('\n');
      }
    }
    text.append(caller.overrides());
    appendForwardedUrl(fields, text);
    for (int i : telling(request, caller)) {
      AsciiString name = fields.name(i);
      for (int c = 0; c < name.length(); c++) {
        text.append(AsciiString.toLowerCase(name.charAt(c)));
      }
      text.append(':').append(fields.value(i)).append('\n');
    }
    return CacheKey.of(text);
  }

  /**
   * The fields that must be equal, in an order of their names. Lines of one name keep their order.
   */
  private List<Integer> telling(RequestHead request, CacheClient caller) {
    HeaderList fields = request.headers();
    // Until X-Forwarded-For has named the caller, a proxy's other fields may be all that does.
    boolean named = !caller.address().equals(request.peer());
    List<Integer> telling = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      AsciiString name = fields.name(i);
      if (everyone
          ? CacheHeaderRules.URL.has(name)
          : !CacheHeaderRules.HARMLESS.has(name)
              && !(named && CacheHeaderRules.ADDRESS.has(name))) {
        telling.add(i);
      }
    }
    telling.sort(Comparator.comparingInt(i -> fields.name(i).hashCode()));
    return telling;
  }

  private static void appendForwardedUrl(HeaderList fields, StringBuilder text) {
    for (String hop : HeaderLists.members(fields, FORWARDED)) {
      for (String pair : hop.split(";", -1)) {
        if (pair.contains("host=") || pair.contains("proto=")) {
          text.append("via ").append(pair).append('\n');
        }
      }
    }
  }
}
