package dev.weir.gateway.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.gateway.cache.SharedCacheStore.Read;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.WorkerLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * One route's part of the {@link SharedCacheStore}. It serves nothing: it brings this node's shelf
 * up to date, so that one set of rules decides whom an entry serves.
 */
final class SharedRouteCache {
  /** A value up to this size comes with the first answer. A larger one is fetched if needed. */
  private static final int SMALL_BYTES = 8 << 10;

  /** Times from the store are a little off, so a copy this near in age counts as the same. */
  private static final long SAME_NANOS = SECONDS.toNanos(1);

  private final SharedCacheStore fleet;
  private final CacheStore shelf;
  private final long ownScope;
  private final long fleetScope;
  private final String route;
  private final String servers;

  SharedRouteCache(
      SharedCacheStore fleet,
      CacheStore shelf,
      long ownScope,
      String route,
      CacheNamespace source) {
    this.fleet = fleet;
    this.shelf = shelf;
    this.ownScope = ownScope;
    this.route = route;
    this.fleetScope = fleet.conceal(route + '\n' + source.identity()).first();
    this.servers = source.lineage();
  }

  /** What tells the fleet of the fate of an answer that this node records under {@code key}. */
  Consumer<CacheWriteResult> follower(
      CacheKey url,
      CacheScope audience,
      CacheKey key,
      RequestHead request,
      CacheClient caller,
      long askedAt) {
    Line line = new Line(url, audience.everyone(), request, caller);
    String name = line.nameFor(audience);
    SharedCacheWriter.Offer offer =
        new SharedCacheWriter.Offer(key, line.name, audience.vary(), servers);
    return fate -> {
      if (fate == CacheWriteResult.STORED) {
        fleet.outbox.offer(name, offer);
      } else if (fate == CacheWriteResult.TOO_LARGE) {
        fleet.outbox.superseded(offer.line(), askedAt);
      }
    };
  }

  void supersede(CacheKey url, boolean everyone, RequestHead request, CacheClient caller, long at) {
    fleet.outbox.superseded(new Line(url, everyone, request, caller).name, at);
  }

  /** Runs {@code then} on the loop, once the store has answered, failed or taken too long. */
  @SuppressWarnings("FutureReturnValueIgnored") // A failure is a miss, and still runs it.
  void refresh(RequestHead request, CacheClient caller, WorkerLoop loop, Runnable then) {
    CacheKey url = InvalidationKeys.of(request);
    CompletableFuture.allOf(
            new Line(url, false, request, caller).refresh(loop),
            new Line(url, true, request, caller).refresh(loop))
        .orTimeout(fleet.timeout().toNanos(), NANOSECONDS)
        .whenCompleteAsync((done, failure) -> then.run(), loop);
  }

  /** The entries that could serve one request, as its caller's own or as everyone's. */
  private final class Line {
    private final CacheKey url;
    private final CacheScope plain;
    private final RequestHead request;
    private final CacheClient caller;
    private final String urlName;
    private final String name;

    /** The store's answer may be from before a drop that is confirmed while it is on its way. */
    private long unsentDrop;

    private long startedAt;

    Line(CacheKey url, boolean everyone, RequestHead request, CacheClient caller) {
      this.url = url;
      this.plain = new CacheScope(everyone, List.of());
      this.request = request;
      this.caller = caller;
      this.urlName = fleet.nameOf(url);
      this.name = urlName + '/' + plain.key(fleetScope, request, caller).name();
    }

    String nameFor(CacheScope audience) {
      return audience.vary().isEmpty()
          ? name
          : name + '/' + audience.key(fleetScope, request, caller).name();
    }

    CompletableFuture<Boolean> refresh(WorkerLoop loop) {
      startedAt = loop.nanos();
      unsentDrop = fleet.outbox.unsentDrop(urlName, name);
      return read(plain, SMALL_BYTES, loop);
    }

    private CompletableFuture<Boolean> read(CacheScope audience, int maxBytes, WorkerLoop loop) {
      return fleet
          .read(nameFor(audience), maxBytes)
          .thenComposeAsync(read -> take(read, audience, loop), loop);
    }

    /** Answers whether the shelf gained an entry. */
    private CompletionStage<Boolean> take(Read read, CacheScope audience, WorkerLoop loop) {
      CacheKey key = audience.key(ownScope, request, caller);
      for (CacheScope known : shelf.audiences(url)) {
        if (known.everyone() == plain.everyone()) {
          shelf.drop(known.key(ownScope, request, caller), read.droppedAt());
        }
      }
      long ended = Math.max(unsentDrop, fleet.outbox.unsentDrop(urlName, name));
      CacheEntry own = shelf.get(key);
      if (read.found().ageMicros() < 0
          || read.datesFrom() <= ended
          || (own != null && own.askedAt() + SAME_NANOS > read.datesFrom())) {
        return completedFuture(false);
      }
      byte[] bytes = read.found().bytes();
      if (bytes == null) {
        return read(audience, Integer.MAX_VALUE, loop);
      }
      SerializedEntry parcel = SerializedEntry.decode(bytes, read.datesFrom());
      if (parcel != null && !parcel.vary().isEmpty() && audience.equals(plain)) {
        return read(new CacheScope(plain.everyone(), parcel.vary()), SMALL_BYTES, loop);
      }
      CacheEntry entry = parcel == null ? null : parcel.entry();
      return completedFuture(
          parcel != null
              && entry != null
              && CacheNamespace.continues(servers, parcel.servers())
              && shelf.put(
                  new EntryAddress(url, audience, key, EntryLabel.of(route, request)),
                  entry,
                  startedAt));
    }
  }
}
