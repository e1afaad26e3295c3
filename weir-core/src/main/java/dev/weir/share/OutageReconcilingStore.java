package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.OutageLocalShare;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.memory.HeapBudget;
import dev.weir.time.Clock;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Carries counts into an outage of the store, and out of it. Each reply updates the key's {@link
 * OutageLocalShare}, which decides while the store cannot. What passes meanwhile is charged to the
 * store as soon as that is responsive, and before the key's next request.
 *
 * <p>A debt is kept until the store has taken it, since a store that is full rejects a new key. A
 * payment that gets no reply is not repeated, as it may have been applied, so none is sent to a
 * store whose calls are timing out.
 */
final class OutageReconcilingStore extends DelegatingSharedStore {
  private static final int BYTES_PER_DEBT = 256;

  /** Keys beyond these are counted on this node alone. */
  private static final long MAX_DEBTS = HeapBudget.cap(256 << 20, 16) / BYTES_PER_DEBT;

  /** So that paying for a long outage does not crowd out the requests. */
  private static final int PAYMENTS_PER_SWEEP = 2000;

  /** How long the sweep leaves a store alone that has rejected a payment. */
  private static final long BACKOFF_NANOS = 1_000_000_000;

  /**
   * Permits that the store has not taken, with a charge that names their counter.
   *
   * @param unsent those that no payment in flight covers
   * @param paying whether a payment is in flight
   */
  private record UnreportedPermits(Charge template, long unsent, boolean paying) {
    UnreportedPermits plus(UnreportedPermits later) {
      return new UnreportedPermits(
          later.template, Math.min(Rate.MAX_COUNT, unsent + later.unsent), paying);
    }

    /** What is left once the payment has ended with so many permits rejected; null for nothing. */
    @Nullable UnreportedPermits afterPayment(long rejected) {
      return unsent + rejected == 0
          ? null
          : new UnreportedPermits(template, unsent + rejected, false);
    }
  }

  private final Map<SharedCounterKey, UnreportedPermits> debts = new ConcurrentHashMap<>();

  /** Each sweep goes on where the last one stopped, so that rejected debts starve no others. */
  private Iterator<SharedCounterKey> sweepCursor = Collections.emptyIterator();

  private volatile long sweepResumesAt = Long.MIN_VALUE;
  private final LongAdder failures = new LongAdder();

  OutageReconcilingStore(SharedStore delegate, Clock clock) {
    super(delegate, clock);
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener) {
    if (!debts.isEmpty()) {
      for (int i = 0; i < count; i++) {
        pay(key(charges[i]), nowNanos);
      }
    }
    ReplyListener reply = new ReplyListener(charges, count, listener);
    boolean decided = delegate.charge(charges, count, nowNanos, reply);
    if (decided) {
      reply.follow();
    }
    return decided;
  }

  @Override
  public void chargeLater(Charge charge, long cost, boolean counted, long nowNanos) {
    if (cost == 0 || !hasLocalShare(charge)) {
      return;
    }
    if (!counted) {
      OutageLocalShare.take(charge, cost, nodes(), nowNanos);
    }
    if (debts.size() < MAX_DEBTS || debts.containsKey(key(charge))) {
      debts.merge(
          key(charge),
          new UnreportedPermits(charge.withCost(charge.cost()), cost, false),
          UnreportedPermits::plus);
    }
  }

  /** The reply that set the local share came before the real cost was known. */
  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    if (cost > charge.cost() && hasLocalShare(charge)) {
      OutageLocalShare.take(
          charge, -Math.floorDiv(charge.cost() - cost, nodes()), nodes(), nowNanos);
    }
    delegate.settle(charge, cost, nowNanos);
  }

  @Override
  public long failures() {
    return failures.sum();
  }

  @Override
  void dropLocalState(SharedCounterKey key) {
    debts.remove(key);
  }

  @Override
  void sweep(Executor scheduler) {
    long now = clock.nanos();
    if (now < sweepResumesAt) {
      return;
    }
    if (!sweepCursor.hasNext()) {
      sweepCursor = debts.keySet().iterator();
    }
    for (int i = 0; i < PAYMENTS_PER_SWEEP && sweepCursor.hasNext(); i++) {
      pay(sweepCursor.next(), now);
    }
  }

  @Override
  public void close() {
    debts.keySet().stream().limit(PAYMENTS_PER_SWEEP).forEach(key -> pay(key, clock.nanos()));
    delegate.close();
  }

  /** Only what still counts here is owed: the rest has left its window, or has been refilled. */
  private void pay(SharedCounterKey key, long now) {
    UnreportedPermits debt = debts.get(key);
    if (debt == null
        || debt.paying
        || !isResponsive(key)
        || !debts.replace(key, debt, new UnreportedPermits(debt.template, 0, true))) {
      return;
    }
    long owed = Math.min(debt.unsent, OutageLocalShare.used(debt.template, nodes(), now));
    if (owed == 0) {
      paymentEnded(key, 0);
    } else {
      delegate.payDebt(debt.template, owed, rejected -> paymentEnded(key, rejected ? owed : 0));
    }
  }

  private void paymentEnded(SharedCounterKey key, long rejected) {
    if (rejected > 0) {
      sweepResumesAt = clock.nanos() + BACKOFF_NANOS;
    }
    debts.computeIfPresent(key, (same, debt) -> debt.afterPayment(rejected));
  }

  /**
   * Slots in flight and the places of a leaky bucket's queue are no allowance that could be spent.
   */
  private static boolean hasLocalShare(Charge charge) {
    Algorithm algorithm = key(charge).space().algorithm();
    return !charge.isDirect()
        && charge.rate().count() > 0
        && algorithm != Algorithm.IN_FLIGHT
        && algorithm != Algorithm.LEAKY_BUCKET;
  }

  private final class ReplyListener extends DelegatingChargeListener {
    private final Charge[] charges;
    private final int count;

    ReplyListener(Charge[] charges, int count, ChargeListener request) {
      super(request);
      this.charges = charges;
      this.count = count;
    }

    @Override
    public void completed(boolean decided) {
      if (decided) {
        follow();
      } else {
        failures.increment();
      }
      request.completed(decided);
    }

    void follow() {
      long now = clock.nanos();
      int nodes = nodes();
      for (int i = 0; i < count; i++) {
        // A reply that does not hold a key's debt would make this node forget it too.
        if (hasLocalShare(charges[i]) && (debts.isEmpty() || !debts.containsKey(key(charges[i])))) {
          OutageLocalShare.follow(
              charges[i], LeaseBounds.outageShare(charges[i], nodes), nodes, now);
        }
      }
    }
  }
}
