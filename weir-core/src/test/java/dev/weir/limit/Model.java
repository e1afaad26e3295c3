package dev.weir.limit;

import static java.math.BigInteger.ZERO;
import static java.math.BigInteger.valueOf;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * One key under each algorithm, written naively: a list of every charge, unbounded numbers, and
 * waits found by searching. Times are microseconds.
 */
final class Model {
  static final long NEVER = -1;

  /** A charge that was let through. */
  static final class Entry {
    long at;
    long cost;
    long count;
    long expiry;
  }

  private final Algorithm algorithm;
  private final long period;
  private final List<Entry> entries = new ArrayList<>();
  private Rate rate;

  /** A bucket's permits in use, times the period. */
  private BigInteger level = ZERO;

  private long now;

  Model(Algorithm algorithm, Rate rate) {
    this.algorithm = algorithm;
    this.period = rate.period().nanos() / 1000;
    this.rate = rate;
  }

  void touch(long time, Rate next) {
    level = levelAt(time);
    now = time;
    rate = next;
  }

  long waitFor(long cost) {
    long room =
        switch (algorithm) {
          case TOKEN_BUCKET -> rate.burst() - cost;
          case LEAKY_BUCKET -> 0;
          default -> rate.count() - cost;
        };
    return room < 0 ? NEVER : timeUntil(room);
  }

  long timeUntil(long target) {
    if (algorithm == Algorithm.IN_FLIGHT) {
      return usedAt(now) > target ? 1 : 0;
    }
    long low = 0;
    long high = ExactMath.MAX;
    while (low < high) {
      long middle = (low + high) / 2;
      if (usedAt(now + middle) <= target) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  long remaining(long maxWait) {
    if (algorithm == Algorithm.LEAKY_BUCKET) {
      BigInteger slack = valueOf(maxWait).multiply(valueOf(rate.count())).subtract(level);
      return slack.signum() < 0
          ? 0
          : slack.divide(valueOf(period)).add(valueOf(1)).min(valueOf(rate.burst())).longValue();
    }
    return Math.max(0, rate.burst() - usedAt(now));
  }

  Entry take(long cost) {
    Entry entry = new Entry();
    entry.at = now;
    entry.cost = cost;
    entry.count = rate.count();
    entry.expiry = Long.MAX_VALUE;
    if (algorithm == Algorithm.FIXED_WINDOW) {
      entry.expiry = (now / period + 1) * period;
    } else if (algorithm == Algorithm.SLIDING_WINDOW) {
      long tick = rate.count() > 128 ? (long) Math.ceil(period / 128.0) : 1;
      long newest = entries.stream().mapToLong(e -> e.expiry).max().orElse(0);
      entry.expiry = Math.max(newest, now + Math.floorMod(-now, tick) + period);
    }
    level = level.add(scaled(cost));
    entries.add(entry);
    return entry;
  }

  void giveBack(Entry entry, long time, Rate charged, long maxWait) {
    touch(time, rate);
    if (!isBucket()) {
      entries.remove(entry);
      return;
    }
    int index = entries.indexOf(entry);
    long later = entries.stream().skip(index + 1).mapToLong(e -> e.cost).sum();
    long capacity = algorithm == Algorithm.LEAKY_BUCKET ? 1 : charged.burst();
    if (later > 0 && maxWait > 0 && usedAt(now) > capacity) {
      return;
    }
    BigInteger older = level.subtract(scaled(later));
    BigInteger refill =
        valueOf(now - entry.at).multiply(valueOf(Math.max(entry.count, rate.count())));
    BigInteger unrefilled = scaled(entry.cost).subtract(refill);
    level = level.subtract(older.max(unrefilled).min(scaled(entry.cost)).max(ZERO)).max(ZERO);
    if (later == 0) {
      entries.remove(entry);
    }
  }

  private long usedAt(long time) {
    return isBucket()
        ? levelAt(time).add(valueOf(period - 1)).divide(valueOf(period)).longValueExact()
        : entries.stream().filter(e -> e.expiry > time).mapToLong(e -> e.cost).sum();
  }

  private BigInteger levelAt(long time) {
    return level.subtract(valueOf(time - now).multiply(valueOf(rate.count()))).max(ZERO);
  }

  private BigInteger scaled(long permits) {
    return valueOf(permits).multiply(valueOf(period));
  }

  private boolean isBucket() {
    return algorithm == Algorithm.TOKEN_BUCKET || algorithm == Algorithm.LEAKY_BUCKET;
  }
}
