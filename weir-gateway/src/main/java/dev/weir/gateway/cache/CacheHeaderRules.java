package dev.weir.gateway.cache;

import io.netty.util.AsciiString;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The kinds of header that the cache treats apart. docs/reference/http.md lists them for users. */
final class CacheHeaderRules {
  private static final String PER_HOP =
      """
      connection keep-alive proxy-connection te transfer-encoding upgrade http2-settings
      content-length
      """;

  private static final String PER_REQUEST =
      """
      x-request-id request-id x-correlation-id correlation-id traceparent tracestate b3
      x-b3-traceid x-b3-spanid x-b3-parentspanid x-b3-sampled x-b3-flags uber-trace-id sentry-trace
      x-amzn-trace-id x-amz-cf-id x-cloud-trace-context x-azure-ref cf-ray x-datadog-trace-id
      x-datadog-parent-id x-datadog-sampling-priority x-datadog-tags x-request-start
      """;

  static final List<String> REQUEST_IDS = List.of(PER_REQUEST.split("\\s+"));

  /** Say nothing of who asks or of what they may see. */
  static final CacheHeaderRules HARMLESS =
      new CacheHeaderRules(
          PER_HOP
              + PER_REQUEST
              + """
              host via x-forwarded-for x-forwarded-server x-envoy-attempt-count
              x-envoy-expected-rq-timeout-ms cache-control pragma priority if-none-match
              if-modified-since if-range range
              """);

  /** A proxy's word on the client's address. */
  static final CacheHeaderRules ADDRESS =
      new CacheHeaderRules("x-forwarded-for x-real-ip forwarded");

  /** A proxy's word on the URL that the client asked for. */
  static final CacheHeaderRules URL =
      new CacheHeaderRules(
          "x-forwarded-host x-forwarded-proto x-forwarded-port x-forwarded-prefix");

  /** Belong to the exchange that first brought a response, and are not stored with it. */
  static final CacheHeaderRules NOT_STORED =
      new CacheHeaderRules(
          PER_HOP
              + PER_REQUEST
              + """
              age cache-status retry-after server-timing traceresponse clear-site-data authentication-info
              proxy-authenticate proxy-authentication-info proxy-authorization
              """);

  private static final AsciiString[] RATE_LIMIT_PREFIXES = {
    AsciiString.of("ratelimit"), AsciiString.of("x-ratelimit"), AsciiString.of("x-rate-limit")
  };

  private final Set<CaseInsensitiveName> names = new HashSet<>();

  CacheHeaderRules(String list) {
    Arrays.stream(list.split("\\s+"))
        .forEach(name -> names.add(new CaseInsensitiveName(AsciiString.of(name))));
  }

  boolean has(AsciiString name) {
    return names.contains(new CaseInsensitiveName(name));
  }

  static boolean isRateLimit(AsciiString name) {
    for (AsciiString prefix : RATE_LIMIT_PREFIXES) {
      if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
        return true;
      }
    }
    return false;
  }

  /** Compares in any letter case, as the hash of an {@link AsciiString} already does. */
  private record CaseInsensitiveName(AsciiString text) {
    @Override
    public boolean equals(Object other) {
      return other instanceof CaseInsensitiveName name && text.contentEqualsIgnoreCase(name.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }
}
