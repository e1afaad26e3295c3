package dev.weir.gateway.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.weir.gateway.cache.SharedCacheStore.TimedLookup;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.WorkerEventLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * One route's part of the {@link SharedCacheStore}. It serves nothing: it brings this node's local
 * store up to date, so that one set of rules decides whom an entry serves.
 */
final class SharedRouteFallbackCache {
  /** A value up to this size comes with the first response. A larger one is fetched if needed. */
  private static final int SMALL_BYTES = 8 << 10;

  /** Times from the store are a little off, so a copy this near in age counts as the same. */
  private static final long SAME_NANOS = SECONDS.toNanos(1);

  private final SharedCacheStore fleet;
  private final CacheStore localStore;
  private final long ownScope;
  private final long fleetScope;
  private final String route;
  private final String servers;

  SharedRouteFallbackCache(
      SharedCacheStore fleet,
      CacheStore localStore,
      long ownScope,
      String route,
      CacheNamespace source) {
    this.fleet = fleet;
    this.localStore = localStore;
    this.ownScope = ownScope;
    this.route = route;
    this.fleetScope = fleet.conceal(route + '\n' + source.identity()).first();
    this.servers = source.lineage();
  }

  /** What tells the fleet of what became of a response that this node records under {@code key}. */
  Consumer<CacheWriteResult> follower(
      CacheKey url,
      CacheSharingScope audience,
      CacheKey key,
      RequestHead request,
      CacheClientIdentity client,
      long askedAt) {
    EntryGroup line = new EntryGroup(url, audience.everyone(), request, client);
    String name = line.nameFor(audience);
    SharedCacheWriter.PendingEntry offer =
        new SharedCacheWriter.PendingEntry(key, line.name, audience.vary(), servers);
    return result -> {
      if (result == CacheWriteResult.STORED) {
        fleet.writer.offer(name, offer);
      } else if (result == CacheWriteResult.TOO_LARGE) {
        fleet.writer.superseded(offer.line(), askedAt);
      }
    };
  }

  void supersede(
      CacheKey url, boolean everyone, RequestHead request, CacheClientIdentity client, long at) {
    fleet.writer.superseded(new EntryGroup(url, everyone, request, client).name, at);
  }

  /** Runs {@code then} on the loop, once the store has answered, failed or taken too long. */
  @SuppressWarnings("FutureReturnValueIgnored") // A failure is a miss, and still runs it.
  void refresh(
      RequestHead request, CacheClientIdentity client, WorkerEventLoop loop, Runnable then) {
    CacheKey url = CacheInvalidationKeys.of(request);
    CompletableFuture.allOf(
            new EntryGroup(url, false, request, client).refresh(loop),
            new EntryGroup(url, true, request, client).refresh(loop))
        .orTimeout(fleet.timeout().toNanos(), NANOSECONDS)
        .whenCompleteAsync((done, failure) -> then.run(), loop);
  }

  /** The entries that could serve one request, as its client's own or as everyone's. */
  private final class EntryGroup {
    private final CacheKey url;
    private final CacheSharingScope plain;
    private final RequestHead request;
    private final CacheClientIdentity client;
    private final String urlName;
    private final String name;

    /** The store's reply may be from before a drop that is confirmed while it is on its way. */
    private long unsentDrop;

    private long startedAt;

    EntryGroup(CacheKey url, boolean everyone, RequestHead request, CacheClientIdentity client) {
      this.url = url;
      this.plain = new CacheSharingScope(everyone, List.of());
      this.request = request;
      this.client = client;
      this.urlName = fleet.nameOf(url);
      this.name = urlName + '/' + plain.key(fleetScope, request, client).name();
    }

    String nameFor(CacheSharingScope audience) {
      return audience.vary().isEmpty()
          ? name
          : name + '/' + audience.key(fleetScope, request, client).name();
    }

    CompletableFuture<Boolean> refresh(WorkerEventLoop loop) {
      startedAt = loop.nanos();
      unsentDrop = fleet.writer.unsentDrop(urlName, name);
      return read(plain, SMALL_BYTES, loop);
    }

    private CompletableFuture<Boolean> read(
        CacheSharingScope audience, int maxBytes, WorkerEventLoop loop) {
      return fleet
          .read(nameFor(audience), maxBytes)
          .thenComposeAsync(read -> take(read, audience, loop), loop);
    }

    /** Returns whether the local store gained an entry. */
    private CompletionStage<Boolean> take(
        TimedLookup read, CacheSharingScope audience, WorkerEventLoop loop) {
      CacheKey key = audience.key(ownScope, request, client);
      for (CacheSharingScope known : localStore.audiences(url)) {
        if (known.everyone() == plain.everyone()) {
          localStore.drop(known.key(ownScope, request, client), read.droppedAt());
        }
      }
      long ended = Math.max(unsentDrop, fleet.writer.unsentDrop(urlName, name));
      CacheEntry own = localStore.get(key);
      if (read.found().ageMicros() < 0
          || read.datesFrom() <= ended
          || (own != null && own.askedAt() + SAME_NANOS > read.datesFrom())) {
        return completedFuture(false);
      }
      byte[] bytes = read.found().bytes();
      if (bytes == null) {
        return read(audience, Integer.MAX_VALUE, loop);
      }
      SerializedCacheEntry parcel = SerializedCacheEntry.decode(bytes, read.datesFrom());
      if (parcel != null && !parcel.vary().isEmpty() && audience.equals(plain)) {
        return read(new CacheSharingScope(plain.everyone(), parcel.vary()), SMALL_BYTES, loop);
      }
      CacheEntry entry = parcel == null ? null : parcel.entry();
      return completedFuture(
          parcel != null
              && entry != null
              && CacheNamespace.continues(servers, parcel.servers())
              && localStore.put(
                  new CacheEntryLocation(url, audience, key, CachePurgeTags.of(route, request)),
                  entry,
                  startedAt));
    }
  }
}
