package dev.weir.scale;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.ChargeFuture;
import dev.weir.limit.CounterStore;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;

/**
 * Numbers that a fleet's nodes add to and read, and that fade. Each is a sliding window in the
 * store. Thread-safe, and nothing waits: a result comes on any thread, or never if the store fails.
 */
public final class FleetCounters {
  private final CounterStore store;
  private final Duration lasts;
  private final LimitCounters counters;
  private final SharedCounterKey.CounterNamespace space;

  public FleetCounters(CounterStore store, String name, Duration lasts, Clock clock) {
    this.store = store;
    this.lasts = lasts;
    Algorithm window = Algorithm.SLIDING_WINDOW;
    Rate any = Rate.of(1, lasts);
    this.counters = new LimitCounters(window, any.period(), ZoneOffset.UTC, 1, clock);
    this.space =
        new SharedCounterKey.CounterNamespace(name, "", window, any.period(), ZoneOffset.UTC);
  }

  /** Adds to a number, unless that would take it past {@code most}. Gives the decided charge. */
  public CompletableFuture<Charge> add(long key, long amount, long most, long now) {
    // In shadow, no refusal is remembered.
    Charge charge =
        new Charge(counters, LimitCounters.NO_KEY, Rate.of(most, lasts), amount, 0, true);
    charge.shareDirectly(new SharedCounterKey(space, key));
    ChargeFuture decided = new ChargeFuture(ForkJoinPool.commonPool());
    if (store.charge(new Charge[] {charge}, 1, now, decided)) {
      return CompletableFuture.completedFuture(charge);
    }
    return decided.thenCompose(
        succeeded ->
            succeeded ? CompletableFuture.completedFuture(charge) : new CompletableFuture<>());
  }

  /** A cost that can never fit takes nothing. */
  public CompletableFuture<Long> read(long key, long now) {
    long room = Rate.MAX_COUNT - 1;
    return add(key, room + 1, room, now).thenApply(charge -> room - charge.remaining());
  }
}
