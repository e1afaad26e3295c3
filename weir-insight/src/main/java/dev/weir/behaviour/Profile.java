package dev.weir.behaviour;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What is remembered of one caller: sums that fade with age, in a fixed amount of memory. */
final class Profile {
  private static final double FADE_MILLIS = 5 * 60_000;
  private static final double HABIT_GROWS_MILLIS = 3_600_000;
  private static final double HABIT_FADES_MILLIS = 7 * 24 * 3_600_000;
  private static final long LONGEST_STEP_MILLIS = 60_000;

  /** A caller that was there when watching began has this long to show its habit. */
  private static final long INTRODUCTION_MILLIS = 15 * 60_000;

  private static final double MOST_INTRODUCED_A_SECOND = 2;
  private static final int ACTIONS = 4;
  private static final int PATHS = 12;

  final String caller;
  long requests;

  /** Where it was furthest beyond its habit, once it has had enough volume to tell. */
  @Nullable Traits peak;

  /** Where it had most volume while that was too sudden for any habit to excuse. */
  @Nullable Traits onset;

  /** Whether it has made a request since the lookout last judged it. */
  boolean isFresh;

  private final boolean predatesWatch;
  private final String[] actions = new String[ACTIONS];
  private final float[] actionVolumes = new float[ACTIONS];
  private final int[] paths = new int[PATHS];
  private int nextPath;
  private Run run;
  private long gapMillis = -1;
  private double volume;
  private double habit;
  private double settlingHabit;

  /** The habit of ten to twenty minutes ago, or before its last pause. */
  private double settledHabit;

  private long settledMillis;
  private double errors;
  private double newPaths;
  private double gapPairs;
  private double evenness;

  Profile(String caller, long epochMillis, boolean predatesWatch) {
    this.caller = caller;
    this.predatesWatch = predatesWatch;
    run = new Run(epochMillis);
    Arrays.fill(actions, "");
  }

  /** A request from before the latest one counts as coming with it. */
  void add(Sighting sighting) {
    long gap = Math.max(0, sighting.epochMillis() - run.endMillis);
    fade(gap);
    if (gap > Run.PAUSE_MILLIS || run.requests == 0) {
      run = new Run(sighting.epochMillis());
      gapMillis = -1;
    } else {
      run.endMillis += gap;
      noteGap(gap);
    }
    run.requests++;
    requests++;
    volume++;
    errors += sighting.isError() ? 1 : 0;
    notePath(sighting.path().hashCode());
    noteAction(PathShapes.action(sighting.method(), sighting.path()));
    growHabit(gap);
    if (volume >= Traits.LEAST_VOLUME
        && (peak == null || Traits.surplus(volume, habit) > peak.surplus())) {
      peak = traits();
      onset = volume > Oddity.PLAIN_TIMES_HABIT * habit ? peak : onset;
    }
  }

  private void fade(long millis) {
    if (millis == 0) {
      return;
    }
    double left = StrictMath.exp(-millis / FADE_MILLIS);
    volume *= left;
    errors *= left;
    newPaths *= left;
    gapPairs *= left;
    evenness *= left;
    for (int i = 0; i < ACTIONS; i++) {
      actionVolumes[i] *= (float) left;
    }
    habit /= 1 + millis / HABIT_FADES_MILLIS;
  }

  /** Two gaps of nothing, as a log with whole seconds has, say nothing of evenness. */
  private void noteGap(long gap) {
    if (gapMillis >= 0 && gap + gapMillis > 0) {
      gapPairs++;
      evenness += 1 - (double) Math.abs(gap - gapMillis) / (gap + gapMillis);
    }
    gapMillis = gap;
  }

  private void notePath(int hash) {
    for (int known : paths) {
      if (known == hash) {
        return;
      }
    }
    newPaths++;
    paths[nextPath] = hash;
    nextPath = (nextPath + 1) % PATHS;
  }

  /** A new action takes the place of the rarest, so no volume is ever overstated. */
  private void noteAction(String action) {
    int rarest = 0;
    for (int i = 0; i < ACTIONS; i++) {
      if (actions[i].equals(action)) {
        actionVolumes[i]++;
        return;
      }
      rarest = actionVolumes[i] < actionVolumes[rarest] ? i : rarest;
    }
    actions[rarest] = action;
    actionVolumes[rarest] = 1;
  }

  private void growHabit(long gap) {
    double answered = volume - errors;
    if (answered > habit) {
      double step = Math.min(gap, LONGEST_STEP_MILLIS) / HABIT_GROWS_MILLIS;
      habit += (answered - habit) * (isBeingIntroduced() ? 1 : step);
    }
    if (run.endMillis - settledMillis > Run.PAUSE_MILLIS) {
      settledMillis = run.endMillis;
      settledHabit = settlingHabit;
      settlingHabit = habit;
    }
  }

  /** A monitor or a partner that is already at work, at a modest pace, is no newcomer. */
  private boolean isBeingIntroduced() {
    return predatesWatch
        && run.requests == requests
        && run.millis() < INTRODUCTION_MILLIS
        && requests <= Traits.LEAST_VOLUME + MOST_INTRODUCED_A_SECOND * run.millis() / 1000;
  }

  /** Forgets its latest requests, and what they added to its habit. */
  void discount() {
    double kept = Math.min(habit, settledHabit);
    fade(Integer.MAX_VALUE);
    habit = kept;
    settlingHabit = kept;
    run = new Run(run.endMillis);
    gapMillis = -1;
  }

  Traits traits() {
    int top = 0;
    double few = 0;
    double rarest = volume;
    for (int i = 0; i < ACTIONS; i++) {
      top = actionVolumes[i] > actionVolumes[top] ? i : top;
      few += actionVolumes[i];
      rarest = Math.min(rarest, actionVolumes[i]);
    }
    // Two made-up random gaps keep a few real ones from looking like clockwork.
    double regularity = (evenness + 1) / (gapPairs + 2);
    return new Traits(
        volume,
        habit,
        actions[top],
        Math.min(1, actionVolumes[top] / volume),
        Math.min(1, (few - rarest) / volume),
        newPaths / volume,
        regularity,
        errors / volume,
        run);
  }

  /** The volume as of its latest request. */
  double volume() {
    return volume;
  }

  double habit() {
    return habit;
  }

  long lastMillis() {
    return run.endMillis;
  }
}
