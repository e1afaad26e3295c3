package dev.weir.scale.learn;

import dev.weir.limit.CounterStore;
import dev.weir.limit.Rate;
import dev.weir.scale.FleetCounters;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * How the nodes that share a learning limit come to one series and one rate.
 *
 * <p>Each sees only its part of a key's use, so after a step each adds its parts to sums in the
 * store, and a little later reads the sums. The keys are those with the lowest fingerprints, which
 * every node picks alike. The busiest were rejected: each node would pick others, and no sum would
 * be whole.
 *
 * <p>Their histories still differ, as one has just started, so each bids its rate for the step and
 * all apply the highest bid.
 */
@SuppressWarnings("FutureReturnValueIgnored") // What the store loses is a gap, or is asked again.
final class FleetRateAgreement {
  /** Twice those that are read, for a node that has more keys than another. */
  private static final int KEYS_TOLD = 400;

  private static final int KEYS_READ = 200;
  private static final long INVALID = 1;

  final CounterStore store;
  private final FleetCounters uses;
  private final FleetCounters bids;

  FleetRateAgreement(CounterStore store, String name, UsageTimeSteps timeSteps, Clock clock) {
    this.store = store;
    this.uses = new FleetCounters(store, "/use/" + name, Duration.ofMinutes(2), clock);
    this.bids =
        new FleetCounters(
            store, "/learn/" + name, Duration.ofMillis(2 * timeSteps.stepMillis()), clock);
  }

  void tell(UsageSample own, long now) {
    if (own.invalid()) {
      uses.add(slot(own.step(), INVALID), 1, Rate.MAX_COUNT, now);
    }
    for (long key : keys(own, KEYS_TOLD)) {
      long peak = (long) Math.ceil(own.peaks().getOrDefault(key, 0d));
      if (peak > 0) {
        uses.add(slot(own.step(), key), Math.min(peak, Rate.MAX_COUNT), Rate.MAX_COUNT, now);
      }
    }
  }

  /** The fleet's {@link UsageSample#value}, once every node has told its own. */
  CompletableFuture<Double> total(UsageSample own, long now) {
    List<CompletableFuture<Long>> sums =
        keys(own, KEYS_READ).stream().map(key -> uses.read(slot(own.step(), key), now)).toList();
    return CompletableFuture.allOf(sums.toArray(CompletableFuture<?>[]::new))
        .thenCombine(
            uses.read(slot(own.step(), INVALID), now),
            (all, spoilt) -> {
              double peak =
                  UsageSample.busy(sums.stream().map(sum -> (double) sum.join()).toList());
              return spoilt > 0 || own.isGap()
                  ? Double.NaN
                  : own.valueOf(Math.max(peak, UsageSample.busy(own.peaks().values())));
            });
  }

  /**
   * Raises the step's highest bid to this one, and gives the highest. Until a step has a bid, the
   * last step's stands.
   *
   * @param bid 0 for none, which is also the result if no node has one
   */
  CompletableFuture<Long> bid(long step, long bid, long now) {
    return bids.read(slot(step, 0), now)
        .thenCompose(
            highest -> {
              if (bid > highest) {
                // If another node gets in between, this adds too little or nothing, never too much.
                return bids.add(slot(step, 0), bid - highest, bid, now).thenApply(done -> bid);
              }
              return highest > 0
                  ? CompletableFuture.completedFuture(highest)
                  : bids.read(slot(step - 1, 0), now);
            });
  }

  private static List<Long> keys(UsageSample sample, int most) {
    return sample.peaks().keySet().stream().sorted().limit(most).toList();
  }

  private static long slot(long step, long key) {
    return (step * 0x9E3779B97F4A7C15L ^ key) | Long.MIN_VALUE;
  }
}
