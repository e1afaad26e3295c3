package dev.weir.scale.learn;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the open step's tally, and those that have ended until they are taken. Thread-safe. */
final class UsageRecorder {
  private static final int MOST_WAITING = 4;

  private final UsageTimeSteps timeSteps;
  private final Queue<StepUsage> ended = new ArrayDeque<>();

  /** Null until the first {@link #drain}: where nothing learns, nothing is counted. */
  private volatile @Nullable StepUsage open;

  UsageRecorder(UsageTimeSteps timeSteps) {
    this.timeSteps = timeSteps;
  }

  void add(
      long client,
      RequestDisposition disposition,
      boolean flagged,
      double amount,
      long epochMillis) {
    StepUsage tally = open;
    if (tally != null) {
      (epochMillis < tally.endMillis ? tally : turn(epochMillis))
          .add(client, disposition, flagged, amount, epochMillis);
    }
  }

  /** Hands over each step that has ended, oldest first, with no lock held. */
  void drain(long epochMillis, Consumer<StepUsage> action) {
    turn(epochMillis);
    for (StepUsage tally = next(); tally != null; tally = next()) {
      action.accept(tally);
    }
  }

  private synchronized @Nullable StepUsage next() {
    return ended.poll();
  }

  private synchronized StepUsage turn(long epochMillis) {
    StepUsage tally = open;
    long step = timeSteps.stepAt(epochMillis);
    // One step back is a thread that read the clock just before another turned. More is a clock
    // that has been set.
    if (tally == null || step < tally.step - 1) {
      tally = new StepUsage(timeSteps, epochMillis);
    } else if (step > tally.step) {
      if (ended.size() == MOST_WAITING) {
        ended.remove();
      }
      ended.add(tally);
      tally = new StepUsage(timeSteps, step == tally.step + 1 ? tally.endMillis : epochMillis);
    }
    open = tally;
    return tally;
  }
}
