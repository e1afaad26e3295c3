package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;

/** A request whose keys one call can reach, so that the script decides it in one step. */
final class RedisSingleSlotCharge extends RedisScriptRequest {
  private final RedisHeldPermits receipts;
  private final Charge[] charges;
  private final CounterStore.ChargeListener listener;

  RedisSingleSlotCharge(
      RedisHeldPermits receipts,
      Charge[] charges,
      RedisCounterOperation[] operations,
      CounterStore.ChargeListener listener) {
    super(listener.scheduler(), operations);
    this.receipts = receipts;
    this.charges = charges;
    this.listener = listener;
  }

  @Override
  void completed(boolean decided) {
    boolean known = decided && receipts.isReadable(operations[0]);
    for (int i = 0; known && i < operations.length; i++) {
      RedisCounterOperation operation = operations[i];
      Charge charge = charges[i];
      charge.setResult(operation.violated(), operation.wait, operation.remaining, operation.reset);
      if (operation.taken()) {
        receipts.hold(charge, operation);
      } else if (operation.revoked() && operation.earlier == null) {
        // A slot's receipt changes as it is renewed, so the script was not given it.
        receipts.settle(charge, 0);
      } else if (operation.revoked()) {
        charge.clearHold();
      }
    }
    for (int i = 0; !decided && i < operations.length; i++) {
      RedisCounterOperation earlier = operations[i].earlier;
      if (earlier != null) {
        earlier.maybeReturned = true;
      }
    }
    listener.completed(known);
  }

  @Override
  void abandon() {
    for (RedisCounterOperation operation : operations) {
      receipts.undo(operation);
    }
  }
}
