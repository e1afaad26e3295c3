package dev.weir.gateway.answer;

import dev.weir.gateway.stream.FilteredHead;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Cors;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lets pages on other origins read a route's answers, Weir's own refusals among them. */
public final class CrossOrigin {
  private static final String PREFIX = "Access-Control-";
  private static final AsciiString ALLOW_ORIGIN = AsciiString.cached(PREFIX + "Allow-Origin");
  private static final AsciiString ALLOW_CREDENTIALS =
      AsciiString.cached(PREFIX + "Allow-Credentials");
  private static final AsciiString ALLOW_METHODS = AsciiString.cached(PREFIX + "Allow-Methods");
  private static final AsciiString ALLOW_HEADERS = AsciiString.cached(PREFIX + "Allow-Headers");
  private static final AsciiString MAX_AGE = AsciiString.cached(PREFIX + "Max-Age");
  private static final AsciiString EXPOSE = AsciiString.cached(PREFIX + "Expose-Headers");

  /** A script sees no header outside a short list unless the answer names it. */
  private static final String OWN_HEADERS =
      "Retry-After, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, RateLimit,"
          + " RateLimit-Policy, Weir-Fallback, Age";

  private final Cors cors;
  private final Set<String> origins;
  private final String methods;
  private final String headers;
  private final String exposed;

  public CrossOrigin(Cors cors) {
    this.cors = cors;
    this.origins = Set.copyOf(cors.origins());
    this.methods = String.join(", ", cors.methods());
    this.headers = String.join(", ", cors.headers());
    this.exposed = cors.expose().stream().reduce(OWN_HEADERS, (all, name) -> all + ", " + name);
  }

  /** Whether these {@code response_headers} let another origin read answers. */
  private static boolean isAllowedBy(Map<String, String> responseHeaders) {
    return responseHeaders.entrySet().stream()
        .anyMatch(line -> Names.same(ALLOW_ORIGIN, line.getKey()) && !line.getValue().isEmpty());
  }

  /** These {@code response_headers}, exposing Weir's headers to the origin that they allow. */
  public static Map<String, String> exposing(Map<String, String> responseHeaders) {
    if (!isAllowedBy(responseHeaders)
        || responseHeaders.keySet().stream().anyMatch(name -> Names.same(EXPOSE, name))) {
      return responseHeaders;
    }
    Map<String, String> all = new LinkedHashMap<>(responseHeaders);
    all.put(EXPOSE.toString(), OWN_HEADERS);
    return all;
  }

  /** Writes the route's word on this request's origin, and gives a writer that drops any other. */
  public HeadWriter apply(RequestHead request, boolean preflight, HeadWriter head) {
    String origin = request.headers().get(HttpHeaderNames.ORIGIN);
    boolean any = origins.contains("*");
    if (!any) {
      head.add(Names.VARY, "Origin");
    }
    if (any || (origin != null && origins.contains(origin))) {
      head.add(ALLOW_ORIGIN, any || origin == null ? "*" : origin);
      if (cors.credentials()) {
        head.add(ALLOW_CREDENTIALS, "true");
      }
      if (preflight) {
        allow(ALLOW_METHODS, methods, request.headers().get(PREFIX + "Request-Method"), head);
        allow(ALLOW_HEADERS, headers, request.headers().get(PREFIX + "Request-Headers"), head);
        head.add(MAX_AGE, cors.maxAge().toSeconds());
      } else {
        head.add(EXPOSE, exposed);
      }
    }
    return new FilteredHead(
        head,
        name ->
            name.regionMatches(true, 0, PREFIX, 0, PREFIX.length()) && !Names.same(name, EXPOSE));
  }

  private static void allow(
      AsciiString name, String listed, @Nullable String asked, HeadWriter head) {
    String allowed = listed.isEmpty() ? asked : listed;
    if (allowed != null) {
      head.add(name, allowed);
    }
  }
}
