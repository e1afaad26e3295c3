package dev.weir.gateway.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.engine.admission.RequestContext;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.Fallback;
import dev.weir.time.Clock;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One route's {@code cache} fallback under one policy: what it stores, and what it may serve. */
public final class RouteFallbackCache {
  private static final Set<Integer> STORED_STATUSES = Set.of(200, 203, 204, 300, 301, 308);
  private static final List<String> STREAM_TYPES =
      List.of("text/event-stream", "multipart/x-mixed-replace", "application/grpc");

  private final CacheStore localStore;
  private final Clock clock;
  private final long scope;
  private final String route;
  private final CachePrivacyRules privacy;
  private final long maxAgeNanos;
  private final boolean shared;
  private final CacheCounters tally;
  private final @Nullable SharedRouteFallbackCache fleet;

  /** Only a route cache with the same {@code scope} finds this one's entries. */
  RouteFallbackCache(
      CacheStore localStore,
      Clock clock,
      long scope,
      String route,
      CachePrivacyRules privacy,
      Fallback.Cache settings,
      CacheCounters tally,
      @Nullable SharedRouteFallbackCache fleet) {
    this.localStore = localStore;
    this.clock = clock;
    this.scope = scope;
    this.route = route;
    this.privacy = privacy;
    this.maxAgeNanos = settings.maxAge().toNanos();
    this.shared = settings.shared();
    this.tally = tally;
    this.fleet = fleet;
  }

  public CacheClientIdentity identify(RequestContext request, @Nullable RequestHead beforePlugins) {
    return privacy.identify(request, beforePlugins);
  }

  /**
   * Takes note of a final response that is no failure, and drops the entries that it supersedes.
   *
   * @param mayShare false to keep it for its client, whatever it says
   * @param sentAtNanos no later than when the request left for the upstream
   * @return null if the response will not be stored
   */
  public @Nullable CacheResponseRecorder record(
      RequestHead request,
      CacheClientIdentity client,
      ResponseHead response,
      boolean mayShare,
      long sentAtNanos,
      long now) {
    if (!isPlainRead(request) || !isNews(request, response)) {
      return null;
    }
    HeaderList headers = response.headers();
    CacheControl directives = new CacheControl(headers);
    CacheSharingScope audience =
        privacy.scope(
            mayShare && ((shared && client.identity() == null) || directives.isPublic()),
            HeaderValueParser.members(headers, HttpHeaderNames.VARY));
    long epochMillis = clock.epochMillisAt(now);
    long bornAt = sentAtNanos - SECONDS.toNanos(directives.ageSeconds());
    long lifeSeconds =
        Math.min(directives.usableSeconds(epochMillis), CacheControl.FOREVER_SECONDS);
    long expiresAt = bornAt + Math.min(maxAgeNanos, SECONDS.toNanos(lifeSeconds));
    CacheWriteResult refusal =
        expiresAt <= now
            ? CacheWriteResult.TOO_OLD
            : refusal(request, response, directives, audience);

    CacheKey url = CacheInvalidationKeys.of(request);
    if (isGone(response.status().code())) {
      localStore.barReadsBefore(url, sentAtNanos);
    }
    for (CacheSharingScope older : localStore.audiences(url)) {
      boolean replaced = refusal == null && older.equals(audience);
      if (!replaced
          && (!older.everyone() || speaksForEveryone(request, client, response, audience))) {
        localStore.drop(older.key(scope, request, client), sentAtNanos);
      }
    }
    if (fleet != null) {
      if (refusal != null) {
        fleet.supersede(url, false, request, client, sentAtNanos);
      }
      boolean replaced = refusal == null && audience.everyone();
      if (!replaced && speaksForEveryone(request, client, response, audience)) {
        fleet.supersede(url, true, request, client, sentAtNanos);
      }
    }
    if (refusal != null) {
      tally.recorded(refusal);
      return null;
    }
    String kept = CacheEntry.serializeHeaders(headers, epochMillis);
    CacheEntry head =
        new CacheEntry(
            response.status().code(), kept, CacheEntry.NO_BODY, sentAtNanos, bornAt, expiresAt);
    CacheKey key = audience.key(scope, request, client);
    Consumer<CacheWriteResult> onWriteResult = tally::recorded;
    if (fleet != null) {
      onWriteResult =
          onWriteResult.andThen(fleet.follower(url, audience, key, request, client, sentAtNanos));
    }
    CacheResponseRecorder recording =
        new CacheResponseRecorder(
            localStore,
            new CacheEntryLocation(url, audience, key, CachePurgeTags.of(route, request)),
            head,
            onWriteResult);
    return recording.makeRoom(Math.max(0, response.contentLength())) ? recording : null;
  }

  /** Gives {@code then} the latest response that may serve this request, or null, on the loop. */
  public void find(
      RequestHead request,
      CacheClientIdentity client,
      WorkerEventLoop loop,
      Consumer<@Nullable CachedResponse> then) {
    if (fleet == null || !mayBeServed(request)) {
      then.accept(find(request, client, loop.now()));
    } else {
      fleet.refresh(request, client, loop, () -> then.accept(find(request, client, loop.nanos())));
    }
  }

  @Nullable CachedResponse find(RequestHead request, CacheClientIdentity client, long now) {
    if (!mayBeServed(request)) {
      return null;
    }
    CachedResponse latest = null;
    long latestAskedAt = Long.MIN_VALUE;
    for (CacheSharingScope audience : localStore.audiences(CacheInvalidationKeys.of(request))) {
      CacheEntry entry = localStore.get(audience.key(scope, request, client));
      if (entry != null
          && entry.askedAt() > latestAskedAt
          && now < entry.expiresAt()
          && now - entry.bornAt() < maxAgeNanos) {
        CachedResponse stored = entry.serve(now);
        if (!audience.everyone()
            || CachedEncodingCheck.areAccepted(stored.headers(), request.headers())) {
          latest = stored;
          latestAskedAt = entry.askedAt();
        }
      }
    }
    tally.lookedUp(latest != null);
    return latest;
  }

  private static boolean mayBeServed(RequestHead request) {
    CacheControl wishes = new CacheControl(request.headers());
    return isPlainRead(request) && !wishes.has("no-cache") && !wishes.has("no-store");
  }

  static boolean isPlainRead(RequestHead request) {
    HttpMethod method = request.httpMethod();
    return (method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD))
        && !request.hasBody()
        && !request.isWebSocket();
  }

  /** Whether a response tells what the client would now get for a plain GET. */
  private static boolean isNews(RequestHead request, ResponseHead response) {
    int status = response.status().code();
    if (request.httpMethod().equals(HttpMethod.HEAD)) {
      return isGone(status);
    }
    return switch (status) {
      case 206, 304, 408, 412, 416, 425, 429 -> false;
      // An upstream that is itself a Weir may be answering from its own fallbacks.
      default -> status < 500 && !response.headers().contains("weir-fallback");
    };
  }

  /** If not, one client's bad token or new session would take an entry away from all. */
  private static boolean speaksForEveryone(
      RequestHead request,
      CacheClientIdentity client,
      ResponseHead response,
      CacheSharingScope audience) {
    int status = response.status().code();
    if (status >= 400) {
      return isGone(status);
    }
    HeaderList asked = request.headers();
    return !setsCookie(response)
        && (audience.everyone()
            || !(client.identity() != null
                || asked.contains(HttpHeaderNames.AUTHORIZATION)
                || asked.contains(HttpHeaderNames.COOKIE)));
  }

  private static @Nullable CacheWriteResult refusal(
      RequestHead request,
      ResponseHead response,
      CacheControl directives,
      CacheSharingScope audience) {
    if (!STORED_STATUSES.contains(response.status().code()) || !isStorable(response.headers())) {
      return CacheWriteResult.UNSUITABLE;
    }
    if (setsCookie(response)) {
      return CacheWriteResult.SETS_COOKIE;
    }
    boolean forbidden =
        directives.forbidsStaleUse()
            || audience.vary().contains("*")
            || new CacheControl(request.headers()).has("no-store");
    return forbidden ? CacheWriteResult.FORBIDDEN : null;
  }

  static boolean isStorable(HeaderList response) {
    return !isStream(response)
        && response.size() <= HeaderList.MAX_COUNT - CacheEntry.ADDED_HEADERS;
  }

  private static boolean isStream(HeaderList headers) {
    String type = headers.get(HttpHeaderNames.CONTENT_TYPE);
    for (String stream : STREAM_TYPES) {
      if (type != null && type.regionMatches(true, 0, stream, 0, stream.length())) {
        return true;
      }
    }
    return headers.contains(HttpHeaderNames.TRAILER);
  }

  static boolean setsCookie(ResponseHead response) {
    return response.headers().contains(HttpHeaderNames.SET_COOKIE)
        || response.headers().contains(HttpHeaderNames.SET_COOKIE2);
  }

  static boolean isGone(int status) {
    return status == 404 || status == 410;
  }
}
