package dev.weir.gateway.fallback.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.policy.Fallback;
import dev.weir.request.Address;
import dev.weir.time.Clock;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One route's view of the cache under one policy: what it stores, and what it may serve. */
public final class RouteCache {
  private static final Set<Integer> STORED_STATUSES = Set.of(200, 203, 204, 300, 301, 308);
  private static final List<String> STREAM_TYPES =
      List.of("text/event-stream", "multipart/x-mixed-replace", "application/grpc");

  private final Shelf shelf;
  private final Clock clock;
  private final long scope;
  private final long maxAgeNanos;
  private final boolean shared;
  private final Tally tally;
  private final @Nullable FleetRoute fleet;

  /** Only a route cache with the same {@code scope} finds this one's entries. */
  RouteCache(
      Shelf shelf,
      Clock clock,
      long scope,
      Fallback.Cache settings,
      Tally tally,
      @Nullable FleetRoute fleet) {
    this.shelf = shelf;
    this.clock = clock;
    this.scope = scope;
    this.maxAgeNanos = settings.maxAge().toNanos();
    this.shared = settings.shared();
    this.tally = tally;
    this.fleet = fleet;
  }

  /**
   * Takes note of a final answer that is no failure, and drops the entries that it supersedes.
   *
   * @param sentAtNanos no later than when the request left for the upstream
   * @return null if the answer will not be stored
   */
  public @Nullable Recording record(
      RequestHead request, Address caller, ResponseHead response, long sentAtNanos, long now) {
    if (!isPlainRead(request) || !isNews(request, response)) {
      return null;
    }
    Fields fields = response.headers();
    Directives directives = new Directives(fields);
    Audience audience =
        Audience.of(shared || directives.isPublic(), Lists.members(fields, HttpHeaderNames.VARY));
    long epochMillis = clock.epochMillisAt(now);
    long bornAt = sentAtNanos - SECONDS.toNanos(directives.ageSeconds());
    long lifeSeconds = Math.min(directives.usableSeconds(epochMillis), Directives.FOREVER_SECONDS);
    long expiresAt = bornAt + Math.min(maxAgeNanos, SECONDS.toNanos(lifeSeconds));
    Fate refusal =
        expiresAt <= now ? Fate.TOO_OLD : refusal(request, response, directives, audience);

    Key url = Urls.of(request);
    if (isGone(response.status().code())) {
      shelf.barReadsBefore(url, sentAtNanos);
    }
    for (Audience older : shelf.audiences(url)) {
      boolean replaced = refusal == null && older.equals(audience);
      if (!replaced && (!older.everyone() || speaksForEveryone(request, response, audience))) {
        shelf.drop(older.key(scope, request, caller), sentAtNanos);
      }
    }
    if (fleet != null) {
      if (refusal != null) {
        fleet.supersede(url, false, request, caller, sentAtNanos);
      }
      boolean replaced = refusal == null && audience.everyone();
      if (!replaced && speaksForEveryone(request, response, audience)) {
        fleet.supersede(url, true, request, caller, sentAtNanos);
      }
    }
    if (refusal != null) {
      tally.accept(refusal);
      return null;
    }
    String kept = Entry.fieldsOf(fields, epochMillis);
    Entry head =
        new Entry(response.status().code(), kept, Entry.NO_BODY, sentAtNanos, bornAt, expiresAt);
    Key key = audience.key(scope, request, caller);
    Consumer<Fate> onFate =
        fleet == null
            ? tally
            : tally.andThen(fleet.follower(url, audience, key, request, caller, sentAtNanos));
    Recording recording = new Recording(shelf, url, audience, key, head, onFate);
    return recording.makeRoom(Math.max(0, response.contentLength())) ? recording : null;
  }

  /** Gives {@code then} the latest answer that may serve this request, or null, on the loop. */
  public void find(
      RequestHead request, Address caller, Loop loop, Consumer<@Nullable Stored> then) {
    if (fleet == null || !mayBeServed(request)) {
      then.accept(find(request, caller, loop.now()));
    } else {
      fleet.refresh(request, caller, loop, () -> then.accept(find(request, caller, loop.nanos())));
    }
  }

  @Nullable Stored find(RequestHead request, Address caller, long now) {
    if (!mayBeServed(request)) {
      return null;
    }
    Stored latest = null;
    long latestAskedAt = Long.MIN_VALUE;
    for (Audience audience : shelf.audiences(Urls.of(request))) {
      Entry entry = shelf.get(audience.key(scope, request, caller));
      if (entry != null
          && entry.askedAt() > latestAskedAt
          && now < entry.expiresAt()
          && now - entry.bornAt() < maxAgeNanos) {
        Stored stored = entry.serve(now);
        if (!audience.everyone() || Codings.areAccepted(stored.headers(), request.headers())) {
          latest = stored;
          latestAskedAt = entry.askedAt();
        }
      }
    }
    tally.lookedUp(latest != null);
    return latest;
  }

  private static boolean mayBeServed(RequestHead request) {
    Directives wishes = new Directives(request.headers());
    return isPlainRead(request) && !wishes.has("no-cache") && !wishes.has("no-store");
  }

  private static boolean isPlainRead(RequestHead request) {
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
      RequestHead request, ResponseHead response, Audience audience) {
    int status = response.status().code();
    if (status >= 400) {
      return isGone(status);
    }
    Fields asked = request.headers();
    return !setsCookie(response)
        && (audience.everyone()
            || !(asked.contains(HttpHeaderNames.AUTHORIZATION)
                || asked.contains(HttpHeaderNames.COOKIE)));
  }

  private static @Nullable Fate refusal(
      RequestHead request, ResponseHead response, Directives directives, Audience audience) {
    if (!STORED_STATUSES.contains(response.status().code())
        || isStream(response.headers())
        || response.headers().size() > Fields.MAX_COUNT - Entry.ADDED_FIELDS) {
      return Fate.UNSUITABLE;
    }
    if (setsCookie(response)) {
      return Fate.SETS_COOKIE;
    }
    boolean forbidden =
        directives.forbidsStaleUse()
            || audience.vary().contains("*")
            || new Directives(request.headers()).has("no-store");
    return forbidden ? Fate.FORBIDDEN : null;
  }

  private static boolean isStream(Fields fields) {
    String type = fields.get(HttpHeaderNames.CONTENT_TYPE);
    for (String stream : STREAM_TYPES) {
      if (type != null && type.regionMatches(true, 0, stream, 0, stream.length())) {
        return true;
      }
    }
    return fields.contains(HttpHeaderNames.TRAILER);
  }

  private static boolean setsCookie(ResponseHead response) {
    return response.headers().contains(HttpHeaderNames.SET_COOKIE)
        || response.headers().contains(HttpHeaderNames.SET_COOKIE2);
  }

  private static boolean isGone(int status) {
    return status == 404 || status == 410;
  }
}
