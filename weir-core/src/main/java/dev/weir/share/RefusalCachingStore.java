package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.LocalShare;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedKey;
import dev.weir.time.Clock;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Repeats the store's refusals on this node, so that a flood does not reach it.
 *
 * <p>What is remembered is a whole request's answer, under all of its keys, rates and costs, since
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
final class RefusalCachingStore extends ForwardingSharedStore {
  private static final long MAX_NANOS = 1_000_000_000;
  private static final int SLOTS = 1 << 16;
  private static final int REFUND_SLOTS = 1 << 12;

  private final AtomicReferenceArray<@Nullable Refusal> refusals =
      new AtomicReferenceArray<>(SLOTS);

  /** Just after this node last changed a charge, by the hash of its key. */
  private final AtomicLongArray refundedBefore = new AtomicLongArray(REFUND_SLOTS);

  RefusalCachingStore(SharedStore below, Clock clock) {
    super(below, clock);
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, Listener listener) {
    boolean mayWait = false;
    for (int i = 0; i < count; i++) {
      if (charges[i].held()) {
        // Only the store can take back what it has reserved.
        return below.charge(charges, count, nowNanos, listener);
      }
      mayWait |= charges[i].maxWaitMicros() > 0;
    }
    boolean totalsApart = count > 1 && !mayWait;
    if (repeat(charges, count, nowNanos)
        || (totalsApart && repeatTotal(charges, count, nowNanos))) {
      return true;
    }
    Call call = new Call(charges, count, totalsApart, nowNanos, listener);
    boolean answered = below.charge(charges, count, nowNanos, call);
    if (answered && isRefused(charges, count)) {
      call.remember(nowNanos);
    }
    return answered;
  }

  private boolean repeat(Charge[] charges, int count, long now) {
    Refusal known = refusals.get(slot(charges, count));
    if (known == null || now >= known.until || !stillHolds(known, charges, count)) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      known.standings[i].repeat(charges[i], Math.max(0, now - known.answeredAt));
    }
    return true;
  }

  private boolean repeatTotal(Charge[] charges, int count, long now) {
    for (int i = 0; i < count; i++) {
      if (isTotal(charges[i]) && repeat(new Charge[] {charges[i]}, 1, now)) {
        for (int other = 0; other < count; other++) {
          if (other != i) {
            LocalShare.estimate(charges[other], nodes(), now);
          }
        }
        return true;
      }
    }
    return false;
  }

  private static boolean isTotal(Charge charge) {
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
    below.giveBack(charge, nowNanos);
  }

  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    forget(charge, nowNanos);
    below.settle(charge, cost, nowNanos);
  }

  @Override
  public void adjust(Charge charge, long permits, long nowNanos) {
    invalidate(key(charge), nowNanos);
    below.adjust(charge, permits, nowNanos);
  }

  private void forget(Charge charge, long now) {
    if (charge.held() && !isInFlight(charge)) {
      invalidate(key(charge), now);
    }
  }

  @Override
  void dropLocalState(SharedKey key) {
    invalidate(key, clock.nanos());
    super.dropLocalState(key);
  }

  private void invalidate(SharedKey key, long now) {
    refundedBefore.accumulateAndGet(refundSlot(key), now + 1, Math::max);
  }

  /** Whether it is about these very charges, and this node has refunded none that refused. */
  private boolean stillHolds(Refusal refusal, Charge[] charges, int count) {
    if (refusal.standings.length != count) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      Standing standing = refusal.standings[i];
      if (!standing.isOf(charges[i])
          || (standing.violated
              && refundedBefore.get(refundSlot(standing.key)) > refusal.askedAt)) {
        return false;
      }
    }
    return true;
  }

  private static int refundSlot(SharedKey key) {
    return (int) hash(0, key) & (REFUND_SLOTS - 1);
  }

  private static boolean isInFlight(Charge charge) {
    return key(charge).space().algorithm() == Algorithm.IN_FLIGHT;
  }

  /**
   * The store decided somewhere between the two times. Waits are told from the later and believed
   * from the earlier, so a caller who waits as told is never refused from memory.
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Refusal(Standing[] standings, long askedAt, long answeredAt, long until) {}

  /** One limit's part of a refusal. It keeps no charge, which would keep an old policy alive. */
  private static final class Standing {
    private final SharedKey key;
    private final Rate rate;
    private final long cost;
    private final long maxWaitMicros;
    private final boolean shadow;
    private final boolean violated;
    private final long retryNanos;
    private final long remaining;
    private final long resetNanos;

    /** When this node first heard the limit refuse. */
    private final long since;

    Standing(Charge charge, long since) {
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
      charge.stand(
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
  private final class Call extends ForwardingStoreListener {
    private final Charge[] charges;
    private final int count;
    private final boolean totalsApart;
    private final long askedAt;

    Call(Charge[] charges, int count, boolean totalsApart, long askedAt, Listener request) {
      super(request);
      this.charges = charges;
      this.count = count;
      this.totalsApart = totalsApart;
      this.askedAt = askedAt;
    }

    @Override
    public void answered(boolean decided) {
      if (decided && isRefused(charges, count)) {
        remember(clock.nanos());
      }
      request.answered(decided);
    }

    void remember(long now) {
      remember(charges, count, now);
      for (int i = 0; totalsApart && i < count; i++) {
        if (isTotal(charges[i]) && charges[i].violated()) {
          remember(new Charge[] {charges[i]}, 1, now);
        }
      }
    }

    private void remember(Charge[] charges, int count, long now) {
      int slot = slot(charges, count);
      Refusal last = refusals.get(slot);
      boolean goesOn =
          last != null && askedAt - last.until < MAX_NANOS && stillHolds(last, charges, count);
      Standing[] standings = new Standing[count];
      long believed = 0;
      for (int i = 0; i < count; i++) {
        Standing before = last != null && goesOn ? last.standings[i] : null;
        standings[i] =
            new Standing(charges[i], before != null && before.violated ? before.since : now);
        if (refuses(charges[i])) {
          if (isInFlight(charges[i])) {
            // A slot may come free at any moment, on any node.
            refusals.set(slot, null);
            return;
          }
          believed = Math.max(believed, Math.min(askedAt - standings[i].since, lasts(charges[i])));
        }
      }
      long until = askedAt + Math.min(believed, MAX_NANOS);
      refusals.set(slot, new Refusal(standings, askedAt, now, until));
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
