package dev.weir.scale.learn;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the open step's tally, and those that have ended until they are taken. Thread-safe. */
final class UsageRecorder {
  private static final int MOST_WAITING = 4;

  private final UsageTimeSteps timeSteps;
  private final Queue<UsagePerTimeStep> ended = new ArrayDeque<>();

  /** Null until the first {@link #drain}: where nothing learns, nothing is counted. */
  private volatile @Nullable UsagePerTimeStep open;

  UsageRecorder(UsageTimeSteps timeSteps) {
    this.timeSteps = timeSteps;
  }

  void add(
      long client,
      LearnedRequestOutcome disposition,
      boolean flagged,
      double amount,
      long epochMillis) {
    UsagePerTimeStep tally = open;
    if (tally != null) {
      (epochMillis < tally.endMillis ? tally : turn(epochMillis))
          .add(client, disposition, flagged, amount, epochMillis);
    }
  }

  /** Hands over each step that has ended, oldest first, with no lock held. */
  void drain(long epochMillis, Consumer<UsagePerTimeStep> action) {
    turn(epochMillis);
    for (UsagePerTimeStep tally = next(); tally != null; tally = next()) {
      action.accept(tally);
    }
  }

  private synchronized @Nullable UsagePerTimeStep next() {
    return ended.poll();
  }

  private synchronized UsagePerTimeStep turn(long epochMillis) {
    UsagePerTimeStep tally = open;
    long step = timeSteps.stepAt(epochMillis);
    // One step back is a thread that read the clock just before another turned. More is a clock
    // that has been set.
    if (tally == null || step < tally.step - 1) {
      tally = new UsagePerTimeStep(timeSteps, epochMillis);
    } else if (step > tally.step) {
      if (ended.size() == MOST_WAITING) {
        ended.remove();
      }
      ended.add(tally);
      tally =
          new UsagePerTimeStep(timeSteps, step == tally.step + 1 ? tally.endMillis : epochMillis);
    }
    open = tally;
    return tally;
  }
}
