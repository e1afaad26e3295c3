package dev.weir.redis;

import java.util.function.Consumer;

/** Charges permits that were spent without Redis, and reports whether Redis rejected them. */
final class OutageUsageReport extends RedisScriptRequest {
  private final Consumer<Boolean> rejected;
  private boolean sent;

  OutageUsageReport(RedisCounterOperation operation, Consumer<Boolean> rejected) {
    super(null, operation);
    this.rejected = rejected;
  }

  @Override
  void beforeSend() {
    sent = true;
  }

  @Override
  void completed(boolean decided) {
    rejected.accept(decided ? operations[0].unreadable() : !sent);
  }
}
