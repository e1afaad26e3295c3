package dev.weir.gateway.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.engine.admission.RequestContext;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.transport.WorkerLoop;
import dev.weir.policy.Fallback;
import dev.weir.time.Clock;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One route's {@code cache} fallback under one policy: what it stores, and what it may serve. */
public final class RouteCache {
  private static final Set<Integer> STORED_STATUSES = Set.of(200, 203, 204, 300, 301, 308);
  private static final List<String> STREAM_TYPES =
      List.of("text/event-stream", "multipart/x-mixed-replace", "application/grpc");

  private final CacheStore shelf;
  private final Clock clock;
  private final long scope;
  private final String route;
  private final RoutePrivacy privacy;
  private final long maxAgeNanos;
  private final boolean shared;
  private final CacheCounters tally;
  private final @Nullable SharedRouteCache fleet;

  /** Only a route cache with the same {@code scope} finds this one's entries. */
  RouteCache(
      CacheStore shelf,
      Clock clock,
      long scope,
      String route,
      RoutePrivacy privacy,
      Fallback.Cache settings,
      CacheCounters tally,
      @Nullable SharedRouteCache fleet) {
    this.shelf = shelf;
    this.clock = clock;
    this.scope = scope;
    this.route = route;
    this.privacy = privacy;
    this.maxAgeNanos = settings.maxAge().toNanos();
    this.shared = settings.shared();
    this.tally = tally;
    this.fleet = fleet;
  }

  public CacheClient identify(RequestContext request, @Nullable RequestHead beforePlugins) {
    return privacy.identify(request, beforePlugins);
  }

  /**
   * Takes note of a final answer that is no failure, and drops the entries that it supersedes.
   *
   * @param mayShare false to keep it for its client, whatever it says
   * @param sentAtNanos no later than when the request left for the upstream
   * @return null if the answer will not be stored
   */
  public @Nullable ResponseRecorder record(
      RequestHead request,
      CacheClient caller,
      ResponseHead response,
      boolean mayShare,
      long sentAtNanos,
      long now) {
    if (!isPlainRead(request) || !isNews(request, response)) {
      return null;
    }
    HeaderList fields = response.headers();
    CacheControl directives = new CacheControl(fields);
    CacheScope audience =
        privacy.scope(
            mayShare && ((shared && caller.identity() == null) || directives.isPublic()),
            HeaderLists.members(fields, HttpHeaderNames.VARY));
    long epochMillis = clock.epochMillisAt(now);
    long bornAt = sentAtNanos - SECONDS.toNanos(directives.ageSeconds());
    long lifeSeconds =
        Math.min(directives.usableSeconds(epochMillis), CacheControl.FOREVER_SECONDS);
    long expiresAt = bornAt + Math.min(maxAgeNanos, SECONDS.toNanos(lifeSeconds));
    CacheWriteResult refusal =
        expiresAt <= now
            ? CacheWriteResult.TOO_OLD
            : refusal(request, response, directives, audience);

    CacheKey url = InvalidationKeys.of(request);
    if (isGone(response.status().code())) {
      shelf.barReadsBefore(url, sentAtNanos);
    }
    for (CacheScope older : shelf.audiences(url)) {
      boolean replaced = refusal == null && older.equals(audience);
      if (!replaced
          && (!older.everyone() || speaksForEveryone(request, caller, response, audience))) {
        shelf.drop(older.key(scope, request, caller), sentAtNanos);
      }
    }
    if (fleet != null) {
      if (refusal != null) {
        fleet.supersede(url, false, request, caller, sentAtNanos);
      }
      boolean replaced = refusal == null && audience.everyone();
      if (!replaced && speaksForEveryone(request, caller, response, audience)) {
        fleet.supersede(url, true, request, caller, sentAtNanos);
      }
    }
    if (refusal != null) {
      tally.recorded(refusal);
      return null;
    }
    String kept = CacheEntry.fieldsOf(fields, epochMillis);
    CacheEntry head =
        new CacheEntry(
            response.status().code(), kept, CacheEntry.NO_BODY, sentAtNanos, bornAt, expiresAt);
    CacheKey key = audience.key(scope, request, caller);
    Consumer<CacheWriteResult> onFate = tally::recorded;
    if (fleet != null) {
      onFate = onFate.andThen(fleet.follower(url, audience, key, request, caller, sentAtNanos));
    }
    ResponseRecorder recording =
        new ResponseRecorder(
            shelf,
            new EntryAddress(url, audience, key, EntryLabel.of(route, request)),
            head,
            onFate);
    return recording.makeRoom(Math.max(0, response.contentLength())) ? recording : null;
  }

  /** Gives {@code then} the latest answer that may serve this request, or null, on the loop. */
  public void find(
      RequestHead request,
      CacheClient caller,
      WorkerLoop loop,
      Consumer<@Nullable CachedResponse> then) {
    if (fleet == null || !mayBeServed(request)) {
      then.accept(find(request, caller, loop.now()));
    } else {
      fleet.refresh(request, caller, loop, () -> then.accept(find(request, caller, loop.nanos())));
    }
  }

  @Nullable CachedResponse find(RequestHead request, CacheClient caller, long now) {
    if (!mayBeServed(request)) {
      return null;
    }
    CachedResponse latest = null;
    long latestAskedAt = Long.MIN_VALUE;
    for (CacheScope audience : shelf.audiences(InvalidationKeys.of(request))) {
      CacheEntry entry = shelf.get(audience.key(scope, request, caller));
      if (entry != null
          && entry.askedAt() > latestAskedAt
          && now < entry.expiresAt()
          && now - entry.bornAt() < maxAgeNanos) {
        CachedResponse stored = entry.serve(now);
        if (!audience.everyone()
            || EncodingCompatibility.areAccepted(stored.headers(), request.headers())) {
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

  /** Whether an answer tells what the caller would now get for a plain GET. */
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

  /** If not, one caller's bad token or new session would take an entry away from all. */
  private static boolean speaksForEveryone(
      RequestHead request, CacheClient caller, ResponseHead response, CacheScope audience) {
    int status = response.status().code();
    if (status >= 400) {
      return isGone(status);
    }
    HeaderList asked = request.headers();
    return !setsCookie(response)
        && (audience.everyone()
            || !(caller.identity() != null
                || asked.contains(HttpHeaderNames.AUTHORIZATION)
                || asked.contains(HttpHeaderNames.COOKIE)));
  }

  private static @Nullable CacheWriteResult refusal(
      RequestHead request, ResponseHead response, CacheControl directives, CacheScope audience) {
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
    return !isStream(response) && response.size() <= HeaderList.MAX_COUNT - CacheEntry.ADDED_FIELDS;
  }

  private static boolean isStream(HeaderList fields) {
    String type = fields.get(HttpHeaderNames.CONTENT_TYPE);
    for (String stream : STREAM_TYPES) {
      if (type != null && type.regionMatches(true, 0, stream, 0, stream.length())) {
        return true;
      }
    }
    return fields.contains(HttpHeaderNames.TRAILER);
  }

  static boolean setsCookie(ResponseHead response) {
    return response.headers().contains(HttpHeaderNames.SET_COOKIE)
        || response.headers().contains(HttpHeaderNames.SET_COOKIE2);
  }

  static boolean isGone(int status) {
    return status == 404 || status == 410;
  }
}
