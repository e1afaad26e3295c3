package dev.weir.gateway.cache;

import dev.weir.policy.StorePolicy;
import dev.weir.share.SharedByteStore;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entries that a fleet keeps in its store, beside each node's own {@link CacheStore}.
 *
 * <p>A name there is {@code URL/LINE} or {@code URL/LINE/VARIANT}, each part a hash. A request has
 * two lines, its client's and everyone's, which are its keys with {@code Vary} left out. A node can
 * thus drop what would have served a request without knowing what other nodes have stored.
 */
final class SharedCacheStore {
  private static final Logger LOG = LoggerFactory.getLogger(SharedCacheStore.class);
  private static final int MAX_READS = 1024;

  /** The store's reply, which it gave at some time between the two others. */
  record TimedLookup(SharedByteStore.LookupResult found, long askedAt, long respondedAt) {
    long droppedAt() {
      return respondedAt - found.droppedAgeMicros() * 1000;
    }

    long datesFrom() {
      return askedAt - found.ageMicros() * 1000;
    }
  }

  private record LookupKey(String name, int maxBytes) {}

  final SharedCacheWriter writer;
  private final StorePolicy sharing;
  private final SharedByteStore store;
  private final Clock clock;
  private final Map<LookupKey, CompletableFuture<TimedLookup>> reads = new ConcurrentHashMap<>();

  SharedCacheStore(StorePolicy sharing, CacheStore localStore, Clock clock) {
    this.sharing = sharing;
    this.clock = clock;
    store =
        ServiceLoader.load(SharedByteStore.ByteStoreProvider.class)
            .findFirst()
            .orElseThrow(() -> new IllegalStateException("weir-redis is not on the class path"))
            .open(sharing.settings(), news -> LOG.warn("cache: {}", sharing.redactor().over(news)));
    writer = new SharedCacheWriter(store, localStore, clock);
  }

  boolean isFor(StorePolicy wanted) {
    return sharing.settings().equals(wanted.settings()) && sharing.secret().equals(wanted.secret());
  }

  Duration timeout() {
    return sharing.settings().timeout();
  }

  /** Hashes under the fleet's secret, so that a reader of the store cannot test guesses. */
  CacheKey conceal(String text) {
    return CacheKey.of(sharing.secret() + '\n' + text);
  }

  String nameOf(CacheKey url) {
    return conceal(url.name()).name();
  }

  /** Requests that ask the same thing at once share one call. */
  CompletableFuture<TimedLookup> read(String name, int maxBytes) {
    if (reads.size() >= MAX_READS) {
      return CompletableFuture.failedFuture(new IllegalStateException("too many look-ups"));
    }
    LookupKey lookupKey = new LookupKey(name, maxBytes);
    CompletableFuture<TimedLookup> read = new CompletableFuture<>();
    CompletableFuture<TimedLookup> running = reads.putIfAbsent(lookupKey, read);
    if (running != null) {
      return running;
    }
    long askedAt = clock.nanos();
    store
        .get(name, maxBytes)
        .whenComplete(
            (found, failure) -> {
              reads.remove(lookupKey);
              if (failure == null) {
                read.complete(new TimedLookup(found, askedAt, clock.nanos()));
              } else {
                read.completeExceptionally(failure);
              }
            });
    return read;
  }

  void close() {
    writer.close();
    store.close();
  }
}
