package dev.weir.gateway.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.weir.share.SharedByteStore;
import dev.weir.share.SharedByteStore.Invalidation;
import dev.weir.share.SharedByteStore.StoredValue;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * What this node has yet to tell the store. Requests only leave a note here, by name, and one
 * thread sends the notes in batches, so the store's load does not follow the traffic's.
 *
 * <p>A drop is kept until the store has confirmed it. A response that does not fit in a round is
 * forgotten, since the next request for it offers it again.
 */
final class SharedCacheWriter {
  static final int MAX_VALUE_BYTES = 1 << 20;

  private static final long WRITES_EVERY_MILLIS = 20;
  private static final long ROUND_NANOS = SECONDS.toNanos(1);
  private static final long REFRESH_NANOS = SECONDS.toNanos(10);
  private static final int MAX_NOTES = 100_000;
  private static final int MAX_OFFERS = 10_000;
  private static final int ROUND_VALUES = 500;
  private static final int ROUND_BYTES = 4 << 20;
  private static final int CALL_ITEMS = 64;
  private static final int CALL_BYTES = 128 << 10;

  /**
   * An entry of the local store that the store should have.
   *
   * @param line where a look-up starts; if the response varies, a signpost there leads to its name
   */
  record PendingEntry(CacheKey key, String line, List<String> vary, String servers) {}

  private record LastWrite(int content, long askedAt) {}

  private record EntryWrite(String name, PendingEntry offer, CacheEntry entry, LastWrite sent) {}

  private final SharedByteStore store;
  private final CacheStore localStore;
  private final Clock clock;
  private final Map<String, Long> written = new ConcurrentHashMap<>();
  private final Map<String, Long> superseded = new ConcurrentHashMap<>();
  private final Map<String, PendingEntry> offers = new ConcurrentHashMap<>();
  private final Cache<String, LastWrite> sent =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_OFFERS).build();

  /**
   * When each URL last lost a value by this node's word, after which all of its responses are news.
   */
  private final Cache<String, Long> dropped =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_OFFERS).build();

  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread sender = new Thread(this::sendUntilClosed, "weir-cache");
  private volatile Duration longestAge = Duration.ZERO;

  SharedCacheWriter(SharedByteStore store, CacheStore localStore, Clock clock) {
    this.store = store;
    this.localStore = localStore;
    this.clock = clock;
    sender.setDaemon(true);
    sender.start();
  }

  void keepDropsFor(Duration longestAge) {
    this.longestAge = longestAge;
  }

  void written(String url, long at) {
    note(written, url, at);
    LockSupport.unpark(sender);
  }

  void superseded(String line, long at) {
    note(superseded, line, at);
  }

  void offer(String name, PendingEntry offer) {
    if (offers.size() < MAX_OFFERS) {
      offers.putIfAbsent(name, offer);
    }
  }

  /** The time of the latest drop of a line that the store may not know of. */
  long unsentDrop(String url, String line) {
    long whole =
        Math.max(
            written.getOrDefault(SharedByteStore.ALL, Long.MIN_VALUE),
            written.getOrDefault(url, Long.MIN_VALUE));
    return Math.max(whole, superseded.getOrDefault(line, Long.MIN_VALUE));
  }

  /** Sends one last round. */
  void close() {
    closing.countDown();
    LockSupport.unpark(sender);
    try {
      sender.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** With no room to say what has ended, everything has. */
  private void note(Map<String, Long> drops, String name, long at) {
    if (drops.size() < MAX_NOTES) {
      drops.merge(name, at, Math::max);
    } else {
      written.merge(SharedByteStore.ALL, at, Math::max);
    }
  }

  private void sendUntilClosed() {
    long lastRound = System.nanoTime();
    try {
      while (!closing.await(WRITES_EVERY_MILLIS, MILLISECONDS)) {
        if (written.isEmpty()) {
          LockSupport.parkNanos(lastRound + ROUND_NANOS - System.nanoTime());
        }
        boolean round = System.nanoTime() - lastRound >= ROUND_NANOS;
        lastRound = round ? System.nanoTime() : lastRound;
        send(round);
      }
      send(true);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void send(boolean round) {
    try {
      sendDrops(written);
      if (round) {
        sendDrops(superseded);
        sendOffers();
      }
    } catch (CompletionException storeUnavailable) {
      // The store's link reports it, and the drops are still here for the next turn.
    }
  }

  private void sendDrops(Map<String, Long> drops) {
    Iterator<Map.Entry<String, Long>> notes = drops.entrySet().iterator();
    while (notes.hasNext()) {
      List<Map.Entry<String, Long>> batch = new ArrayList<>();
      while (notes.hasNext() && batch.size() < CALL_ITEMS) {
        batch.add(notes.next());
      }
      long now = clock.nanos();
      drop(
          batch.stream()
              .map(n -> new Invalidation(n.getKey(), (now - n.getValue()) / 1000))
              .toList());
      for (Map.Entry<String, Long> note : batch) {
        dropped.asMap().merge(urlOf(note.getKey()), note.getValue(), Math::max);
        drops.remove(note.getKey(), note.getValue());
      }
    }
  }

  private long drop(List<Invalidation> drops) {
    return store.drop(drops, longestAge).toCompletableFuture().join();
  }

  private void sendOffers() {
    List<EntryWrite> batch = new ArrayList<>();
    int batchBytes = 0;
    int values = 0;
    long bytes = 0;
    for (String name : List.copyOf(offers.keySet())) {
      PendingEntry offer = Objects.requireNonNull(offers.remove(name));
      CacheEntry entry =
          values < ROUND_VALUES && bytes < ROUND_BYTES ? localStore.get(offer.key) : null;
      if (entry == null) {
        continue;
      }
      if (entry.bytes() > MAX_VALUE_BYTES) {
        // The store's older response ends, with a margin that spares this node's own.
        superseded(offer.line, entry.askedAt() - ROUND_NANOS);
        continue;
      }
      LastWrite next =
          new LastWrite(31 * Arrays.hashCode(entry.body()) + entry.status(), entry.askedAt());
      if (isNews(name, next, entry)) {
        batch.add(new EntryWrite(name, offer, entry, next));
        values++;
        bytes += entry.bytes();
        batchBytes += entry.bytes();
      }
      if (batch.size() == CALL_ITEMS || batchBytes >= CALL_BYTES) {
        ship(batch);
        batch.clear();
        batchBytes = 0;
      }
    }
    if (!batch.isEmpty()) {
      ship(batch);
    }
  }

  private boolean isNews(String name, LastWrite next, CacheEntry entry) {
    LastWrite last = sent.getIfPresent(name);
    Long droppedAt = dropped.getIfPresent(urlOf(name));
    long refresh = Math.min(REFRESH_NANOS, (entry.expiresAt() - entry.bornAt()) / 4);
    return last == null
        || last.content != next.content
        || next.askedAt - last.askedAt >= refresh
        || (droppedAt != null && droppedAt > last.askedAt);
  }

  private static String urlOf(String name) {
    return name.split("/", 2)[0];
  }

  private void ship(List<EntryWrite> batch) {
    sendDrops(written);
    // Our clock is read after the store's, so no response seems later than it was.
    long storeTime = drop(List.of());
    long offset = storeTime - clock.nanos() / 1000;
    List<StoredValue> values = new ArrayList<>();
    for (EntryWrite each : batch) {
      SerializedCacheEntry parcel =
          new SerializedCacheEntry(List.of(), each.offer.servers, each.entry);
      values.add(value(each.name, parcel, each.entry, offset));
    }
    for (EntryWrite each : batch) {
      if (!each.offer.vary.isEmpty()) {
        values.add(
            value(
                each.offer.line,
                SerializedCacheEntry.signpost(each.offer.vary),
                each.entry,
                offset));
      }
    }
    List<Boolean> kept = store.put(values, localStore.maxBytes()).toCompletableFuture().join();
    for (int i = 0; i < batch.size(); i++) {
      if (kept.get(i)) {
        sent.put(batch.get(i).name, batch.get(i).sent);
      }
    }
  }

  private static StoredValue value(
      String name, SerializedCacheEntry parcel, CacheEntry entry, long offset) {
    return new StoredValue(
        name, entry.askedAt() / 1000 + offset, entry.expiresAt() / 1000 + offset, parcel.encode());
  }
}
