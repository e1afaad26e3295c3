package dev.weir.abuse;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Carries visits from any thread to the detector's one. Nobody ever waits for it. */
public final class AbuseSampleQueue {
  /** The most visits that may wait. Any more are dropped, and counted. */
  public static final int CAPACITY = 65_536;

  private final Queue<AbuseRequestSample> visits = new ConcurrentLinkedQueue<>();

  /** Places taken, which is never less than the visits that wait. */
  private final AtomicInteger taken = new AtomicInteger();

  private final LongAdder dropped = new LongAdder();

  public void offer(AbuseRequestSample visit) {
    if (taken.incrementAndGet() <= CAPACITY) {
      visits.add(visit);
    } else {
      taken.decrementAndGet();
      dropped.increment();
    }
  }

  /** Hands over those that wait now, oldest first, so it ends however fast more come. */
  public void drainTo(Consumer<AbuseRequestSample> reader) {
    int waiting = taken.get();
    if (waiting == 0) {
      return;
    }
    int read = 0;
    try {
      while (read < waiting) {
        AbuseRequestSample visit = visits.poll();
        if (visit == null) {
          break;
        }
        read++;
        reader.accept(visit);
      }
    } finally {
      taken.addAndGet(-read);
    }
  }

  public long dropped() {
    return dropped.sum();
  }
}
