package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Makes the charges of one limit. */
record Limit(SharedCounterKey.CounterNamespace space, Rate rate, LimitCounters counters) {
  /** So long that no test sees a permit come back or a window end. */
  static final Duration AGES = Duration.ofDays(3660);

  static Limit of(String name, Algorithm algorithm, long count) {
    return of(name, algorithm, Rate.of(count, AGES), ZoneOffset.UTC);
  }

  static Limit of(String name, Algorithm algorithm, Rate rate, ZoneId zone) {
    return new Limit(
        new SharedCounterKey.CounterNamespace(name, "ip", algorithm, rate.period(), zone),
        rate,
        new LimitCounters(algorithm, rate.period(), zone, 1, new FakeClock()));
  }

  Charge charge(long key) {
    return charge(key, 1);
  }

  /** A leaky bucket's queue holds its count. */
  Charge charge(long key, long cost) {
    long period = rate.period().nanos();
    long wait = space.algorithm() == Algorithm.LEAKY_BUCKET ? period - period / rate.count() : 0;
    Charge charge = new Charge(counters, key, rate, cost, wait, false);
    charge.share(new SharedCounterKey(space, key));
    return charge;
  }

  String key(long fingerprint) {
    return new String(new RedisLimitKeys("shop", space, RedisStore.LEASE).key(fingerprint), UTF_8);
  }
}
