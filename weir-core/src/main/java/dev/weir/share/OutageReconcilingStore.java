package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.LocalShare;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedKey;
import dev.weir.memory.HeapBudget;
import dev.weir.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;

/**
 * Carries counts into an outage of the store, and out of it. Each answer updates the key's {@link
 * LocalShare}, which decides while the store cannot. What passes meanwhile is charged to the store
 * as soon as that is up, and before the key's next request.
 */
final class OutageReconcilingStore extends ForwardingSharedStore {
  private static final int BYTES_PER_DEBT = 256;

  /** Keys beyond these are counted on this node alone. */
  private static final long MAX_DEBTS = HeapBudget.cap(256 << 20, 16) / BYTES_PER_DEBT;

  /** So that paying for a long outage does not crowd out the requests. */
  private static final int PAYMENTS_PER_SWEEP = 2000;

  /** Permits that the store has not heard of, with a charge that names their counter. */
  private record Debt(Charge like, long permits) {
    Debt plus(Debt later) {
      return new Debt(later.like, Math.min(Rate.MAX_COUNT, permits + later.permits));
    }
  }

  private final Map<SharedKey, Debt> debts = new ConcurrentHashMap<>();
  private final LongAdder failures = new LongAdder();

  OutageReconcilingStore(SharedStore below, Clock clock) {
    super(below, clock);
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, Listener listener) {
    if (!debts.isEmpty() && isUp()) {
      for (int i = 0; i < count; i++) {
        pay(key(charges[i]), nowNanos);
      }
    }
    Answer answer = new Answer(charges, count, listener);
    boolean answered = below.charge(charges, count, nowNanos, answer);
    if (answered) {
      answer.follow();
    }
    return answered;
  }

  @Override
  public void chargeLater(Charge charge, long cost, boolean counted, long nowNanos) {
    if (cost == 0 || !hasLocalShare(charge)) {
      return;
    }
    if (!counted) {
      LocalShare.take(charge, cost, nodes(), nowNanos);
    }
    if (debts.size() < MAX_DEBTS || debts.containsKey(key(charge))) {
      debts.merge(key(charge), new Debt(charge.withCost(charge.cost()), cost), Debt::plus);
    }
  }

  @Override
  public long failures() {
    return failures.sum();
  }

  @Override
  void sweep(Executor lane) {
    if (!debts.isEmpty() && isUp()) {
      debts.keySet().stream().limit(PAYMENTS_PER_SWEEP).forEach(key -> pay(key, clock.nanos()));
    }
  }

  @Override
  public void close() {
    sweep(Runnable::run);
    below.close();
  }

  /** Only what still counts here is owed: the rest has left its window, or has been refilled. */
  private void pay(SharedKey key, long now) {
    Debt debt = debts.remove(key);
    long owed = debt == null ? 0 : Math.min(debt.permits, LocalShare.used(debt.like, nodes(), now));
    if (debt != null && owed > 0) {
      below.adjust(debt.like, owed, now);
    }
  }

  /**
   * Slots in flight and the places of a leaky bucket's queue are no allowance that could be spent.
   */
  private static boolean hasLocalShare(Charge charge) {
    Algorithm algorithm = key(charge).space().algorithm();
    return !charge.isVerbatim()
        && charge.rate().count() > 0
        && algorithm != Algorithm.IN_FLIGHT
        && algorithm != Algorithm.LEAKY_BUCKET;
  }

  private final class Answer extends ForwardingStoreListener {
    private final Charge[] charges;
    private final int count;

    Answer(Charge[] charges, int count, Listener request) {
      super(request);
      this.charges = charges;
      this.count = count;
    }

    @Override
    public void answered(boolean decided) {
      if (decided) {
        follow();
      } else {
        failures.increment();
      }
      request.answered(decided);
    }

    void follow() {
      long now = clock.nanos();
      for (int i = 0; i < count; i++) {
        // An answer that does not hold a key's debt would make this node forget it too.
        if (hasLocalShare(charges[i]) && (debts.isEmpty() || !debts.containsKey(key(charges[i])))) {
          LocalShare.follow(charges[i], nodes(), now);
        }
      }
    }
  }
}
