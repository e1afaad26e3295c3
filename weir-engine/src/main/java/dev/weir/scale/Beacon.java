package dev.weir.scale;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Counters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedKey;
import dev.weir.limit.Store;
import dev.weir.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A sign that any node of a fleet can light, all can see, and that goes out unless it is lit again.
 * So it outlasts neither a node that dies nor a store that fails. Thread-safe.
 *
 * <p>It is a sliding window in the store: a charge lights it, and it is lit until it is whole.
 */
final class Beacon {
  private static final long ROOM = 1_000_000;

  private final Store store;
  private final Rate rate;
  private final Counters counters;
  private final SharedKey key;
  private final AtomicLong litUntil = new AtomicLong(Long.MIN_VALUE);

  Beacon(Store store, String name, Duration burns, Clock clock) {
    this.store = store;
    this.rate = Rate.of(ROOM, burns);
    Algorithm window = Algorithm.SLIDING_WINDOW;
    this.counters = new Counters(window, rate.period(), ZoneOffset.UTC, 1, clock);
    this.key =
        new SharedKey(
            new SharedKey.Space(name, "", window, rate.period(), ZoneOffset.UTC), Counters.NO_KEY);
  }

  /** As far as this node has heard. */
  boolean isLit(long now) {
    return now < litUntil.get();
  }

  /**
   * Lights it or only looks at it, and does not wait.
   *
   * @param onLit runs, on any thread, if it turns out to be lit and was not known to be
   */
  void visit(boolean light, long now, Runnable onLit) {
    // A cost that can never fit takes nothing, and in shadow no refusal is remembered.
    Charge charge = new Charge(counters, Counters.NO_KEY, rate, light ? 1 : ROOM + 1, 0, true);
    charge.share(key);
    Store.Listener listener =
        new Store.Listener() {
          @Override
          public Executor lane() {
            return ForkJoinPool.commonPool();
          }

          @Override
          public void answered(boolean decided) {
            if (decided
                && charge.resetNanos() > 0
                && litUntil.getAndAccumulate(now + charge.resetNanos(), Math::max) <= now) {
              onLit.run();
            }
          }
        };
    if (store.charge(new Charge[] {charge}, 1, now, listener)) {
      listener.answered(true);
    }
  }
}
