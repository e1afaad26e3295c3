package dev.weir.scale;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the open step's tally, and those that have ended until they are taken. Thread-safe. */
final class Recorder {
  private static final int MOST_WAITING = 4;

  private final Grain grain;
  private final Queue<Tally> ended = new ArrayDeque<>();

  /** Null until the first {@link #drain}: where nothing learns, nothing is counted. */
  private volatile @Nullable Tally open;

  Recorder(Grain grain) {
    this.grain = grain;
  }

  void add(long caller, Fate fate, boolean flagged, double amount, long epochMillis) {
    Tally tally = open;
    if (tally != null) {
      (epochMillis < tally.endMillis ? tally : turn(epochMillis))
          .add(caller, fate, flagged, amount, epochMillis);
    }
  }

  /** Hands over each step that has ended, oldest first, with no lock held. */
  void drain(long epochMillis, Consumer<Tally> action) {
    turn(epochMillis);
    for (Tally tally = next(); tally != null; tally = next()) {
      action.accept(tally);
    }
  }

  private synchronized @Nullable Tally next() {
    return ended.poll();
  }

  private synchronized Tally turn(long epochMillis) {
    Tally tally = open;
    long step = grain.stepAt(epochMillis);
    // One step back is a thread that read the clock just before another turned. More is a clock
    // that has been set.
    if (tally == null || step < tally.step - 1) {
      tally = new Tally(grain, epochMillis);
    } else if (step > tally.step) {
      if (ended.size() == MOST_WAITING) {
        ended.remove();
      }
      ended.add(tally);
      tally = new Tally(grain, step == tally.step + 1 ? tally.endMillis : epochMillis);
    }
    open = tally;
    return tally;
  }
}
