package dev.weir.gateway.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.engine.admission.RequestContext;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.plugin.Headers;
import dev.weir.policy.Route;
import dev.weir.time.Clock;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One route's {@code cache} under one policy: what it stores (RFC 9111), and for whom. */
public final class HttpCache {
  /** The statuses that need no explicit freshness. A 501 counts as the upstream's failure. */
  private static final Set<Integer> CACHEABLE_BY_DEFAULT =
      Set.of(200, 203, 204, 300, 301, 308, 404, 405, 410, 414);

  /** These concern one client or one request, whatever their headers say. */
  private static final Set<Integer> NEVER_STORED =
      Set.of(101, 206, 304, 401, 403, 407, 408, 412, 416, 421, 425, 429);

  private static final long KEPT_FOR_VALIDATION_NANOS = HOURS.toNanos(1);

  /** An entry that may serve a request, if it is fresh or the upstream confirms it. */
  record CandidateEntry(
      CacheEntry entry, CachedResponseHeaders head, CacheSharingScope scope, CacheKey key) {}

  /** What all routes' caches use. It outlives reloads. */
  record SharedParts(
      CacheStore store,
      RequestCollapser collapser,
      RequestHeaderClassifier classifier,
      Clock clock) {}

  final CacheStore store;
  final RequestCollapser collapser;
  final CacheCounters counters;

  private final RequestHeaderClassifier classifier;
  private final Clock clock;
  private final String route;
  private final CachePrivacyRules privacy;
  private final long defaultTtlNanos;
  private final boolean hasFallbacks;
  private final @Nullable RouteFallbackCache fallback;

  /** For each side of the route's {@code to}. */
  private final long[] spaces;

  /**
   * Only a cache with the same {@code namespace} and {@code default_ttl} finds this one's entries.
   */
  HttpCache(
      SharedParts parts,
      long namespace,
      Route route,
      CachePrivacyRules privacy,
      CacheCounters counters,
      @Nullable RouteFallbackCache fallback) {
    this.store = parts.store;
    this.collapser = parts.collapser;
    this.classifier = parts.classifier;
    this.clock = parts.clock;
    this.route = route.name();
    this.privacy = privacy;
    this.counters = counters;
    this.fallback = fallback;
    defaultTtlNanos =
        Math.min(
            NANOSECONDS.convert(requireNonNull(route.cache()).defaultTtl()),
            SECONDS.toNanos(CacheControl.FOREVER_SECONDS));
    hasFallbacks = !route.fallbacks().isEmpty();
    spaces =
        route.to().stream()
            .mapToLong(
                share ->
                    CacheKey.of(namespace + "\n" + share.upstream() + "\n" + defaultTtlNanos)
                        .first())
            .toArray();
  }

  /**
   * Whether a stored response could serve the request. Only the upstream can judge {@code
   * If-Match}.
   */
  public static boolean applies(RequestHead request) {
    return RouteFallbackCache.isPlainRead(request)
        && !request.headers().contains(HttpHeaderNames.IF_MATCH)
        && !request.headers().contains(HttpHeaderNames.IF_UNMODIFIED_SINCE);
  }

  /**
   * Marks the upstream's response to a request that the cache does not {@linkplain #applies apply}
   * to.
   */
  public void onBypassed(RequestHead request, ResponseHead response) {
    counters.served(CacheResult.BYPASS);
    boolean isRead =
        request.httpMethod().equals(HttpMethod.GET) || request.httpMethod().equals(HttpMethod.HEAD);
    response
        .headers()
        .append(CacheLookup.CACHE_STATUS, isRead ? "Weir; fwd=bypass" : "Weir; fwd=method");
  }

  /**
   * Starts on a request that has passed its access rules and its limits.
   *
   * @param beforePlugins see {@link CachePrivacyRules#identify}
   */
  public CacheLookup open(
      RequestHead request, RequestContext context, @Nullable RequestHead beforePlugins) {
    CacheClientIdentity client = privacy.identify(context, beforePlugins);
    HeaderList headers = request.headers();
    boolean personal = client.identity() != null || privacy.namesClient(headers);

    for (int i = 0; i < headers.size(); i++) {
      RequestHeaderClassifier.HeaderRole role = classifier.roleOf(headers.name(i));
      // Under default_ttl the upstream may never have thought of caches, and so sends no Vary.
      personal |=
          role == RequestHeaderClassifier.HeaderRole.CREDENTIAL
              || (role == RequestHeaderClassifier.HeaderRole.UNKNOWN && defaultTtlNanos > 0);
      if (role == RequestHeaderClassifier.HeaderRole.OVERRIDE) {
        client = client.withOverride(headers.name(i).toLowerCase(), headers.value(i));
      }
    }
    CacheKey url = CacheInvalidationKeys.of(request, context.target());
    return new CacheLookup(
        this, new CacheRequest(request, client, spaces[context.splitIndex()], url, personal));
  }

  /** The latest of the entries that are for this request. */
  @Nullable CandidateEntry find(CacheRequest request) {
    CandidateEntry latest = null;
    for (CacheSharingScope scope : store.audiences(request.url())) {
      CacheKey key = request.key(scope);
      CacheEntry entry = store.get(key);
      CachedResponseHeaders head = entry == null ? null : entry.reusable();
      if (entry != null
          && head != null
          && !(head.anonymousOnly() && request.personal())
          && (latest == null || entry.askedAt() > latest.entry.askedAt())) {
        latest = new CandidateEntry(entry, head, scope, key);
      }
    }
    return latest;
  }

  /**
   * The entry, as yet with no body, that a response makes. Null if it cannot be stored.
   *
   * @param mayShare false to keep it for its client, whatever it says
   */
  @Nullable CandidateEntry admit(
      CacheRequest request, ResponseHead response, boolean mayShare, long sentAt, long now) {
    HeaderList headers = response.headers();
    CacheControl directives = new CacheControl(headers);
    int status = response.status().code();
    long epochMillis = clock.epochMillisAt(now);
    long stated = directives.sharedLifetimeSeconds(epochMillis);
    List<String> vary = varyOf(headers);
    CacheWriteResult refusal = refusal(response, directives, stated >= 0, vary);
    Freshness freshness =
        Freshness.of(
            directives, stated >= 0 ? SECONDS.toNanos(stated) : defaultTtlNanos, sentAt, now);
    // A response that says nothing of caching is not kept just because it has a validator.
    boolean validates =
        hasValidator(headers) && (stated >= 0 || defaultTtlNanos > 0 || directives.has("no-cache"));
    long expiresAt =
        validates
            ? Math.max(now, freshness.usableUntil()) + KEPT_FOR_VALIDATION_NANOS
            : freshness.usableUntil();
    if (refusal != null || expiresAt <= now) {
      counters.stored(refusal == null ? CacheWriteResult.TOO_OLD : refusal);
      return null;
    }
    boolean forAll = directives.isPublic() || directives.grantedSeconds("s-maxage") >= 0;
    CacheSharingScope scope = privacy.scope(mayShare && (forAll || !request.personal()), vary);
    CachedResponseHeaders head =
        new CachedResponseHeaders(
            CacheEntry.headersOf(headers, epochMillis), freshness, scope.everyone() && !forAll);
    CacheEntry entry =
        new CacheEntry(status, "", CacheEntry.NO_BODY, sentAt, freshness.bornAt(), expiresAt, head);
    return new CandidateEntry(entry, head, scope, request.key(scope));
  }

  private @Nullable CacheWriteResult refusal(
      ResponseHead response, CacheControl directives, boolean statesFreshness, List<String> vary) {
    int status = response.status().code();
    // A stored error would be served in place of the route's fallbacks.
    boolean understood =
        CACHEABLE_BY_DEFAULT.contains(status)
            || (statesFreshness
                && !directives.has("must-understand")
                && !NEVER_STORED.contains(status)
                && !(status >= 500 && hasFallbacks));
    if (!understood
        || !RouteFallbackCache.isStorable(response.headers())
        || response.headers().contains("weir-fallback")) {
      return CacheWriteResult.UNSUITABLE;
    }
    if (RouteFallbackCache.setsCookie(response)) {
      return CacheWriteResult.SETS_COOKIE;
    }
    return directives.has("no-store") || directives.has("private") || vary.contains("*")
        ? CacheWriteResult.FORBIDDEN
        : null;
  }

  /** With the headers that a response plainly depends on, which upstreams often leave out. */
  private static List<String> varyOf(HeaderList response) {
    Set<String> vary = new TreeSet<>(HeaderValueParser.members(response, HttpHeaderNames.VARY));
    if (response.contains(HttpHeaderNames.CONTENT_ENCODING)) {
      vary.add("accept-encoding");
    }
    String origin = response.get(HttpHeaderNames.ACCESS_CONTROL_ALLOW_ORIGIN);
    if (origin != null && !origin.equals("*")) {
      vary.add("origin");
    }
    return List.copyOf(vary);
  }

  static boolean hasValidator(HeaderList response) {
    return response.contains(HttpHeaderNames.ETAG)
        || response.contains(HttpHeaderNames.LAST_MODIFIED);
  }

  CacheEntryLocation addressOf(CacheRequest request, CandidateEntry admitted) {
    return new CacheEntryLocation(
        request.url(), admitted.scope, admitted.key, CachePurgeTags.of(route, request.head()));
  }

  /** A 304 does not reach the route's {@code cache} fallback, whose own copy would grow old. */
  void renewFallback(
      CacheRequest request,
      ResponseHead confirmed,
      byte[] body,
      boolean mayShare,
      long sentAt,
      long now) {
    CacheResponseRecorder recorder =
        fallback == null
            ? null
            : fallback.record(request.head(), request.client(), confirmed, mayShare, sentAt, now);
    if (recorder != null) {
      recorder.onData(ByteBuffer.wrap(body));
      recorder.onEnd(Headers.create());
    }
  }
}
