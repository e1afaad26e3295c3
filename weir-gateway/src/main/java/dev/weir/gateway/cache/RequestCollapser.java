package dev.weir.gateway.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets concurrent misses, on any loops, wait for one upstream request. Hits never come here.
 *
 * <p>Whom a response may serve is known only once it comes. So a URL's first misses all wait for
 * one fetch, and its response leaves a hint: later misses wait only for a request with their own
 * key under that response's scope, or for none if the response could not be reused.
 */
final class RequestCollapser {
  static final long MAX_WAIT_NANOS = SECONDS.toNanos(5);

  private static final int MAX_HINTS = 10_000;
  private static final int MAX_FETCHES_FOR_BACKGROUND = 1024;
  private static final CacheSharingScope ANY = new CacheSharingScope(true, List.of());

  /** Personal requests go apart, since what they fetch may serve nobody else. */
  record FetchKey(CacheKey key, boolean personal) {}

  /** A null scope says that requests should not wait. */
  private record CollapseHint(@Nullable CacheSharingScope scope) {}

  private final Map<FetchKey, PendingFetch> fetches = new ConcurrentHashMap<>();
  private final Cache<FetchKey, CollapseHint> hints =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_HINTS).build();

  /** Null if the request should wait for no other. */
  @Nullable FetchKey keyOf(CacheRequest request) {
    FetchKey plain = keyOf(request, ANY);
    CollapseHint hint = hints.getIfPresent(plain);
    return hint == null ? plain : hint.scope == null ? null : keyOf(request, hint.scope);
  }

  static FetchKey keyOf(CacheRequest request, CacheSharingScope scope) {
    return new FetchKey(request.key(scope), request.personal());
  }

  /** Notes the scope of a request's response, or null if it could serve no other request. */
  void learn(CacheRequest request, @Nullable CacheSharingScope scope) {
    FetchKey plain = keyOf(request, ANY);
    CollapseHint hint = new CollapseHint(scope);
    if (ANY.equals(scope)) {
      hints.invalidate(plain);
    } else if (!hint.equals(hints.getIfPresent(plain))) {
      hints.put(plain, hint);
    }
  }

  /** The fetch that is worth waiting for, if there is one. */
  @Nullable PendingFetch find(FetchKey key, long now) {
    PendingFetch fetch = fetches.get(key);
    return fetch == null || fetch.isOverdue(now) ? null : fetch;
  }

  /**
   * Starts a fetch, or returns null if another has just started.
   *
   * @param onFirstWaiter runs on that waiter's thread
   */
  @Nullable PendingFetch start(FetchKey key, long now, Runnable onFirstWaiter) {
    PendingFetch own = new PendingFetch(key, now, onFirstWaiter);
    return own.equals(fetches.merge(key, own, (old, next) -> old.isOverdue(now) ? next : old))
        ? own
        : null;
  }

  /** The same for a fetch that no client waits for, of which there is a cap. */
  @Nullable PendingFetch startInBackground(FetchKey key, long now) {
    if (fetches.containsKey(key) || fetches.size() >= MAX_FETCHES_FOR_BACKGROUND) {
      return null;
    }
    return start(key, now, () -> {});
  }

  /** One request on its way to the upstream, and those that wait for it. */
  final class PendingFetch {
    final FetchKey key;
    private final long startedAt;
    private final Runnable onFirstWaiter;
    private final Set<CacheLookup.CollapseListener> waiters = new LinkedHashSet<>();
    private volatile boolean awaited;
    private boolean ended;

    private PendingFetch(FetchKey key, long startedAt, Runnable onFirstWaiter) {
      this.key = key;
      this.startedAt = startedAt;
      this.onFirstWaiter = onFirstWaiter;
    }

    private boolean isOverdue(long now) {
      return now - startedAt >= MAX_WAIT_NANOS;
    }

    boolean isAwaited() {
      return awaited;
    }

    /** False if it has ended. */
    synchronized boolean join(CacheLookup.CollapseListener waiter) {
      if (ended) {
        return false;
      }
      waiters.add(waiter);
      if (!awaited) {
        awaited = true;
        onFirstWaiter.run();
      }
      return true;
    }

    synchronized void leave(CacheLookup.CollapseListener waiter) {
      if (!ended) {
        waiters.remove(waiter);
        awaited = !waiters.isEmpty();
      }
    }

    /**
     * Wakes every waiter. Unless they {@code mayWaitAgain}, those that still miss all go upstream.
     */
    void end(boolean mayWaitAgain) {
      fetches.remove(key, this);
      synchronized (this) {
        ended = true;
      }
      waiters.forEach(waiter -> waiter.onFetchEnded(mayWaitAgain));
    }
  }
}
