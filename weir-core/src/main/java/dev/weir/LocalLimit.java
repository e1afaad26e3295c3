package dev.weir;

import dev.weir.Decision.Reason;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.ChargeFuture;
import dev.weir.limit.CounterStore;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.time.Clock;
import java.util.concurrent.CompletableFuture;

/** The counters in memory that a {@link RateLimiter} and all its views charge. */
class LocalLimit {
  final Algorithm algorithm;
  final Clock clock;
  private final LimitCounters counters;
  private final KeyHashSeed seed = KeyHashSeed.random();

  LocalLimit(Algorithm algorithm, LimitCounters counters, Clock clock) {
    this.algorithm = algorithm;
    this.counters = counters;
    this.clock = clock;
  }

  long fingerprint(long outer, CharSequence key) {
    return seed.fingerprint(outer, key);
  }

  long fingerprint(long outer, long key) {
    return seed.fingerprint(outer, key);
  }

  Decision take(long key, Rate rate, long permits) {
    long waitNanos = counters.takeNow(key, rate, permits);
    if (waitNanos >= 0) {
      return Decision.GRANTED;
    }
    return new Decision(
        waitNanos == LimitCounters.NEVER ? Reason.TOO_LARGE : Reason.RATE_LIMITED, -waitNanos);
  }

  /** The future never fails. */
  CompletableFuture<Reservation> reserve(long key, Rate rate, long permits, long maxWaitNanos) {
    return CompletableFuture.completedFuture(inMemory(charge(key, rate, permits, maxWaitNanos)));
  }

  final boolean reservesAhead() {
    return algorithm == Algorithm.TOKEN_BUCKET || algorithm == Algorithm.LEAKY_BUCKET;
  }

  final Charge charge(long key, Rate rate, long permits, long maxWaitNanos) {
    return new Charge(counters, key, rate, permits, reservesAhead() ? maxWaitNanos : 0, false);
  }

  final Reservation inMemory(Charge charge) {
    long now = clock.nanos();
    CounterStore.memory().charge(new Charge[] {charge}, 1, now, new ChargeFuture());
    return Reservation.of(CounterStore.memory(), charge, clock, now);
  }
}
