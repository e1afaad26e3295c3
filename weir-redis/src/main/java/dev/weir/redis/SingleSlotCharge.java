package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;

/** A request whose keys one call can reach, so that the script decides it in one step. */
final class SingleSlotCharge extends ScriptRequest {
  private final RedisReceipts ledger;
  private final Charge[] charges;
  private final CounterStore.Listener listener;

  SingleSlotCharge(
      RedisReceipts ledger,
      Charge[] charges,
      CounterOperation[] lines,
      CounterStore.Listener listener) {
    super(listener.lane(), lines);
    this.ledger = ledger;
    this.charges = charges;
    this.listener = listener;
  }

  @Override
  void answered(boolean decided) {
    boolean known = decided && ledger.isReadable(lines[0]);
    for (int i = 0; known && i < lines.length; i++) {
      CounterOperation line = lines[i];
      Charge charge = charges[i];
      charge.stand(line.violated(), line.wait, line.remaining, line.reset);
      if (line.taken()) {
        ledger.hold(charge, line);
      } else if (line.revoked() && line.earlier == null) {
        // A slot's receipt changes as it is renewed, so the script was not given it.
        ledger.settle(charge, 0);
      } else if (line.revoked()) {
        charge.letGo();
      }
    }
    for (int i = 0; !decided && i < lines.length; i++) {
      CounterOperation earlier = lines[i].earlier;
      if (earlier != null) {
        earlier.maybeReturned = true;
      }
    }
    listener.answered(known);
  }

  @Override
  void abandon() {
    for (CounterOperation line : lines) {
      ledger.undo(line);
    }
  }
}
