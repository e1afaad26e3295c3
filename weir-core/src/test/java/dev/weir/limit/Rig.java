package dev.weir.limit;

import dev.weir.time.FakeClock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** One limit on a fake clock. */
final class Rig {
  static final long KEY = 42;

  final Algorithm algorithm;
  final FakeClock clock;
  final LimitCounters counters;
  Rate rate;
  Duration maxWait = Duration.ZERO;

  Rig(Algorithm algorithm, Rate rate) {
    this(algorithm, rate, 1_000_000);
  }

  Rig(Algorithm algorithm, Rate rate, int maxKeys) {
    this(algorithm, rate, maxKeys, ZoneOffset.UTC, new FakeClock());
  }

  Rig(Algorithm algorithm, Rate rate, int maxKeys, ZoneId zone, FakeClock clock) {
    this.algorithm = algorithm;
    this.clock = clock;
    this.rate = rate;
    this.counters = new LimitCounters(algorithm, rate.period(), zone, maxKeys, clock);
  }

  static Rate bucket(long count, Duration period, long burst) {
    return new Rate(count, Period.of(period), burst);
  }

  static void decide(long now, Charge... charges) {
    CounterStore.memory().charge(charges, charges.length, now, null);
  }

  Charge prepare(long key, long cost) {
    return new Charge(counters, key, rate, cost, maxWait.toNanos(), false);
  }

  Charge charge(long key, long cost) {
    Charge charge = prepare(key, cost);
    decide(clock.nanos(), charge);
    return charge;
  }

  Charge charge() {
    return charge(KEY, 1);
  }

  /** How many of so many requests pass, at one instant. */
  int passes(long key, int requests) {
    int passed = 0;
    for (int i = 0; i < requests; i++) {
      passed += counters.take(key, rate, 1, maxWait.toNanos(), clock.nanos()) >= 0 ? 1 : 0;
    }
    return passed;
  }

  int passes(int requests) {
    return passes(KEY, requests);
  }

  void giveBack(Charge charge) {
    CounterStore.memory().giveBack(charge, clock.nanos());
  }
}
