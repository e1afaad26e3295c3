package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.LeaseCharge;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What this node holds in Redis: it sends orders, hands out receipts and takes them back.
 *
 * <p>A slot in flight is logged in Redis for the length of a lease. While its request lives it is
 * given back and taken again in one step, so a slot that is lost in any way frees itself, whatever
 * else its node goes on holding.
 */
final class RedisHeldPermits {
  final RedisBatcherSelector batchers;
  private final Consumer<String> log;
  private final Set<InFlightReceipt> slots = ConcurrentHashMap.newKeySet();
  private final Set<RedisLimitKeys> reported = ConcurrentHashMap.newKeySet();

  RedisHeldPermits(RedisBatcherSelector batchers, Consumer<String> log) {
    this.batchers = batchers;
    this.log = log;
  }

  /**
   * Whether the operation could be decided. The first time that a limit's could not, it says so.
   */
  boolean isReadable(RedisCounterOperation operation) {
    if (operation.unreadable() && !operation.noRoom && reported.add(operation.counter.family())) {
      log.accept(
          "Redis holds a value that this version cannot read, at "
              + new String(operation.counter.key(), StandardCharsets.UTF_8)
              + " or another key of its request. It is left alone, and on_failure applies.");
    }
    return !operation.unreadable();
  }

  /** Hands a charge the permits that an operation took. */
  void hold(Charge charge, RedisCounterOperation operation) {
    Object receipt = operation;
    if (operation.counter.family().isInFlight()) {
      InFlightReceipt slot = new InFlightReceipt(operation);
      slots.add(slot);
      receipt = slot;
    }
    charge.hold(receipt, operation.wait * 1000);
  }

  void settle(Charge charge, long cost) {
    Object receipt = charge.sharedReceipt();
    charge.clearHold();
    if (receipt instanceof InFlightReceipt slot) {
      slot.free();
    } else if (receipt instanceof RedisCounterOperation operation && cost > operation.cost) {
      send(operation.adjust(0, cost - operation.cost));
    } else if (receipt instanceof RedisCounterOperation operation
        && cost < operation.cost
        && !operation.maybeReturned) {
      long back = operation.cost - cost;
      send(
          LeaseCharge.isUnspent(charge)
              ? operation.returnUnspent(back)
              : operation.adjust(back, 0));
    }
  }

  /** Gives back what an operation took, if anything, for no charge will hold it. */
  void undo(RedisCounterOperation operation) {
    if (operation.taken()) {
      send(operation.adjust(operation.cost, 0));
    }
  }

  void renewSlots() {
    slots.forEach(InFlightReceipt::renew);
  }

  void freeSlots() {
    slots.forEach(InFlightReceipt::free);
  }

  void send(RedisCounterOperation operation) {
    batchers.shared(operation).add(new RedisScriptRequest(null, operation));
  }

  /**
   * Permits in flight, whose receipt changes with each renewal. One that is freed is free for its
   * client's next request, wherever its renewal has got to.
   */
  private final class InFlightReceipt {
    private final RedisCounterOperation first;

    /** Null once a renewal has failed: it may have run, so the old receipt cannot be used again. */
    private @Nullable RedisCounterOperation receipt;

    private @Nullable SlotRenewal renewal;
    private boolean freed;

    InFlightReceipt(RedisCounterOperation first) {
      this.first = first;
      this.receipt = first;
    }

    void renew() {
      SlotRenewal next;
      synchronized (this) {
        if (renewal != null || freed) {
          return;
        }
        next = new SlotRenewal(exchangeFor(first.cost));
        renewal = next;
      }
      next.batcher.add(next);
    }

    void free() {
      slots.remove(this);
      RedisCounterOperation last;
      SlotRenewal pending;
      synchronized (this) {
        if (freed) {
          return;
        }
        freed = true;
        last = renewal == null ? receipt : null;
        pending = renewal != null && renewal.sent ? renewal : null;
        if (pending != null) {
          pending.overtaken = true;
        }
      }
      if (pending != null) {
        pending.batcher.pause();
      } else if (last != null) {
        undo(last);
      }
    }

    private RedisCounterOperation exchangeFor(long permits) {
      return receipt == null ? first.adjust(0, permits) : receipt.adjust(first.cost, permits);
    }

    private final class SlotRenewal extends RedisScriptRequest {
      final RedisScriptBatcher batcher = batchers.shared(first);
      boolean sent;

      /** The slot was freed with this on its way, so the batcher waits for the new receipt. */
      boolean overtaken;

      SlotRenewal(RedisCounterOperation operation) {
        super(null, operation);
      }

      @Override
      void beforeSend() {
        synchronized (InFlightReceipt.this) {
          sent = true;
          if (freed) {
            operations[0] = exchangeFor(0);
          }
        }
      }

      @Override
      void completed(boolean decided) {
        boolean taken = decided && operations[0].taken();
        synchronized (InFlightReceipt.this) {
          renewal = null;
          receipt = taken ? operations[0] : null;
          if (!overtaken) {
            return;
          }
        }
        if (taken) {
          batcher.add(new RedisScriptRequest(null, operations[0].adjust(first.cost, 0)), true);
        }
        batcher.resume();
      }
    }
  }
}
