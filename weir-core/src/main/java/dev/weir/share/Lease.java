package dev.weir.share;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.Charge;
import dev.weir.limit.Rate;
import dev.weir.limit.Store;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The permits that this node has taken ahead from one busy bucket, at one rate and cost. They come
 * in blocks, each a charge of its own in the store: one being spent, and at most one behind it. Any
 * thread may use it.
 */
final class Lease {
  static final long SWEEP_NANOS = 100_000_000;

  /** A block's life. The last sweep within it gives back what is left. */
  private static final long LIFE_NANOS = 950_000_000;

  /** A lease covers this much of recent demand, so that most blocks are spent within their life. */
  private static final double HORIZON_NANOS = 700_000_000;

  /**
   * A sweep asks for the next block when this share of the horizon is left, so that the refills of
   * all keys go in one call. A call costs many times what a key in it does.
   */
  private static final double SWEEP_LEAD = 2.5 * SWEEP_NANOS / HORIZON_NANOS;

  /** A request asks for it when this share is left, which cannot wait for a sweep. */
  private static final double URGENT_LEAD = 25_000_000 / HORIZON_NANOS;

  /** The requests in a horizon below which a lease would save nothing. */
  private static final int MIN_DEMAND = 4;

  private final Store store;
  private final Charge like;
  private final Rate rate;
  private final long cost;
  private final double permitsPerNano;

  private @Nullable Block current;
  private @Nullable Block next;

  /** Permits that have been asked for and not answered. */
  private long asked;

  /** What the store last said was left; zero after a failure, until it answers again. */
  private long inStore;

  /** The permits that were wanted in about the last horizon. */
  private double demand;

  /** The permits in use as far as this node knows, not counting those it holds unspent. */
  private double level;

  private long updatedAt;
  private boolean ended;

  Lease(Store store, Charge like, long now) {
    this.store = store;
    this.like = like.withCost(like.cost());
    this.rate = like.rate();
    this.cost = like.cost();
    this.permitsPerNano = (double) rate.count() / rate.period().nanos();
    this.demand = (double) cost * MIN_DEMAND;
    this.updatedAt = now;
  }

  boolean suits(Charge charge) {
    return charge.cost() == cost && rate.equals(charge.rate());
  }

  /** Notes the demand and, if the permits are here, holds the charge. */
  synchronized boolean spend(Charge charge, long now, Store.Listener request) {
    catchUp(now);
    demand += (double) cost;
    Block block = blockToSpend(now);
    if (block == null) {
      return false;
    }
    block.left -= cost;
    level += (double) cost;
    charge.hold(block, 0);
    stand(charge);
    if (runsLow(URGENT_LEAD)) {
      refill(now, request.laneUnderLock());
    }
    return true;
  }

  synchronized boolean canSpend(long now) {
    return blockToSpend(now) != null;
  }

  /** Learns from the store's answer to a single charge, and takes a block if that was granted. */
  synchronized void learn(Charge charge, long now, Store.Listener request) {
    catchUp(now);
    note(charge);
    if (!charge.violated() && unspent() > 0) {
      stand(charge);
    }
    if (charge.held() && runsLow(URGENT_LEAD)) {
      refill(now, request.laneUnderLock());
    }
  }

  /**
   * Gives back the blocks that would not live until the next sweep, and refills a lease that is in
   * use. True if the lease has ended, as it does when its key is no longer busy.
   */
  synchronized boolean sweep(long now, Executor lane) {
    while (current != null && now + SWEEP_NANOS > current.expiresAt) {
      retire(current, now);
    }
    blockToSpend(now);
    if (now - updatedAt < SWEEP_NANOS && runsLow(SWEEP_LEAD)) {
      refill(now, lane);
    }
    boolean quiet = demand * decay(now - updatedAt) < (double) cost;
    if (quiet && unspent() == 0 && asked == 0) {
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

  private void catchUp(long now) {
    if (now > updatedAt) {
      demand *= decay(now - updatedAt);
      level = Math.max(0, level - (double) (now - updatedAt) * permitsPerNano);
      updatedAt = now;
    }
  }

  private static double decay(long nanos) {
    return Math.max(0, 1 - (double) nanos * (1 / HORIZON_NANOS));
  }

  private long unspent() {
    return (current == null ? 0 : current.left) + (next == null ? 0 : next.left);
  }

  /** A block that is spent stays until it expires or has a successor, to take refunds. */
  private @Nullable Block blockToSpend(long now) {
    while (current != null && (now >= current.expiresAt || (current.left < cost && next != null))) {
      retire(current, now);
    }
    return current != null && current.left >= cost ? current : null;
  }

  private void retire(Block block, long now) {
    current = next;
    next = null;
    block.giveBackUnspent(now);
  }

  private void note(Charge answer) {
    inStore = answer.remaining();
    double used =
        Math.min((double) (rate.burst() - inStore), (double) answer.resetNanos() * permitsPerNano);
    level = Math.max(0, used - (double) unspent());
  }

  private void stand(Charge charge) {
    long remaining = Math.max(0, rate.burst() - (long) Math.ceil(level));
    charge.stand(false, 0, remaining, (long) Math.ceil(level / permitsPerNano / 1000));
  }

  private boolean runsLow(double lead) {
    return asked == 0 && next == null && (double) unspent() <= demand * lead + (double) cost;
  }

  private void refill(long now, Executor lane) {
    long unspent = unspent();
    long target = Math.min((long) demand, Slack.lease(rate, inStore + unspent, store.nodes()));
    long size = (target - unspent) / cost * cost;
    if (ended || unspent > target / 2 || size < 2 * cost || demand < (double) cost * MIN_DEMAND) {
      return;
    }
    asked = size;
    Block block = new Block(like.withCost(size), now, lane);
    if (store.charge(new Charge[] {block.debit}, 1, now, block)) {
      block.answered(true);
    }
  }

  /** One debit in the store, and the receipt of every charge that is paid from it. */
  final class Block implements Store.Listener {
    private final Charge debit;
    private final long askedAt;
    private final long expiresAt;
    private final Executor lane;
    private @Nullable Object receipt;
    private long left;
    private boolean sealed;

    private Block(Charge debit, long now, Executor lane) {
      this.debit = debit;
      this.askedAt = now;
      this.expiresAt = now + LIFE_NANOS;
      this.lane = lane;
    }

    @Override
    public Executor lane() {
      return lane;
    }

    @Override
    public void answered(boolean decided) {
      synchronized (Lease.this) {
        asked = 0;
        if (!decided || !debit.held()) {
          inStore = 0;
          return;
        }
        receipt = debit.sharedReceipt();
        left = debit.cost();
        if (current == null) {
          current = this;
        } else {
          next = this;
        }
        note(debit);
        if (ended) {
          end(Math.max(askedAt, updatedAt));
        }
      }
    }

    /**
     * Makes a charge that this block paid for what it really cost. A refund returns to the block if
     * that is still here and has room. Anything else is the store's to settle, under the block's
     * receipt.
     */
    void settle(Charge charge, long realCost, long now) {
      synchronized (Lease.this) {
        long refund = cost - realCost;
        catchUp(now);
        level = Math.max(0, level - (double) refund);
        charge.letGo();
        boolean isHere = this == current || this == next;
        if (refund > 0 && isHere && unspent() + asked + refund <= rate.burst() / 100) {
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
      synchronized (Lease.this) {
        settle(charge, 0, now);
        stand(charge);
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
      long seal = sealed || permits == debit.cost() ? 0 : 1;
      sealed = true;
      if (seal > 0) {
        adjust(seal, false, now);
      }
      adjust(-permits - seal, unspent, now);
    }

    /** A charge is settled once, so each change to the debit is made on a copy. */
    private void adjust(long permits, boolean unspent, long now) {
      Charge copy = debit.withCost(debit.cost());
      copy.hold(requireNonNull(receipt), 0);
      copy.markUnspent(unspent);
      store.settle(copy, debit.cost() + permits, now);
    }
  }
}
