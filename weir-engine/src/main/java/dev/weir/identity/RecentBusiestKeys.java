package dev.weir.identity;

import dev.weir.rank.HeavyHitters;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * The keys that came most often in this minute and the one before. Thread-safe.
 *
 * <p>Each second starts by noting every request, and halves the chance of that after each {@link
 * #SAMPLES_PER_STEP}; a sample weighs as much as the requests that it stands for. So light traffic
 * is counted exactly, and a flood takes the lock about a thousand times a second. Any other request
 * costs one random number and writes nothing.
 */
public final class RecentBusiestKeys {
  private static final int CAPACITY = 64;
  private static final int SAMPLES_PER_STEP = 128;
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);

  /**
   * One key.
   *
   * @param label as {@link LimitKeyResolver#label} gives it
   */
  public record KeyCount(long fingerprint, String label, long count) {}

  /** Known by its fingerprint alone, so that a label is made only for a newcomer. */
  private record LabelledKey(long fingerprint, String label) {
    @Override
    public boolean equals(Object other) {
      return other instanceof LabelledKey key && key.fingerprint == fingerprint;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(fingerprint);
    }
  }

  private volatile long secondEnds = Long.MIN_VALUE;

  /** One less than a power of two: how many requests a sample stands for beside itself. */
  private volatile int skipped;

  // The lock guards everything from here on.
  private int samples;
  private long minute = Long.MIN_VALUE;
  private HeavyHitters<LabelledKey> current = new HeavyHitters<>(CAPACITY);
  private HeavyHitters<LabelledKey> previous = current;

  void note(LimitKeyResolver reader, LimitKeyInputs inputs, long now) {
    int mask = now < secondEnds ? skipped : 0;
    if ((ThreadLocalRandom.current().nextInt() & mask) == 0) {
      add(reader, inputs, mask + 1L, now);
    }
  }

  /** Most frequent first. */
  public synchronized List<KeyCount> list(long now) {
    turnTo(now);
    Map<LabelledKey, Long> counts = new HashMap<>();
    previous.forEach(counts::put);
    current.forEach((key, count) -> counts.merge(key, count, Long::sum));
    return counts.entrySet().stream()
        .map(each -> new KeyCount(each.getKey().fingerprint, each.getKey().label, each.getValue()))
        .sorted(Comparator.comparingLong(KeyCount::count).reversed().thenComparing(KeyCount::label))
        .toList();
  }

  public synchronized boolean isEmpty(long now) {
    turnTo(now);
    return current.isEmpty() && previous.isEmpty();
  }

  private synchronized void add(
      LimitKeyResolver reader, LimitKeyInputs inputs, long weight, long now) {
    if (now >= secondEnds) {
      samples = 0;
      skipped = 0;
      secondEnds = now + SECOND;
    }
    if (++samples % SAMPLES_PER_STEP == 0) {
      skipped = skipped * 2 + 1;
    }
    turnTo(now);
    long fingerprint = reader.fingerprint(inputs);
    if (!current.addIfKnown(new LabelledKey(fingerprint, ""), weight)) {
      current.add(new LabelledKey(fingerprint, reader.label(inputs)), weight);
    }
  }

  private void turnTo(long now) {
    long reached = Math.floorDiv(now, MINUTE);
    if (reached > minute) {
      previous = reached - 1 == minute ? current : new HeavyHitters<>(CAPACITY);
      current = new HeavyHitters<>(CAPACITY);
      minute = reached;
    }
  }
}
