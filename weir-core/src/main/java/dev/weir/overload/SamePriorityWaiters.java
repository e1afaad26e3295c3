package dev.weir.overload;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The waiting calls of one priority, by how heavy their clients are and then by age.
 *
 * <p>As in CoDel, a queue that drains is a burst and one that never does is overload. A burst is
 * served oldest first, with patience. Overload is served newest first, with little: most calls will
 * be shed either way, and those that pass should not have waited.
 */
final class SamePriorityWaiters {
  private static final int SHEDDING = 16;

  /** High enough that a lull in mild overload is not taken for its end. */
  private static final int MAX_PRESSURE = 256;

  private static final int MAX_PRESSURE_OF_WAITS = 64;
  private static final int SHED_WEIGHT = 4;

  /** A priority that leaves slots to lower ones is not overloaded, however long its calls wait. */
  private static final int LOWER_SERVED_WEIGHT = 8;

  final int priority;
  private final @Nullable ConcurrencySlot[] oldest =
      new ConcurrencySlot[ClientConcurrencyShares.LEVELS];
  private final @Nullable ConcurrencySlot[] newest =
      new ConcurrencySlot[ClientConcurrencyShares.LEVELS];

  /** A bit for each level that has calls. */
  private int occupied;

  /** Rises as calls wait long or are shed, and falls as slots find none waiting. */
  private int pressure;

  SamePriorityWaiters(int priority) {
    this.priority = priority;
  }

  boolean isEmpty() {
    return occupied == 0;
  }

  boolean isShedding() {
    return pressure >= SHEDDING;
  }

  boolean isAtRest() {
    return pressure == 0 && isEmpty();
  }

  /** A slot found none of these calls waiting, and perhaps went to a lower priority that was. */
  void noteSpareSlot(boolean wentLower) {
    pressure = Math.max(0, pressure - (wentLower ? LOWER_SERVED_WEIGHT : 1));
  }

  void noteLongWait() {
    pressure += pressure < MAX_PRESSURE_OF_WAITS ? 1 : 0;
  }

  void noteShed() {
    pressure = Math.min(MAX_PRESSURE, pressure + SHED_WEIGHT);
  }

  void add(ConcurrencySlot pass) {
    ConcurrencySlot last = newest[pass.level];
    pass.older = last;
    if (last == null) {
      oldest[pass.level] = pass;
    } else {
      last.newer = pass;
    }
    newest[pass.level] = pass;
    occupied |= 1 << pass.level;
  }

  void remove(ConcurrencySlot pass) {
    if (pass.older == null) {
      oldest[pass.level] = pass.newer;
    } else {
      pass.older.newer = pass.newer;
    }
    if (pass.newer == null) {
      newest[pass.level] = pass.older;
    } else {
      pass.newer.older = pass.older;
    }
    pass.older = pass.newer = null;
    if (oldest[pass.level] == null) {
      occupied &= ~(1 << pass.level);
    }
  }

  /** The call to serve next. The tier must not be empty. */
  ConcurrencySlot best() {
    int lightest = Integer.numberOfTrailingZeros(occupied);
    return requireNonNull(isShedding() ? newest[lightest] : oldest[lightest]);
  }

  /** The call to shed first. The tier must not be empty. */
  ConcurrencySlot worst() {
    return requireNonNull(oldest[Integer.SIZE - 1 - Integer.numberOfLeadingZeros(occupied)]);
  }
}
