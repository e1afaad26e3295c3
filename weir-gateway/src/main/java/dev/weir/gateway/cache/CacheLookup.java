package dev.weir.gateway.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.plugin.Headers;
import dev.weir.plugin.UpstreamRequest;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/**
 * One read's way through a route's {@code cache}, on the request's loop: the lookup, any wait for
 * another request, and what the upstream's response does to the store. {@link #close} must follow.
 */
public final class CacheLookup {
  /** The longest that a request waits for others, in all. */
  public static final long MAX_WAIT_NANOS = RequestCollapser.MAX_WAIT_NANOS;

  static final AsciiString CACHE_STATUS = AsciiString.cached("Cache-Status");

  /** Once to learn the response's scope, and once for its own variant. */
  private static final int MAX_WAITS = 2;

  /** A 304 cannot change these, since they describe the stored bytes. */
  private static final CacheHeaderRules ABOUT_STORED_BODY =
      new CacheHeaderRules("content-encoding content-range content-md5 content-digest etag");

  /** What to do with the request. */
  public enum NextStep {
    /** Send {@link #response}. */
    RESPOND,
    /** Send {@link #response}, and start any {@link #revalidation}. */
    RESPOND_STALE,
    /** Wait for {@link CollapseListener#onFetchEnded}, and then {@link #advance} again. */
    WAIT,
    FORWARD,
    /** It missed, and says {@code only-if-cached}. */
    GIVE_UP
  }

  /** Is notified of other requests, on their threads. */
  public interface CollapseListener {
    /** The request that this one waits for has been stored, or will not be. */
    void onFetchEnded(boolean mayWaitAgain);

    /** Another request has begun to wait for this one. */
    void onAwaited();
  }

  private final HttpCache cache;
  private final CacheRequest request;
  private final CacheControl directives;
  private @Nullable CollapseListener listener;
  private HttpCache.@Nullable CandidateEntry found;
  private RequestCollapser.@Nullable PendingFetch awaited;
  private RequestCollapser.@Nullable PendingFetch led;
  private @Nullable CacheResponseRecorder recorder;
  private @Nullable CachedResponse response;
  private int waits;
  private boolean validating;

  /** Whether it has missed, and the metrics are yet to learn if the upstream confirmed an entry. */
  private boolean uncounted;

  CacheLookup(HttpCache cache, CacheRequest request) {
    this.cache = cache;
    this.request = request;
    this.directives = new CacheControl(request.head().headers());
  }

  public RequestHead head() {
    return request.head();
  }

  public NextStep advance(CollapseListener events, boolean mayWait, long now) {
    stopWaiting();
    listener = events;
    while (true) {
      NextStep hit = lookUp(now);
      if (hit != null) {
        endFetch(true);
        return hit;
      }
      if (directives.has("only-if-cached")) {
        cache.counters.served(CacheResult.MISS);
        return NextStep.GIVE_UP;
      }
      RequestCollapser.FetchKey key =
          led == null && mayWait && waits < MAX_WAITS && !insistsOnUpstream()
              ? cache.collapser.keyOf(request)
              : null;
      RequestCollapser.PendingFetch other = key == null ? null : cache.collapser.find(key, now);
      if (other != null && other.join(events)) {
        awaited = other;
        waits++;
        return NextStep.WAIT;
      }
      if (key == null || (other == null && !fetchesWholeResponse())) {
        uncounted = true;
        return NextStep.FORWARD;
      }
      // Another fetch may have ended since the lookup, so even the request that leads looks again.
      led = other == null ? cache.collapser.start(key, now, events::onAwaited) : null;
    }
  }

  /** Null for a miss. */
  private @Nullable NextStep lookUp(long now) {
    HttpCache.CandidateEntry entry = cache.find(request);
    found = entry;
    Freshness.Usability use =
        entry == null ? null : entry.head().freshness().useFor(directives, now);
    if (entry == null || use == Freshness.Usability.VALIDATE) {
      return null;
    }
    Freshness freshness = entry.head().freshness();
    HeaderList headers = entry.head().headers().copy();
    headers.append(
        CacheEntry.AGE,
        Long.toString(NANOSECONDS.toSeconds(Math.max(0, now - freshness.bornAt()))));
    boolean fresh = use == Freshness.Usability.FRESH;
    respond(
        entry,
        headers,
        waits > 0
            ? "Weir; fwd=miss; collapsed"
            : "Weir; hit; ttl=" + Math.floorDiv(freshness.staleAt() - now, SECONDS.toNanos(1)));
    cache.counters.served(
        waits > 0 ? CacheResult.COLLAPSED : fresh ? CacheResult.HIT : CacheResult.STALE);
    return fresh ? NextStep.RESPOND : NextStep.RESPOND_STALE;
  }

  private void respond(HttpCache.CandidateEntry from, HeaderList headers, String cacheStatus) {
    response =
        ConditionalResponses.select(request, from.entry().status(), headers, from.entry().body());
    response.headers().append(CACHE_STATUS, cacheStatus);
  }

  private boolean insistsOnUpstream() {
    return directives.has("no-cache") || directives.grantedSeconds("max-age") == 0;
  }

  /** Whether its response is likely to be one that others can wait for. */
  private boolean fetchesWholeResponse() {
    return request.isGet()
        && !directives.has("no-store")
        && !request.head().headers().contains(HttpHeaderNames.RANGE)
        && (!request.isConditional() || canValidate());
  }

  private boolean canValidate() {
    return found != null && HttpCache.hasValidator(found.head().headers());
  }

  /** The stored response, as this request asks for it. */
  public CachedResponse response() {
    return requireNonNull(response);
  }

  /** The memory that {@link #response} holds, unless the store accounts for it. */
  public long heldBytes() {
    byte[] body = response().body();
    return cache.store.holds(requireNonNull(found).key(), body) ? 0 : body.length;
  }

  /** A request that would renew the stale response; null if none should start now. */
  public @Nullable CacheLookup revalidation(long now) {
    if (directives.has("only-if-cached") || directives.has("no-store")) {
      return null;
    }
    RequestCollapser.PendingFetch fetch =
        cache.collapser.startInBackground(
            new RequestCollapser.FetchKey(requireNonNull(found).key(), request.personal()), now);
    if (fetch == null) {
      return null;
    }
    CacheLookup renewal = new CacheLookup(cache, request.asPlainGet());
    renewal.found = found;
    renewal.led = fetch;

    return renewal;
  }

  /** Puts the stored response's validators, if there are any, in place of the client's own. */
  public void addValidators(UpstreamRequest outgoing) {
    validating = canValidate();
    if (validating) {
      copyValidator(HttpHeaderNames.ETAG, "If-None-Match", outgoing.headers());
      copyValidator(HttpHeaderNames.LAST_MODIFIED, "If-Modified-Since", outgoing.headers());
    }
  }

  private void copyValidator(AsciiString validator, String condition, Headers outgoing) {
    outgoing.remove(condition);
    String value = requireNonNull(found).head().headers().get(validator);
    if (value != null) {
      outgoing.add(condition, value);
    }
  }

  /**
   * Takes note of the final response of the route's own upstream, and adds its {@code
   * Cache-Status}.
   *
   * @param mayStore false if something that its request does not show may have shaped it
   * @param mayShare false to keep it for its client, whatever it says
   * @return true if it confirms the stored response, so that {@link #response} replaces it
   */
  public boolean onResponse(
      ResponseHead upstream, boolean mayStore, boolean mayShare, long sentAt, long now) {
    int status = upstream.status().code();
    boolean storable = mayStore && !directives.has("no-store");
    String forwarded =
        "Weir; fwd="
            + (found == null
                ? "miss"
                : now < found.head().freshness().staleAt() ? "request" : "stale");
    boolean confirms = validating && status == 304;
    count(confirms ? CacheResult.REVALIDATED : CacheResult.MISS);
    if (confirms) {
      confirm(
          requireNonNull(found),
          upstream.headers(),
          forwarded + "; fwd-status=304",
          storable,
          mayShare,
          sentAt,
          now);
      return true;
    }
    if (storable
        && request.isGet()
        && status != 206
        && status != 304
        && (status < 500 || found == null)) {
      record(upstream, mayShare, sentAt, now);
    }
    if (recorder == null) {
      endFetch(false);
    }
    upstream.headers().append(CACHE_STATUS, recorder == null ? forwarded : forwarded + "; stored");
    return false;
  }

  private void record(ResponseHead upstream, boolean mayShare, long sentAt, long now) {
    int status = upstream.status().code();
    HttpCache.CandidateEntry next = cache.admit(request, upstream, mayShare, sentAt, now);
    dropSuperseded(upstream, next, sentAt);
    if (next != null) {
      CacheResponseRecorder recording =
          new CacheResponseRecorder(
              cache.store, cache.addressOf(request, next), next.entry(), this::onRecorded);
      recorder = recording.makeRoom(Math.max(0, upstream.contentLength())) ? recording : null;
    }
    if (status < 500) {
      narrowFetch(recorder == null ? null : next, now);
    }
  }

  private void confirm(
      HttpCache.CandidateEntry old,
      HeaderList update,
      String cacheStatus,
      boolean storable,
      boolean mayShare,
      long sentAt,
      long now) {
    HeaderList merged = old.head().headers().copy().remove(HttpHeaderNames.DATE);
    for (int i = 0; i < update.size(); i++) {
      if (!ABOUT_STORED_BODY.has(update.name(i))) {
        merged.remove(update.name(i));
      }
    }
    for (int i = 0; i < update.size(); i++) {
      if (!ABOUT_STORED_BODY.has(update.name(i))) {
        merged.append(update.name(i), update.value(i));
      }
    }
    byte[] body = old.entry().body();
    if (storable) {
      ResponseHead whole =
          new ResponseHead(HttpResponseStatus.valueOf(old.entry().status()), merged, body.length);
      // A validator may be the same for all clients, so a 304 never makes one client's body public.
      boolean shareable = mayShare && old.scope().everyone();
      HttpCache.CandidateEntry next = cache.admit(request, whole, shareable, sentAt, now);
      dropSuperseded(whole, next, sentAt);
      if (next != null) {
        cache.store.put(cache.addressOf(request, next), next.entry().withBody(body), sentAt);
      }
      cache.renewFallback(request, whole, body, shareable, sentAt, now);
      narrowFetch(next, now);
    }
    endFetch(storable);
    respond(old, merged, cacheStatus);
  }

  /** A shared entry outlives a response that concerns only one client. */
  private void dropSuperseded(
      ResponseHead newer, HttpCache.@Nullable CandidateEntry next, long sentAt) {
    HttpCache.CandidateEntry old = found;
    if (old == null || (next != null && next.key().equals(old.key()))) {
      return;
    }
    int status = newer.status().code();
    boolean forEveryone =
        RouteFallbackCache.isGone(status)
            || (status < 400 && !request.personal() && !RouteFallbackCache.setsCookie(newer));
    if (forEveryone || !old.scope().everyone()) {
      cache.store.drop(old.key(), sentAt);
    }
  }

  /** Lets go, before the body comes, of the waiters that the response cannot serve. */
  private void narrowFetch(HttpCache.@Nullable CandidateEntry stored, long now) {
    if (stored == null || stored.head().freshness().usableUntil() <= now) {
      cache.collapser.learn(request, null);
      endFetch(false);
      return;
    }
    RequestCollapser.PendingFetch wide = led;
    RequestCollapser.FetchKey key = new RequestCollapser.FetchKey(stored.key(), request.personal());
    boolean narrows = wide != null && !wide.key.equals(key);
    if (narrows) {
      led = cache.collapser.start(key, now, listener == null ? () -> {} : listener::onAwaited);
    }
    cache.collapser.learn(request, stored.scope());
    if (narrows) {
      requireNonNull(wide).end(true);
    }
  }

  /** A part of the upstream's body. */
  public void onData(ByteBuf data) {
    if (recorder != null) {
      recorder.onData(data.nioBuffer());
    }
  }

  /** The upstream's body is whole. */
  public void onEnd(boolean hasTrailers) {
    if (recorder != null && !hasTrailers) {
      recorder.onEnd(Headers.create());
    }
    close(false);
  }

  private void onRecorded(CacheWriteResult result) {
    cache.counters.stored(result);
    recorder = null;
    if (result == CacheWriteResult.TOO_LARGE) {
      cache.collapser.learn(request, null);
    }
    endFetch(result == CacheWriteResult.STORED || result == CacheWriteResult.OVERTAKEN);
  }

  /** Whether other requests wait for this one's response. */
  public boolean isAwaited() {
    return led != null && led.isAwaited();
  }

  /**
   * Whether the response must be read however slow its client is: for waiters, or so that slow
   * clients never hold more than half of the room for recordings.
   */
  public boolean readsAhead() {
    return isAwaited() || (recorder != null && cache.store.isHalfOfRecordingRoomTaken());
  }

  /** Whether the store or a waiter may yet gain from this request's response. */
  public boolean isFetching() {
    return led != null || recorder != null;
  }

  /**
   * Stores nothing more, and lets go of any waiters. Calling this again does nothing.
   *
   * @param upstreamFailed whether they should all go upstream, and not wait for one of themselves
   */
  public void close(boolean upstreamFailed) {
    count(CacheResult.MISS);
    stopWaiting();
    if (recorder != null) {
      recorder.onAbort();
      recorder = null;
    }
    endFetch(!upstreamFailed);
  }

  private void count(CacheResult result) {
    if (uncounted) {
      uncounted = false;
      cache.counters.served(result);
    }
  }

  private void stopWaiting() {
    if (awaited != null) {
      awaited.leave(requireNonNull(listener));
      awaited = null;
    }
  }

  private void endFetch(boolean mayWaitAgain) {
    RequestCollapser.PendingFetch own = led;
    if (own != null) {
      led = null;
      own.end(mayWaitAgain);
    }
  }
}
