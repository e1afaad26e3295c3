package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A request whose keys lie in several slots of a Cluster. It is decided here, on its scheduler, by
 * the same rule as in the script, and what it took for nothing is given back.
 *
 * <p>All of its limits are asked at once. Were all also taken at once, two requests could each get
 * one limit's last permit and both be refused. So in that first round only the tightest limit is
 * taken, and any that has room for a thousand more such requests. The others are only looked at,
 * and are then taken one by one, tightest first.
 */
final class RedisCrossSlotCharge {
  private static final Comparator<ChargePart> TIGHTEST_FIRST =
      Comparator.<ChargePart, Boolean>comparing(part -> part.charge.shadow())
          .thenComparingLong(part -> part.operation.rate.burst() / part.operation.cost)
          .thenComparingLong(part -> part.operation.counter.family().digest());

  private final RedisHeldPermits receipts;
  private final CounterStore.ChargeListener listener;
  private final long deadline;
  private final List<ChargePart> parts = new ArrayList<>();
  private final List<Charge> heldBefore = new ArrayList<>(0);
  private int pendingReplies;
  private boolean failed;

  /** No round starts once {@link System#nanoTime} has passed the deadline. */
  RedisCrossSlotCharge(
      RedisHeldPermits receipts, CounterStore.ChargeListener listener, long deadline) {
    this.receipts = receipts;
    this.listener = listener;
    this.deadline = deadline;
  }

  void start(Charge[] charges, RedisCounterOperation[] operations) {
    for (int i = 0; i < operations.length; i++) {
      if (charges[i].held()) {
        heldBefore.add(charges[i]);
      } else {
        parts.add(new ChargePart(charges[i], operations[i]));
      }
    }
    parts.sort(TIGHTEST_FIRST);
    pendingReplies = parts.size();
    if (parts.isEmpty()) {
      listener.scheduler().execute(this::proceed);
    }
    for (int i = 0; i < parts.size(); i++) {
      ask(parts.get(i), i == 0 ? RedisCounterOperation.LAST : RedisCounterOperation.IF_PLENTY);
    }
  }

  private void ask(ChargePart part, int ending) {
    receipts.batchers.send(new PartRequest(part, ending), listener.ioThread());
  }

  private void proceed() {
    if (failed) {
      fail();
      return;
    }
    long hold = 0;
    for (ChargePart part : parts) {
      hold =
          Math.max(
              hold,
              part.reserves() && part.operation.wait != Long.MAX_VALUE ? part.operation.wait : 0);
    }
    boolean refused = false;
    for (ChargePart part : parts) {
      refused |= part.isViolated(hold) && !part.charge.shadow();
    }
    for (ChargePart part : parts) {
      if (!refused && part.isWanted(hold) && !part.operation.taken()) {
        takeNext(part);
        return;
      }
    }
    finish(hold, refused);
  }

  private void takeNext(ChargePart part) {
    if (System.nanoTime() - deadline > 0) {
      fail();
      return;
    }
    pendingReplies = 1;
    part.operation = RedisCounterOperation.of(part.operation.counter, part.charge);
    ask(part, RedisCounterOperation.LAST);
  }

  private void finish(long hold, boolean refused) {
    for (ChargePart part : parts) {
      RedisCounterOperation operation = part.operation;
      boolean kept = !refused && part.isWanted(hold);
      long back = operation.taken() && !kept ? operation.cost : 0;
      long remaining = Math.min(operation.rate.burst(), operation.remaining + back);
      part.charge.setResult(part.isViolated(hold), operation.wait, remaining, operation.reset);
      if (kept) {
        receipts.hold(part.charge, operation);
      } else {
        receipts.undo(operation);
      }
    }
    if (refused) {
      heldBefore.forEach(charge -> receipts.settle(charge, 0));
    }
    listener.completed(true);
  }

  private void fail() {
    for (ChargePart part : parts) {
      if (part.replied) {
        receipts.undo(part.operation);
      }
    }
    listener.completed(false);
  }

  /** A charge, and the latest that was asked for it. */
  private static final class ChargePart {
    final Charge charge;
    RedisCounterOperation operation;

    /** Until it is, the operation is not this scheduler's to read or to undo. */
    boolean replied;

    ChargePart(Charge charge, RedisCounterOperation operation) {
      this.charge = charge;
      this.operation = operation;
    }

    boolean reserves() {
      return operation.maxWait > 0 && !charge.shadow();
    }

    boolean isViolated(long hold) {
      return operation.wait > (operation.maxWait > 0 ? operation.maxWait : hold);
    }

    boolean isWanted(long hold) {
      return !isViolated(hold) && (hold == 0 || reserves());
    }
  }

  private final class PartRequest extends RedisScriptRequest {
    private final ChargePart part;
    private final int ending;

    PartRequest(ChargePart part, int ending) {
      super(listener.scheduler(), part.operation);
      this.part = part;
      this.ending = ending;
    }

    @Override
    int ending() {
      return ending;
    }

    @Override
    void completed(boolean decided) {
      part.replied = decided && receipts.isReadable(operations[0]);
      failed |= !part.replied;
      if (--pendingReplies == 0) {
        proceed();
      }
    }

    @Override
    void abandon() {
      receipts.undo(operations[0]);
    }
  }
}
