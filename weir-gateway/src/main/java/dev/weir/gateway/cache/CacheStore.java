package dev.weir.gateway.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The entries of all routes, within one bound in bytes.
 *
 * <p>Caffeine holds the entries and chooses what to evict. An entry counts only while the {@link
 * UrlVariants} that it was stored under is still its URL's, so a write drops any number of them by
 * removing that one object; their memory goes as they are replaced, evicted or expire.
 *
 * <p>A write also stamps its time into a fixed table, by the hash of its URL, and a response that
 * was asked for before the stamp is not stored. Stamps alone would be simpler, but writes to other
 * URLs would then wear the whole cache away; here a collision costs only a read that is in flight.
 *
 * <p>Locks are taken in one order: an entry's, then its URL's.
 */
final class CacheStore {
  static final int MAX_VARIANTS = 100_000;
  private static final int MAX_AUDIENCES = 4;
  private static final int MAX_ENTRY_BYTES = 1 << 30;
  private static final int STAMPS = 1 << 15;

  private final Clock clock;
  private final Cache<CacheKey, StoredEntry> entries;
  private final ConcurrentHashMap<CacheKey, UrlVariants> urls = new ConcurrentHashMap<>();
  private final AtomicLongArray storableFrom = new AtomicLongArray(STAMPS);
  private final AtomicLong recordingBytes = new AtomicLong();
  private volatile long maxBytes;
  private volatile long purgedAt = Long.MIN_VALUE;

  /** Holds nothing until {@link #resize}. */
  CacheStore(Clock clock) {
    this.clock = clock;
    // Upkeep is a few steps for each change, which is less than waking another thread for it.
    entries =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .ticker(clock::nanos)
            .maximumWeight(0)
            .weigher((CacheKey key, StoredEntry held) -> held.entry.bytes() + held.label.bytes())
            .expireAfter(
                Expiry.writing(
                    (CacheKey key, StoredEntry held) ->
                        Duration.ofNanos(held.entry.expiresAt() - clock.nanos())))
            .evictionListener(this::onEvicted)
            .build();
  }

  /** A quarter of the bytes is for responses that are still arriving. */
  void resize(long bytes) {
    maxBytes = bytes;
    entries.policy().eviction().orElseThrow().setMaximum(bytes - bytes / 4);
  }

  long maxBytes() {
    return maxBytes;
  }

  long maxEntryBytes() {
    return Math.min(maxBytes / 16, MAX_ENTRY_BYTES);
  }

  /** Takes room for a recording, if there is any. */
  boolean reserve(long bytes) {
    if (recordingBytes.addAndGet(bytes) <= maxBytes / 4) {
      return true;
    }
    release(bytes);
    return false;
  }

  boolean isHalfOfRecordingRoomTaken() {
    return recordingBytes.get() > maxBytes / 8;
  }

  /** Whether this very body still counts in {@link #bytes}. */
  boolean holds(CacheKey key, byte[] body) {
    StoredEntry held = entries.policy().getIfPresentQuietly(key);
    return held != null && held.entry.body() == body;
  }

  void release(long bytes) {
    recordingBytes.addAndGet(-bytes);
  }

  long bytes() {
    entries.cleanUp();
    return recordingBytes.get()
        + entries.policy().eviction().orElseThrow().weightedSize().orElseThrow();
  }

  /** The audiences that a URL's entries were lately stored for. */
  List<CacheSharingScope> audiences(CacheKey url) {
    UrlVariants variants = urls.get(url);
    return variants == null ? List.of() : variants.audiences;
  }

  @Nullable CacheEntry get(CacheKey key) {
    StoredEntry held = entries.getIfPresent(key);
    return held != null && counts(held) ? held.entry : null;
  }

  /**
   * Returns false if a write to the URL, or a response that was asked for later, came first.
   *
   * @param goodAt when the entry was known to be good, which only a later write changes
   */
  boolean put(CacheEntryLocation at, CacheEntry entry, long goodAt) {
    StoredEntry held =
        entries.asMap().compute(at.key(), (key, old) -> later(old, at, entry, goodAt));
    if (held == null || held.entry.askedAt() != entry.askedAt()) {
      return false;
    }
    CacheKey surplus = held.variants.surplus();
    if (surplus != null) {
      drop(surplus, Long.MAX_VALUE);
    }
    return true;
  }

  private @Nullable StoredEntry later(
      @Nullable StoredEntry old, CacheEntryLocation at, CacheEntry entry, long goodAt) {
    CacheKey url = at.url();
    if (old != null && old.entry.askedAt() > entry.askedAt()) {
      return old;
    }
    UrlVariants variants =
        urls.compute(
            url,
            (u, present) ->
                isOvertaken(url, goodAt)
                    ? present
                    : (present == null ? new UrlVariants(url) : present)
                        .with(at.scope(), at.key()));
    // A stamp only grows, so if it allows the entry now, it did so under the URL's lock too.
    return variants == null || isOvertaken(url, goodAt)
        ? old
        : new StoredEntry(variants, entry, at.label());
  }

  /** Drops an entry, unless it was asked for after the response that supersedes it. */
  void drop(CacheKey key, long askedAt) {
    entries
        .asMap()
        .computeIfPresent(
            key,
            (k, held) -> {
              if (held.entry.askedAt() > askedAt) {
                return held;
              }
              unlist(key, held);
              return null;
            });
  }

  /** Drops every entry of a URL, and bars the responses to reads of it that are in flight. */
  void dropAll(CacheKey url) {
    barReadsBefore(url, clock.nanos() + 1);
    urls.remove(url);
  }

  /**
   * Drops the selected entries, and bars the responses to all reads that are in flight.
   *
   * @param onPurged gets the URL of each entry that could still have been served
   */
  void purge(Predicate<CachePurgeTags> selected, BiConsumer<CacheKey, CachePurgeTags> onPurged) {
    long now = clock.nanos();
    purgedAt = now;
    entries
        .asMap()
        .forEach(
            (key, held) -> {
              if (selected.test(held.label)) {
                if (counts(held)) {
                  onPurged.accept(held.variants.url, held.label);
                }
                drop(key, now);
              }
            });
  }

  void barReadsBefore(CacheKey url, long askedAt) {
    storableFrom.accumulateAndGet(stamp(url), askedAt, Math::max);
  }

  private boolean isOvertaken(CacheKey url, long goodAt) {
    return goodAt <= purgedAt || goodAt < storableFrom.get(stamp(url));
  }

  private static int stamp(CacheKey url) {
    return (int) url.first() & (STAMPS - 1);
  }

  private boolean counts(StoredEntry held) {
    return held.variants.equals(urls.get(held.variants.url));
  }

  private void onEvicted(@Nullable CacheKey key, @Nullable StoredEntry held, RemovalCause cause) {
    if (key != null && held != null) {
      unlist(key, held);
    }
  }

  private void unlist(CacheKey key, StoredEntry held) {
    UrlVariants variants = held.variants;
    urls.compute(
        variants.url,
        (url, present) ->
            variants.isEmptyWithout(key) && variants.equals(present) ? null : present);
  }

  private record StoredEntry(UrlVariants variants, CacheEntry entry, CachePurgeTags label) {}

  /** The keys of one URL's entries since its last write, the least lately stored first. */
  private static final class UrlVariants {
    private final CacheKey url;
    private final Set<CacheKey> keys = new LinkedHashSet<>(2);
    private volatile List<CacheSharingScope> audiences = List.of();

    UrlVariants(CacheKey url) {
      this.url = url;
    }

    synchronized UrlVariants with(CacheSharingScope audience, CacheKey key) {
      keys.remove(key);
      keys.add(key);
      if (!audiences.contains(audience)) {
        List<CacheSharingScope> latest = new ArrayList<>(audiences);
        latest.add(0, audience);
        audiences = List.copyOf(latest.subList(0, Math.min(latest.size(), MAX_AUDIENCES)));
      }
      return this;
    }

    synchronized boolean isEmptyWithout(CacheKey key) {
      keys.remove(key);
      return keys.isEmpty();
    }

    /** Gives up the oldest key, if there are too many. */
    synchronized @Nullable CacheKey surplus() {
      if (keys.size() <= MAX_VARIANTS) {
        return null;
      }
      CacheKey oldest = keys.iterator().next();
      keys.remove(oldest);
      return oldest;
    }
  }
}
