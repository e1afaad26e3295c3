package dev.weir.limit;

import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of counters, side by side in one array: each is a key's hash and then its {@link
 * CountingAlgorithm}'s words, so a look-up touches one place in memory.
 *
 * <p>A cell also records the rate that it was last used at, and may have a log. Each of these takes
 * an array of its own only once some cell needs it.
 */
final class CounterArray {
  private static final Rate UNSET = Rate.of(0, Duration.ZERO);

  private final int count;
  private final int width;
  private final long[] words;
  private final KeyTableMemoryShare memory;
  private long bytes;
  private Rate commonRate = UNSET;
  private Rate @Nullable [] rates;
  private @Nullable SlidingWindowLog @Nullable [] logs;

  CounterArray(int count, CountingAlgorithm algorithm) {
    this.count = count;
    this.width = 1 + algorithm.words();
    this.words = new long[Math.multiplyExact(count, width)];
    this.memory = algorithm.memory;
    grow((long) Long.BYTES * words.length);
  }

  /** Notes that the cells, or their logs, take so much more. */
  void grow(long change) {
    bytes += change;
    memory.add(change);
  }

  /** They are used no more. */
  void release() {
    grow(-bytes);
  }

  int count() {
    return count;
  }

  /** The hash of the cell's key, or zero for a free cell. */
  long hash(int cell) {
    return words[cell * width];
  }

  void setHash(int cell, long hash) {
    words[cell * width] = hash;
  }

  long get(int cell, int word) {
    return words[cell * width + 1 + word];
  }

  void set(int cell, int word, long value) {
    words[cell * width + 1 + word] = value;
  }

  Rate rate(int cell) {
    return rates == null ? commonRate : rates[cell];
  }

  /** Returns whether the rate is new to the cell. */
  boolean setRate(int cell, Rate rate) {
    Rate old = rate(cell);
    if (old.count() == rate.count() && old.burst() == rate.burst()) {
      return false;
    }
    if (commonRate.count() == 0 && rates == null) {
      commonRate = rate;
      return true;
    }
    if (rates == null) {
      rates = new Rate[count];
      grow((long) Integer.BYTES * count);
      Arrays.fill(rates, commonRate);
    }
    rates[cell] = rate;
    return true;
  }

  @Nullable SlidingWindowLog log(int cell) {
    return logs == null ? null : logs[cell];
  }

  void setLog(int cell, @Nullable SlidingWindowLog log) {
    if (logs == null && log != null) {
      logs = new SlidingWindowLog[count];
      grow((long) Integer.BYTES * count);
    }
    if (logs != null) {
      grow(SlidingWindowLog.bytesOf(log) - SlidingWindowLog.bytesOf(logs[cell]));
      logs[cell] = log;
    }
  }

  /** Makes a cell the same as another. The two then share one log. */
  void copy(int cell, CounterArray from, int fromCell) {
    System.arraycopy(from.words, fromCell * width, words, cell * width, width);
    setRate(cell, from.rate(fromCell));
    setLog(cell, from.log(fromCell));
  }

  void free(int cell) {
    setHash(cell, 0);
    setLog(cell, null);
  }
}
