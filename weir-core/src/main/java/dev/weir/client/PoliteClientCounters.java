package dev.weir.client;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The running totals behind {@link PoliteClient.Counts}. */
final class PoliteClientCounters {
  final AtomicLong calls = new AtomicLong();
  final LongAdder retries = new LongAdder();
  final LongAdder overBudget = new LongAdder();
  private final LongAdder waits = new LongAdder();
  private final LongAdder waitedMicros = new LongAdder();

  void waited(long nanos) {
    waits.increment();
    waitedMicros.add(nanos / 1000);
  }

  PoliteClient.Counts counts() {
    Duration waited = Duration.ofMillis(waitedMicros.sum() / 1000);
    return new PoliteClient.Counts(
        calls.get(), retries.sum(), overBudget.sum(), waits.sum(), waited);
  }
}
