package dev.weir;

import dev.weir.Decision.Reason;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.ChargeFuture;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.share.SharedStore;
import dev.weir.time.Clock;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;

/** A limit that counts in a shared store, and in memory only while that is unavailable. */
final class SharedLimit extends LocalLimit {
  /** No policy's {@code per} reads so, which keeps these counters apart from a gateway's. */
  private static final String KEYED_BY = "library";

  private final SharedStore store;
  private final KeyHashSeed fleetSeed;
  private final SharedCounterKey.CounterNamespace space;
  private final LimitStore.OnFailure onFailure;

  SharedLimit(
      Algorithm algorithm,
      LimitCounters counters,
      ZoneId zone,
      LimitStore store,
      String name,
      LimitStore.OnFailure onFailure) {
    super(algorithm, counters, Clock.system());
    this.store = store.store;
    this.fleetSeed = store.seed;
    this.space =
        new SharedCounterKey.CounterNamespace(name, KEYED_BY, algorithm, counters.period(), zone);
    this.onFailure = onFailure;
  }

  @Override
  long fingerprint(long outer, CharSequence key) {
    return fleetSeed.fingerprint(outer, key);
  }

  @Override
  long fingerprint(long outer, long key) {
    return fleetSeed.fingerprint(outer, key);
  }

  @Override
  Decision take(long key, Rate rate, long permits) {
    return reserve(key, rate, permits, 0).join();
  }

  @Override
  CompletableFuture<Reservation> reserve(long key, Rate rate, long permits, long maxWaitNanos) {
    // Anyone may know the fleet's seed, so this node's table hashes the key again under its own.
    long own = key == LimitCounters.NO_KEY ? key : super.fingerprint(0, key);
    Charge charge = charge(own, rate, permits, maxWaitNanos);
    charge.share(new SharedCounterKey(space, key));
    long now = clock.nanos();
    ChargeFuture decision = new ChargeFuture();
    if (store.charge(new Charge[] {charge}, 1, now, decision)) {
      return CompletableFuture.completedFuture(Reservation.of(store, charge, clock, now));
    }
    return decision.thenApply(
        decided ->
            decided
                ? Reservation.of(store, charge, clock, clock.nanos())
                : withoutStore(own, charge, maxWaitNanos));
  }

  private Reservation withoutStore(long own, Charge charge, long maxWaitNanos) {
    boolean neverFits = charge.rate().neverFits(space.algorithm(), charge.cost());
    return switch (neverFits ? LimitStore.OnFailure.LOCAL : onFailure) {
      case LOCAL -> {
        Charge share =
            charge(
                own,
                charge.rate().shareOf(store.nodes(), charge.cost()),
                charge.cost(),
                maxWaitNanos);
        Reservation reserved = inMemory(share);
        if (share.held()) {
          store.chargeLater(charge, charge.cost(), true, clock.nanos());
        }
        yield reserved;
      }
      case ALLOW -> {
        store.chargeLater(charge, charge.cost(), false, clock.nanos());
        yield new Reservation(Reason.GRANTED, 0, store, charge, clock, 0);
      }
      case REFUSE ->
          new Reservation(Reason.STORE_AWAY, Decision.GUESS_NANOS, store, charge, clock, 0);
    };
  }
}
