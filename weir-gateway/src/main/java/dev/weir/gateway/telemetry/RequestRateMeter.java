package dev.weir.gateway.telemetry;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Requests a second, over the last one to two seconds. Any thread counts and reads; one ticks. */
final class RequestRateMeter {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  private record CountSample(long count, long at) {}

  private final LongAdder count = new LongAdder();
  private volatile CountSample older;
  private CountSample newer;

  RequestRateMeter(long now) {
    newer = new CountSample(0, now);
    older = newer;
  }

  void count() {
    count.increment();
  }

  void tick(long now) {
    if (now - newer.at >= SECOND) {
      older = newer;
      newer = new CountSample(count.sum(), now);
    }
  }

  double perSecond(long now) {
    CountSample from = older;
    return (double) (count.sum() - from.count) * SECOND / Math.max(SECOND, now - from.at);
  }
}
