package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.OutageLocalShare;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.Clock;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Repeats the store's refusals on this node, so that a flood does not reach it.
 *
 * <p>What is remembered is a whole request's reply, under all of its keys, rates and costs, since
 * {@code Retry-After} depends on every limit. One refusal proves little: the permits may be on
 * their way back from a lease, a refund or half a charge on a Cluster. So a limit is believed only
 * for as long as it has already been refusing, and the calls of a flood thin out by doubling until
 * they are a second apart.
 *
 * <p>A limit with one counter is remembered by itself as well. All requests meet it, so otherwise a
 * flood from many clients would all go to the one server of a Cluster that holds it.
 *
 * <p>The table is a fixed array in which a newcomer takes its slot from whoever has it. Losing an
 * entry costs only calls.
 */
final class RefusalCachingStore extends DelegatingSharedStore {
  private static final long MAX_NANOS = 1_000_000_000;
  private static final int SLOTS = 1 << 16;
  private static final int REFUND_SLOTS = 1 << 12;

  private final AtomicReferenceArray<@Nullable CachedRefusal> refusals =
      new AtomicReferenceArray<>(SLOTS);

  /** Just after this node last changed a charge, by the hash of its key. */
  private final AtomicLongArray refundedBefore = new AtomicLongArray(REFUND_SLOTS);

  RefusalCachingStore(SharedStore delegate, Clock clock) {
    super(delegate, clock);
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener) {
    boolean mayWait = false;
    for (int i = 0; i < count; i++) {
      if (charges[i].held()) {
        // Only the store can take back what it has reserved.
        return delegate.charge(charges, count, nowNanos, listener);
      }
      mayWait |= charges[i].maxWaitMicros() > 0;
    }
    boolean cacheGlobalLimits = count > 1 && !mayWait;
    if (repeat(charges, count, nowNanos)
        || (cacheGlobalLimits && repeatGlobal(charges, count, nowNanos))) {
      return true;
    }
    PendingStoreCall call =
        new PendingStoreCall(charges, count, cacheGlobalLimits, nowNanos, listener);
    boolean completed = delegate.charge(charges, count, nowNanos, call);
    if (completed && isRefused(charges, count)) {
      call.remember(nowNanos);
    }
    return completed;
  }

  private boolean repeat(Charge[] charges, int count, long now) {
    CachedRefusal known = refusals.get(slot(charges, count));
    if (known == null || now >= known.until || !isStillValid(known, charges, count)) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      known.results[i].repeat(charges[i], Math.max(0, now - known.repliedAt));
    }
    return true;
  }

  private boolean repeatGlobal(Charge[] charges, int count, long now) {
    for (int i = 0; i < count; i++) {
      if (isGlobal(charges[i]) && repeat(new Charge[] {charges[i]}, 1, now)) {
        for (int other = 0; other < count; other++) {
          if (other != i) {
            OutageLocalShare.estimate(charges[other], nodes(), now);
          }
        }
        return true;
      }
    }
    return false;
  }

  private static boolean isGlobal(Charge charge) {
    return key(charge).fingerprint() == LimitCounters.NO_KEY && !charge.shadow();
  }

  private static int slot(Charge[] charges, int count) {
    long hash = 0;
    for (int i = 0; i < count; i++) {
      hash = hash(hash + charges[i].cost() + charges[i].rate().count(), key(charges[i]));
    }
    return (int) hash & (SLOTS - 1);
  }

  @Override
  public void giveBack(Charge charge, long nowNanos) {
    forget(charge, nowNanos);
    delegate.giveBack(charge, nowNanos);
  }

  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    forget(charge, nowNanos);
    delegate.settle(charge, cost, nowNanos);
  }

  @Override
  public void adjust(Charge charge, long permits, long nowNanos) {
    invalidate(key(charge), nowNanos);
    delegate.adjust(charge, permits, nowNanos);
  }

  private void forget(Charge charge, long now) {
    if (charge.held() && !isInFlight(charge)) {
      invalidate(key(charge), now);
    }
  }

  @Override
  void dropLocalState(SharedCounterKey key) {
    invalidate(key, clock.nanos());
    super.dropLocalState(key);
  }

  private void invalidate(SharedCounterKey key, long now) {
    refundedBefore.accumulateAndGet(refundSlot(key), now + 1, Math::max);
  }

  /** Whether it is about these very charges, and this node has refunded none that refused. */
  private boolean isStillValid(CachedRefusal refusal, Charge[] charges, int count) {
    if (refusal.results.length != count) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      CachedResult result = refusal.results[i];
      if (!result.isOf(charges[i])
          || (result.violated && refundedBefore.get(refundSlot(result.key)) > refusal.sentAt)) {
        return false;
      }
    }
    return true;
  }

  private static int refundSlot(SharedCounterKey key) {
    return (int) hash(0, key) & (REFUND_SLOTS - 1);
  }

  private static boolean isInFlight(Charge charge) {
    return key(charge).space().algorithm() == Algorithm.IN_FLIGHT;
  }

  /**
   * The store decided somewhere between the two times. Waits are told from the later and believed
   * from the earlier, so a client that waits as told is never refused from memory.
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record CachedRefusal(CachedResult[] results, long sentAt, long repliedAt, long until) {}

  /** One limit's part of a refusal. It keeps no charge, which would keep an old policy alive. */
  private static final class CachedResult {
    private final SharedCounterKey key;
    private final Rate rate;
    private final long cost;
    private final long maxWaitMicros;
    private final boolean shadow;
    private final boolean violated;
    private final long retryNanos;
    private final long remaining;
    private final long resetNanos;

    /** When this node first saw the limit refuse. */
    private final long since;

    CachedResult(Charge charge, long since) {
      this.key = key(charge);
      this.rate = charge.rate();
      this.cost = charge.cost();
      this.maxWaitMicros = charge.maxWaitMicros();
      this.shadow = charge.shadow();
      this.violated = charge.violated();
      this.retryNanos = charge.retryNanos();
      this.remaining = charge.remaining();
      this.resetNanos = charge.resetNanos();
      this.since = since;
    }

    boolean isOf(Charge charge) {
      return key.equals(key(charge))
          && rate.equals(charge.rate())
          && cost == charge.cost()
          && maxWaitMicros == charge.maxWaitMicros()
          && shadow == charge.shadow();
    }

    void repeat(Charge charge, long elapsedNanos) {
      long wait = retryNanos < 0 ? Long.MAX_VALUE : micros(retryNanos - elapsedNanos);
      charge.setResult(
          violated,
          wait == 0 || retryNanos < 0 ? wait : wait + maxWaitMicros,
          remaining,
          micros(resetNanos - elapsedNanos));
    }

    private static long micros(long nanos) {
      return (Math.max(0, nanos) + 999) / 1000;
    }
  }

  /** A request on its way to the store and back. */
  private final class PendingStoreCall extends DelegatingChargeListener {
    private final Charge[] charges;
    private final int count;
    private final boolean cacheGlobalLimits;
    private final long sentAt;

    PendingStoreCall(
        Charge[] charges,
        int count,
        boolean cacheGlobalLimits,
        long sentAt,
        ChargeListener request) {
      super(request);
      this.charges = charges;
      this.count = count;
      this.cacheGlobalLimits = cacheGlobalLimits;
      this.sentAt = sentAt;
    }

    @Override
    public void completed(boolean decided) {
      if (decided && isRefused(charges, count)) {
        remember(clock.nanos());
      }
      request.completed(decided);
    }

    void remember(long now) {
      remember(charges, count, now);
      for (int i = 0; cacheGlobalLimits && i < count; i++) {
        if (isGlobal(charges[i]) && charges[i].violated()) {
          remember(new Charge[] {charges[i]}, 1, now);
        }
      }
    }

    private void remember(Charge[] charges, int count, long now) {
      int slot = slot(charges, count);
      CachedRefusal last = refusals.get(slot);
      boolean continues =
          last != null && sentAt - last.until < MAX_NANOS && isStillValid(last, charges, count);
      CachedResult[] results = new CachedResult[count];
      long cacheNanos = 0;
      for (int i = 0; i < count; i++) {
        CachedResult before = last != null && continues ? last.results[i] : null;
        results[i] =
            new CachedResult(charges[i], before != null && before.violated ? before.since : now);
        if (refuses(charges[i])) {
          if (isInFlight(charges[i])) {
            // A slot may come free at any moment, on any node.
            refusals.set(slot, null);
            return;
          }
          cacheNanos = Math.max(cacheNanos, Math.min(sentAt - results[i].since, lasts(charges[i])));
        }
      }
      long until = sentAt + Math.min(cacheNanos, MAX_NANOS);
      refusals.set(slot, new CachedRefusal(results, sentAt, now, until));
    }

    /** How long a violated limit may go on refusing the request without being asked. */
    private long lasts(Charge charge) {
      long nanos = charge.retryNanos();
      if (nanos < 0) {
        return MAX_NANOS;
      }
      // A request that another limit holds need only fit this one after that wait.
      long heldMicros = 0;
      for (int i = 0; i < count && charge.maxWaitMicros() == 0; i++) {
        heldMicros = Math.max(heldMicros, charges[i].maxWaitMicros());
      }
      nanos -= heldMicros * 1000;
      long pause = LeaseBounds.pauseNanos(charge, nodes());
      return pause > 0 ? Math.max(nanos, pause) : nanos;
    }
  }
}
