package dev.weir.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.regex.Pattern;

/**
 * A request that a filter makes with {@link FilterContext#send}. It has none of the client's
 * headers unless the filter adds them.
 *
 * @param path a path and query, percent-encoded, to follow the path of the upstream's URL
 */
@SuppressWarnings("ArrayRecordComponent")
public record Subrequest(
    UpstreamRef upstream, String method, String path, Headers headers, byte[] body) {
  private static final Pattern PATH = Pattern.compile("([/?][!-~&&[^#]]*+)?");

  /** The path must be empty, or start with {@code /} or {@code ?}. */
  public Subrequest {
    if (!SimpleHeaders.TOKEN.matcher(method).matches() || !PATH.matcher(path).matches()) {
      throw new IllegalArgumentException(
          "A subrequest needs a method, and a percent-encoded path that starts with / or ?");
    }
  }

  public static Subrequest get(UpstreamRef upstream, String path) {
    return new Subrequest(upstream, "GET", path, Headers.create(), new byte[0]);
  }

  public static Subrequest post(UpstreamRef upstream, String path, byte[] body) {
    return new Subrequest(upstream, "POST", path, Headers.create(), body);
  }

  /** Encodes a client's text so that it stays one segment of a path, or one value in a query. */
  public static String encode(String text) {
    if (text.equals(".") || text.equals("..")) {
      // Servers resolve these in a path however they are encoded.
      return text.replace(".", "%252E");
    }
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** A copy with one more header. */
  public Subrequest withHeader(String name, String value) {
    return new Subrequest(upstream, method, path, SimpleHeaders.copyOf(headers, name, value), body);
  }

  /** The path and query that the server is sent. */
  public String target() {
    String base = upstream.path();
    String joined =
        base.endsWith("/") && path.startsWith("/") ? base + path.substring(1) : base + path;
    return joined.startsWith("/") ? joined : "/" + joined;
  }
}
