package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.limit.LeaseCharge;
import dev.weir.limit.Rate;
import dev.weir.time.Clock;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The permits that this node has taken ahead from one busy counter, at one rate and cost. They come
 * in blocks, each a charge of its own in the store: one being spent, and at most one behind it. Any
 * thread may use it.
 *
 * <p>A block's life counts from when it was asked for, so it has ended here no later than the store
 * takes it to end. That is why a leased window never admits too many: the store dates a sliding
 * window's block at its end, and a fixed window's block ends with its window.
 */
final class PermitLease {
  static final long SWEEP_NANOS = 100_000_000;

  /** A bucket's block lives so long. The last sweep within it gives back what is left. */
  private static final long BUCKET_LIFE_NANOS = 950_000_000;

  /** A window's block cannot make it admit too many, so it may live longer. */
  private static final long WINDOW_LIFE_NANOS = 4_000_000_000L;

  private static final long SHORTEST_LIFE_NANOS = 100_000_000;

  /** A lease covers this share of a life's demand, so that most blocks are spent in time. */
  private static final double HORIZON = 0.737;

  /** A sliding window's permits come back up to a life late, so a life is this part of a period. */
  private static final int LIVES_PER_PERIOD = 16;

  /** The same for a window that is over half used, or is heading there. */
  private static final int LIVES_PER_BUSY_PERIOD = 64;

  /** A block ends here sooner than in the store by one part in so many, as clocks drift. */
  private static final int CLOCK_MARGIN = 64;

  /** A store may round the end of a fixed window up by this much. */
  private static final long WALL_CLOCK_STEP_NANOS = 1_000_000;

  /**
   * A sweep asks for the next block when this much demand is left, so that the refills of all keys
   * go in one call. A call costs many times what a key in it does.
   */
  private static final double SWEEP_LEAD_NANOS = 2.5 * SWEEP_NANOS;

  /**
   * A request asks for it when this share of the horizon is left, which cannot wait for a sweep.
   */
  private static final double URGENT_LEAD = 1.0 / 28;

  /** The requests in a horizon below which a lease would save nothing. */
  private static final int MIN_DEMAND = 4;

  private final CounterStore store;
  private final Charge template;
  private final Rate rate;
  private final long cost;
  private final Algorithm algorithm;
  private final Clock clock;
  private final long longestLife;
  private final double horizonNanos;

  /** How fast a bucket drains. What a window frees is known only from the store's next reply. */
  private final double permitsPerNano;

  private final WindowUsageTrend trend;

  private @Nullable PermitBlock current;
  private @Nullable PermitBlock next;

  /** Permits that a refill in flight has requested. */
  private long pendingPermits;

  /** How many of those go straight back, since costs settled meanwhile have outrun the lease. */
  private long overdraft;

  /** What the store last said was left; zero after a failure, until it replies again. */
  private long inStore;

  /** The permits that were wanted in about the last horizon. */
  private double demand;

  /** The permits in use as far as this node knows, not counting those it holds unspent. */
  private double level;

  /** When a window's allowance is fully reset, by the store's last reply. */
  private long resetAt;

  private long roundTripNanos;
  private long updatedAt;
  private boolean ended;

  PermitLease(CounterStore store, Charge template, Clock clock) {
    this.clock = clock;
    this.algorithm = DelegatingSharedStore.key(template).space().algorithm();
    this.store = store;
    this.template = template.withCost(template.cost());
    this.rate = template.rate();
    this.cost = template.cost();
    long period = rate.period().nanos();
    this.longestLife =
        switch (algorithm) {
          case SLIDING_WINDOW -> Math.min(WINDOW_LIFE_NANOS, period / LIVES_PER_PERIOD);
          case FIXED_WINDOW -> Math.min(WINDOW_LIFE_NANOS, period);
          default -> BUCKET_LIFE_NANOS;
        };
    this.trend = new WindowUsageTrend(rate, longestLife / 2);
    this.horizonNanos = HORIZON * (double) longestLife;
    this.permitsPerNano = algorithm == Algorithm.TOKEN_BUCKET ? (double) rate.count() / period : 0;
    this.demand = (double) cost * MIN_DEMAND;
    this.updatedAt = clock.nanos();
  }

  boolean matches(Charge charge) {
    return charge.cost() == cost && Objects.equals(rate, charge.rate());
  }

  /** Notes the demand and, if the permits are here, holds the charge. */
  synchronized boolean spend(Charge charge, long now, CounterStore.ChargeListener request) {
    advance(now);
    demand += (double) cost;
    PermitBlock block = blockToSpend(now);
    if (block == null) {
      return false;
    }
    block.left -= cost;
    level += (double) cost;
    charge.hold(block, 0);
    fillResult(charge, now);
    if (runsLow(URGENT_LEAD)) {
      refill(now, request.schedulerUnderLock());
    }
    return true;
  }

  /**
   * Pays what it can of a cost that was settled above its reserve, and returns how much that was.
   * Permits that stayed here would admit more requests after the budget had been spent.
   */
  synchronized long payExcess(long excess, long now) {
    advance(now);
    blockToSpend(now);
    long paid = current == null ? 0 : current.take(excess);
    paid += next == null ? 0 : next.take(excess - paid);
    demand += (double) paid;
    level += (double) paid;
    inStore = Math.max(0, inStore - (excess - paid));
    overdraft = Math.min(pendingPermits, overdraft + excess - paid);
    return paid;
  }

  synchronized boolean canSpend(long now) {
    return blockToSpend(now) != null;
  }

  /** Learns from the store's reply to a single charge, and takes a block if that was granted. */
  synchronized void learn(Charge charge, long now, CounterStore.ChargeListener request) {
    advance(now);
    recordReply(charge, now);
    if (!charge.violated() && unspent() > 0) {
      fillResult(charge, now);
    }
    if (charge.held() && runsLow(URGENT_LEAD)) {
      refill(now, request.schedulerUnderLock());
    }
  }

  /**
   * Gives back the blocks that would not live until the next sweep, and refills a lease that is in
   * use. True if the lease has ended, as it does when its key is no longer busy.
   */
  synchronized boolean sweep(long now, Executor scheduler) {
    long life = Math.max(BUCKET_LIFE_NANOS, longestLife);
    while (current != null && now + SWEEP_NANOS > current.sentAt + life) {
      retire(current, now);
    }
    blockToSpend(now);
    if (now - updatedAt < Math.max(SWEEP_NANOS, horizonNanos / 8)
        && runsLow(SWEEP_LEAD_NANOS / horizonNanos)) {
      refill(now, scheduler);
    }
    boolean quiet = demand * decay(now - updatedAt) < (double) cost;
    if (quiet && unspent() == 0 && pendingPermits == 0) {
      end(now);
    }
    return ended;
  }

  /** Gives back everything. A block that is still on its way goes back when it comes. */
  synchronized void end(long now) {
    ended = true;
    while (current != null) {
      retire(current, now);
    }
  }

  /** The permits that the store counts as used, and no request has had. */
  synchronized long unspentPermits() {
    return unspent();
  }

  private void advance(long now) {
    if (now > updatedAt) {
      demand *= decay(now - updatedAt);
      level = Math.max(0, level - (double) (now - updatedAt) * permitsPerNano);
      updatedAt = now;
    }
  }

  private double decay(long nanos) {
    return Math.max(0, 1 - (double) nanos / horizonNanos);
  }

  private long unspent() {
    return (current == null ? 0 : current.left) + (next == null ? 0 : next.left);
  }

  /** A block that is spent stays until it expires or has a successor, to take refunds. */
  private @Nullable PermitBlock blockToSpend(long now) {
    while (current != null && (now >= current.expiresAt || (current.left < cost && next != null))) {
      retire(current, now);
    }
    return current != null && current.left >= cost ? current : null;
  }

  private void retire(PermitBlock block, long now) {
    current = next;
    next = null;
    block.giveBackUnspent(now);
  }

  private void recordReply(Charge reply, long now) {
    inStore = reply.remaining();
    trend.recordReply(inStore, now);
    resetAt = now + reply.resetNanos();
    double used = (double) (rate.burst() - inStore);
    if (permitsPerNano > 0) {
      used = Math.min(used, (double) reply.resetNanos() * permitsPerNano);
    }
    level = Math.max(0, used - (double) unspent());
  }

  private void fillResult(Charge charge, long now) {
    long remaining = Math.max(0, rate.burst() - (long) Math.ceil(level));
    double resetNanos =
        permitsPerNano > 0 ? level / permitsPerNano : (double) Math.max(0, resetAt - now);
    charge.setResult(false, 0, remaining, (long) Math.ceil(resetNanos / 1000));
  }

  private boolean runsLow(double lead) {
    return pendingPermits == 0
        && next == null
        && (double) unspent() <= demand * lead + (double) cost;
  }

  private void refill(long now, Executor scheduler) {
    long unspent = unspent();
    long life = longestLife;
    if (algorithm == Algorithm.SLIDING_WINDOW && !trend.staysUnderHalf()) {
      life = Math.min(life, rate.period().nanos() / LIVES_PER_BUSY_PERIOD);
    }
    long wanted = (long) (demand * (double) life / (double) longestLife);
    long target = Math.min(wanted, LeaseBounds.lease(rate, inStore + unspent, store.nodes()));
    long size = (target - unspent) / cost * cost;
    if (ended || unspent > target / 2 || size < 2 * cost || demand < (double) cost * MIN_DEMAND) {
      return;
    }
    long datedAhead = 0;
    if (algorithm == Algorithm.SLIDING_WINDOW) {
      // No longer than it needs, since its permits count for that much beyond their period.
      double toSpend = (double) (unspent + size) / demand * horizonNanos;
      long shortest = Math.min(life / 8, SHORTEST_LIFE_NANOS);
      life = Math.min(life, Math.max(shortest, (long) (2 * toSpend) + 4 * roundTripNanos));
      datedAhead = (life + life / CLOCK_MARGIN) / 1000 + 1;
    }
    if (2 * roundTripNanos > life) {
      // It would end before it came. Forgetting slowly lets a store that has become quicker be
      // tried again.
      roundTripNanos -= roundTripNanos / 64;
      return;
    }
    pendingPermits = size;
    PermitBlock block =
        new PermitBlock(LeaseCharge.debit(template, size, datedAhead), now, life, scheduler);
    if (store.charge(new Charge[] {block.debit}, 1, now, block)) {
      block.completed(true);
    }
  }

  /** One debit in the store, and the receipt of every charge that is paid from it. */
  final class PermitBlock implements CounterStore.ChargeListener {
    private final Charge debit;
    private final long sentAt;
    private long expiresAt;
    private final Executor scheduler;

    private long left;
    private boolean sealed;

    private PermitBlock(Charge debit, long now, long life, Executor scheduler) {
      this.debit = debit;
      this.sentAt = now;
      this.expiresAt = now + life;
      this.scheduler = scheduler;
    }

    @Override
    public Executor scheduler() {
      return scheduler;
    }

    @Override
    public void completed(boolean decided) {
      synchronized (PermitLease.this) {
        long now = clock.nanos();
        long unwanted = overdraft;
        overdraft = 0;
        pendingPermits = 0;
        roundTripNanos = decided ? now - sentAt : 0;
        if (!decided || !debit.held()) {
          inStore = 0;
          return;
        }

        left = debit.cost() - unwanted;
        if (unwanted > 0) {
          giveBack(unwanted, true, now);
        }
        if (algorithm == Algorithm.FIXED_WINDOW) {
          long windowLeft = debit.resetNanos() - debit.resetNanos() / CLOCK_MARGIN;
          expiresAt = Math.min(expiresAt, sentAt + windowLeft - WALL_CLOCK_STEP_NANOS);
        }
        if (current == null) {
          current = this;
        } else {
          next = this;
        }
        recordReply(debit, now);
        if (ended) {
          end(now);
        }
      }
    }

    private long take(long wanted) {
      long taken = Math.min(left, wanted);
      left -= taken;
      return taken;
    }

    /**
     * Makes a charge that this block paid for what it really cost. A refund returns to the block if
     * that is still here and has room. Anything else is the store's to settle, under the block's
     * receipt.
     */
    void settle(Charge charge, long realCost, long now) {
      synchronized (PermitLease.this) {
        long refund = cost - realCost;
        advance(now);
        level = Math.max(0, level - (double) refund);
        charge.clearHold();
        boolean isHere = this == current || this == next;
        if (refund > 0 && isHere && unspent() + pendingPermits + refund <= rate.burst() / 100) {
          left += refund;
        } else if (refund > 0) {
          giveBack(refund, false, now);
        } else if (refund < 0) {
          adjust(-refund, false, now);
        }
      }
    }

    /**
     * Undoes a charge whose request does not go on yet, and leaves it standing as if never made.
     */
    void undo(Charge charge, long now) {
      synchronized (PermitLease.this) {
        settle(charge, 0, now);
        fillResult(charge, now);
      }
    }

    /**
     * All of it goes back. An ordinary refund keeps what the bucket may have refilled, and such
     * losses would add up. This cannot, since no more is returned than could have been spent.
     */
    private void giveBackUnspent(long now) {
      if (left > 0) {
        giveBack(left, true, now);
      }
    }

    /**
     * A refund of a bucket's newest charge voids its receipt, and this one has more refunds to
     * serve. So the first takes one permit more, which is then the newest, and returns it too.
     */
    private void giveBack(long permits, boolean unspent, long now) {
      long seal = sealed || permits == debit.cost() || algorithm != Algorithm.TOKEN_BUCKET ? 0 : 1;
      sealed = true;
      if (seal > 0) {
        adjust(seal, false, now);
      }
      adjust(-permits - seal, unspent, now);
    }

    private void adjust(long permits, boolean unspent, long now) {
      store.settle(LeaseCharge.copyToSettle(debit, unspent), debit.cost() + permits, now);
    }
  }
}
