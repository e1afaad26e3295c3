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
 * Whom a response may serve: the requests that give the same {@link #key} as the one that it
 * answered. This is the only guard between one client's response and another client.
 *
 * @param everyone false for just the client who asked
 * @param vary the headers that the response's {@code Vary} names
 */
record CacheSharingScope(boolean everyone, List<String> vary) {
  private static final AsciiString FORWARDED = AsciiString.cached("forwarded");

  /** Upstreams get an address from Weir, so no header of the request shows how that one varies. */
  static CacheSharingScope of(boolean everyone, List<String> vary) {
    for (String name : vary) {
      if (CacheHeaderRules.ADDRESS.has(AsciiString.of(name))) {
        return new CacheSharingScope(false, vary);
      }
    }
    return new CacheSharingScope(everyone, vary);
  }

  /** Hashes lines of text, which is unambiguous because no part can hold a line break. */
  CacheKey key(long scope, RequestHead request, CacheClientIdentity client) {
    HeaderList headers = request.headers();
    StringBuilder text = new StringBuilder(everyone ? 128 : 512).append(scope).append('\n');
    text.append(request.from().secure() ? "https://" : "http://");
    text.append(request.host() == null ? "" : request.host().toLowerCase(Locale.ROOT));
    text.append('\n').append(request.target()).append('\n');
    for (String name : vary) {
      text.append("vary ").append(name).append('\n');
      String supplied = client.supplied().get(name);
      if (supplied != null) {
        text.append("set ").append(supplied).append('\n');
      }
      for (int i = headers.indexOf(name, 0); i >= 0; i = headers.indexOf(name, i + 1)) {
        text.append('=').append(headers.value(i)).append('\n');
      }
    }
    if (!everyone) {
      IpAddress address = client.address();
      text.append("from ").append(address.high()).append(' ').append(address.low()).append('\n');
      String identity = client.identity();
      if (identity != null) {
        text.append("as ").append(identity.length()).append(' ').append(identity).append('\n');
      }
    }
    text.append(client.overrides());
    appendForwardedUrl(headers, text);
    for (int i : distinguishing(request, client)) {
      AsciiString name = headers.name(i);
      for (int c = 0; c < name.length(); c++) {
        text.append(AsciiString.toLowerCase(name.charAt(c)));
      }
      text.append(':').append(headers.value(i)).append('\n');
    }
    return CacheKey.of(text);
  }

  /**
   * The headers that must be equal, in an order of their names. Lines of one name keep their order.
   */
  private List<Integer> distinguishing(RequestHead request, CacheClientIdentity client) {
    HeaderList headers = request.headers();
    // Until X-Forwarded-For has named the client, a proxy's other headers may be all that does.
    boolean named = !client.address().equals(request.peer());
    List<Integer> distinguishing = new ArrayList<>();
    for (int i = 0; i < headers.size(); i++) {
      AsciiString name = headers.name(i);
      if (everyone
          ? CacheHeaderRules.URL.has(name)
          : !CacheHeaderRules.HARMLESS.has(name)
              && !(named && CacheHeaderRules.ADDRESS.has(name))) {
        distinguishing.add(i);
      }
    }
    distinguishing.sort(Comparator.comparingInt(i -> headers.name(i).hashCode()));
    return distinguishing;
  }

  private static void appendForwardedUrl(HeaderList headers, StringBuilder text) {
    for (String hop : HeaderValueParser.members(headers, FORWARDED)) {
      for (String pair : hop.split(";", -1)) {
        if (pair.contains("host=") || pair.contains("proto=")) {
          text.append("via ").append(pair).append('\n');
        }
      }
    }
  }
}
