package dev.weir.scale.surge;

import dev.weir.limit.CounterStore;
import dev.weir.limit.LimitCounters;
import dev.weir.scale.FleetCounters;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A signal that any node of a fleet can raise, that all can see, and that expires unless it is
 * raised again. So it outlasts neither a node that dies nor a store that fails. Thread-safe.
 *
 * <p>It is a sliding window in the store: a charge raises it, and it stays raised until it is
 * whole.
 */
final class FleetSignal {
  private static final long ROOM = 1_000_000;

  private final FleetCounters counters;
  private final AtomicLong raisedUntil = new AtomicLong(Long.MIN_VALUE);

  FleetSignal(CounterStore store, String name, Duration burns, Clock clock) {
    this.counters = new FleetCounters(store, name, burns, clock);
  }

  /** As far as this node has heard. */
  boolean isRaised(long now) {
    return now < raisedUntil.get();
  }

  /**
   * Raises it or only looks at it, and does not wait.
   *
   * @param onLit runs, on any thread, if it turns out to be raised and was not known to be
   */
  @SuppressWarnings("FutureReturnValueIgnored") // It is visited again in a second.
  void exchange(boolean light, long now, Runnable onLit) {
    // A cost that can never fit takes nothing.
    counters
        .add(LimitCounters.NO_KEY, light ? 1 : ROOM + 1, ROOM, now)
        .thenAccept(
            charge -> {
              if (charge.resetNanos() > 0
                  && raisedUntil.getAndAccumulate(now + charge.resetNanos(), Math::max) <= now) {
                onLit.run();
              }
            });
  }
}
