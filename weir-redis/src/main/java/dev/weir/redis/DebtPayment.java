package dev.weir.redis;

import java.util.function.Consumer;

/** Charges permits that were spent without Redis, and reports whether Redis rejected them. */
final class DebtPayment extends ScriptRequest {
  private final Consumer<Boolean> rejected;
  private boolean sent;

  DebtPayment(CounterOperation line, Consumer<Boolean> rejected) {
    super(null, line);
    this.rejected = rejected;
  }

  @Override
  void leaving() {
    sent = true;
  }

  @Override
  void answered(boolean decided) {
    rejected.accept(decided ? lines[0].unreadable() : !sent);
  }
}
