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
final class RedisReceipts {
  final ScriptBatchers outboxes;
  private final Consumer<String> log;
  private final Set<Slot> slots = ConcurrentHashMap.newKeySet();
  private final Set<RedisKeyFamily> reported = ConcurrentHashMap.newKeySet();

  RedisReceipts(ScriptBatchers outboxes, Consumer<String> log) {
    this.outboxes = outboxes;
    this.log = log;
  }

  /** Whether the line could be answered. The first time that a limit's could not, it says so. */
  boolean isReadable(CounterOperation line) {
    if (line.unreadable() && !line.noRoom && reported.add(line.counter.family())) {
      log.accept(
          "Redis holds a value that this version cannot read, at "
              + new String(line.counter.key(), StandardCharsets.UTF_8)
              + " or another key of its request. It is left alone, and on_failure applies.");
    }
    return !line.unreadable();
  }

  /** Hands a charge the permits that a line took. */
  void hold(Charge charge, CounterOperation line) {
    Object receipt = line;
    if (line.counter.family().isInFlight()) {
      Slot slot = new Slot(line);
      slots.add(slot);
      receipt = slot;
    }
    charge.hold(receipt, line.wait * 1000);
  }

  void settle(Charge charge, long cost) {
    Object receipt = charge.sharedReceipt();
    charge.letGo();
    if (receipt instanceof Slot slot) {
      slot.free();
    } else if (receipt instanceof CounterOperation line && cost > line.cost) {
      send(line.adjust(0, cost - line.cost));
    } else if (receipt instanceof CounterOperation line
        && cost < line.cost
        && !line.maybeReturned) {
      long back = line.cost - cost;
      send(LeaseCharge.isUnspent(charge) ? line.returnUnspent(back) : line.adjust(back, 0));
    }
  }

  /** Gives back what a line took, if anything, for no charge will hold it. */
  void undo(CounterOperation line) {
    if (line.taken()) {
      send(line.adjust(line.cost, 0));
    }
  }

  void renewSlots() {
    slots.forEach(Slot::renew);
  }

  void freeSlots() {
    slots.forEach(Slot::free);
  }

  void send(CounterOperation line) {
    outboxes.shared(line).add(new ScriptRequest(null, line));
  }

  /**
   * Permits in flight, whose receipt changes with each renewal. One that is freed is free for its
   * caller's next request, wherever its renewal has got to.
   */
  private final class Slot {
    private final CounterOperation first;

    /** Null once a renewal has failed: it may have run, so the old receipt cannot be used again. */
    private @Nullable CounterOperation receipt;

    private @Nullable Renewal renewal;
    private boolean freed;

    Slot(CounterOperation first) {
      this.first = first;
      this.receipt = first;
    }

    void renew() {
      Renewal next;
      synchronized (this) {
        if (renewal != null || freed) {
          return;
        }
        next = new Renewal(exchangeFor(first.cost));
        renewal = next;
      }
      next.outbox.add(next);
    }

    void free() {
      slots.remove(this);
      CounterOperation last;
      Renewal pending;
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
        pending.outbox.pause();
      } else if (last != null) {
        undo(last);
      }
    }

    private CounterOperation exchangeFor(long permits) {
      return receipt == null ? first.adjust(0, permits) : receipt.adjust(first.cost, permits);
    }

    private final class Renewal extends ScriptRequest {
      final ScriptBatcher outbox = outboxes.shared(first);
      boolean sent;

      /** The slot was freed with this on its way, so the outbox waits for the new receipt. */
      boolean overtaken;

      Renewal(CounterOperation line) {
        super(null, line);
      }

      @Override
      void leaving() {
        synchronized (Slot.this) {
          sent = true;
          if (freed) {
            lines[0] = exchangeFor(0);
          }
        }
      }

      @Override
      void answered(boolean decided) {
        boolean taken = decided && lines[0].taken();
        synchronized (Slot.this) {
          renewal = null;
          receipt = taken ? lines[0] : null;
          if (!overtaken) {
            return;
          }
        }
        if (taken) {
          outbox.add(new ScriptRequest(null, lines[0].adjust(first.cost, 0)), true);
        }
        outbox.resume();
      }
    }
  }
}
