package dev.weir.share;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.Clock;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Pays for busy keys from permits that this node has debited ahead, with no call.
 *
 * <p>A request takes what it can from leases and asks the store for the rest; if that is refused or
 * fails, the leased permits go back. No request waits for a lease: when one is empty the request is
 * charged singly, as if there were none. Queueing behind a refill was rejected, because a refill
 * that is refused would cost each request a second round trip, just when the bucket is running out.
 */
final class LeasingStore extends DelegatingSharedStore {
  /** Busy keys beyond these are charged singly. */
  static final int MAX_LEASES = 65_536;

  private final Map<SharedCounterKey, PermitLease> leases = new ConcurrentHashMap<>();
  private final BusyKeyDetector busyKeys = new BusyKeyDetector();

  /** It has no thread until it is given the sweep. */
  private final ScheduledExecutorService sweeper =
      new ScheduledThreadPoolExecutor(1, LeasingStore::sweeperThread);

  private volatile boolean closed;

  /** Its owner must call {@link #sweep}. */
  LeasingStore(SharedStore delegate, Clock clock) {
    super(delegate, clock);
  }

  /** Starts a thread that does so. */
  LeasingStore sweeping() {
    sweeper.scheduleAtFixedRate(
        () -> sweep(sweeper),
        PermitLease.SWEEP_NANOS,
        PermitLease.SWEEP_NANOS,
        TimeUnit.NANOSECONDS);
    return this;
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener) {
    return charge(charges, count, nowNanos, listener, true);
  }

  private boolean charge(
      Charge[] charges, int count, long now, ChargeListener listener, boolean first) {
    boolean anyLease = false;
    boolean allHeld = true;
    for (int i = 0; i < count; i++) {
      Charge charge = charges[i];
      PermitLease lease = charge.held() ? null : leaseFor(charge, now);
      anyLease |= lease != null || blockOf(charge) != null;
      allHeld &= lease == null ? charge.held() : lease.spend(charge, now, listener);
    }
    if (!anyLease) {
      return delegate.charge(charges, count, now, listener);
    }
    return allHeld || new UnleasedCharges(charges, count, listener, first).ask(now);
  }

  @Override
  public void giveBack(Charge charge, long nowNanos) {
    PermitLease.PermitBlock block = blockOf(charge);
    if (block == null) {
      delegate.giveBack(charge, nowNanos);
    } else {
      block.settle(charge, 0, nowNanos);
    }
  }

  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    PermitLease lease = charge.held() && cost > charge.cost() ? existingLease(charge) : null;
    long unpaid = lease == null ? cost : cost - lease.payExcess(cost - charge.cost(), nowNanos);
    PermitLease.PermitBlock block = blockOf(charge);
    if (block == null) {
      delegate.settle(charge, unpaid, nowNanos);
    } else {
      block.settle(charge, unpaid, nowNanos);
    }
  }

  @Override
  void dropLocalState(SharedCounterKey key) {
    PermitLease lease = leases.remove(key);
    if (lease != null) {
      lease.end(clock.nanos());
    }
    super.dropLocalState(key);
  }

  @Override
  long unspentPermits(SharedCounterKey key) {
    PermitLease lease = leases.get(key);
    return lease == null ? 0 : lease.unspentPermits();
  }

  @Override
  public void close() {
    closed = true;
    sweeper.shutdown();
    leases.values().forEach(lease -> lease.end(clock.nanos()));
    leases.clear();
    delegate.close();
  }

  /** Gives back what has gone unused, refills what runs low, and forgets keys that are quiet. */
  @Override
  void sweep(Executor scheduler) {
    super.sweep(scheduler);
    long now = clock.nanos();
    leases.values().removeIf(lease -> lease.sweep(now, scheduler));
  }

  int size() {
    return leases.size();
  }

  private @Nullable PermitLease leaseFor(Charge charge, long now) {
    if (!LeaseBounds.appliesTo(charge)) {
      return null;
    }
    PermitLease lease = leases.get(key(charge));
    if (lease == null) {
      return busyKeys.count(charge, now) ? open(charge) : null;
    }
    if (lease.matches(charge)) {
      return lease;
    }
    lease.end(now);
    leases.remove(key(charge), lease);
    return null;
  }

  @Nullable PermitLease existingLease(Charge charge) {
    PermitLease lease = LeaseBounds.appliesTo(charge) ? leases.get(key(charge)) : null;
    return lease != null && lease.matches(charge) ? lease : null;
  }

  private @Nullable PermitLease open(Charge charge) {
    if (closed || leases.size() >= MAX_LEASES || charge.rate().count() == 0) {
      return null;
    }
    PermitLease lease = new PermitLease(delegate, charge, clock);
    return leases.putIfAbsent(key(charge), lease) == null ? lease : null;
  }

  private static PermitLease.@Nullable PermitBlock blockOf(Charge charge) {
    return charge.sharedReceipt() instanceof PermitLease.PermitBlock block ? block : null;
  }

  private static Thread sweeperThread(Runnable task) {
    Thread thread = new Thread(task, "weir-leases");
    thread.setDaemon(true);
    return thread;
  }

  /** The part of a request that no lease paid for, on its way to the store and back. */
  private final class UnleasedCharges extends DelegatingChargeListener {
    private final Charge[] all;
    private final Charge[] unleased;
    private final boolean mayRetry;
    private int size;

    /** Whether an earlier call reserved, so that a delay in the reply is over already. */
    private boolean waited;

    UnleasedCharges(Charge[] charges, int count, ChargeListener request, boolean mayRetry) {
      super(request);
      this.all = Arrays.copyOf(charges, count);
      this.unleased = new Charge[count];
      this.mayRetry = mayRetry;
      for (Charge charge : all) {
        if (blockOf(charge) == null) {
          unleased[size++] = charge;
          waited |= charge.held();
        }
      }
    }

    boolean ask(long now) {
      return delegate.charge(unleased, size, now, this) && conclude(now);
    }

    @Override
    public void completed(boolean decided) {
      if (!decided) {
        undoLeased(clock.nanos());
        request.completed(false);
      } else if (conclude(clock.nanos())) {
        request.completed(true);
      }
    }

    /**
     * Makes the store's reply the whole request's, and says whether that is final. It is not if the
     * permits that it lacked have reached this node's lease in the meantime.
     */
    private boolean conclude(long now) {
      boolean refused = isRefused(unleased, size);
      boolean reserved = false;
      boolean retry = refused && mayRetry && !waited;
      for (int i = 0; i < size; i++) {
        Charge charge = unleased[i];
        PermitLease lease = existingLease(charge);
        if (lease != null) {
          lease.learn(charge, now, request);
        }
        reserved |= !charge.shadow() && charge.delayNanos() > 0;
        retry &= !refuses(charge) || (lease != null && lease.canSpend(now));
      }
      if (refused || (reserved && !waited)) {
        undoLeased(now);
      }
      return !retry || charge(all, all.length, now, request, false);
    }

    private void undoLeased(long now) {
      for (Charge charge : all) {
        PermitLease.PermitBlock block = blockOf(charge);
        if (block != null) {
          block.undo(charge, now);
        }
      }
    }
  }
}
