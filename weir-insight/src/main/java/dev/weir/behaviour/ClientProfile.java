package dev.weir.behaviour;

import org.jspecify.annotations.Nullable;

/** What is remembered of one client: sums that fade with age, in a fixed amount of memory. */
final class ClientProfile {
  private static final double FADE_MILLIS = 5 * 60_000;
  private static final double HABIT_GROWS_MILLIS = 3_600_000;
  private static final double HABIT_FADES_MILLIS = 7 * 24 * 3_600_000;
  private static final long LONGEST_STEP_MILLIS = 60_000;

  /** A client that was there when watching began has this long to show its habit. */
  private static final long INTRODUCTION_MILLIS = 15 * 60_000;

  private static final double MOST_INTRODUCED_A_SECOND = 2;

  final String client;
  long requests;

  /** Where it was furthest beyond its habit, once it has had enough volume to tell. */
  @Nullable ClientFeatures peak;

  /** Where it had most volume while that was too sudden for any habit to excuse. */
  @Nullable ClientFeatures onset;

  /** Whether it has made a request since the lookout last judged it. */
  boolean isFresh;

  private final boolean predatesWatch;
  private @Nullable RecentEndpoints repertoire;
  private String firstAction = "";
  private int firstPath;
  private ClientSession run;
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

  ClientProfile(String client, long epochMillis, boolean predatesWatch) {
    this.client = client;
    this.predatesWatch = predatesWatch;
    run = new ClientSession(epochMillis);
  }

  /** A request from before the latest one counts as coming with it. */
  void add(ObservedRequest sighting, String action) {
    long gap = Math.max(0, sighting.epochMillis() - run.endMillis);
    fade(gap);
    if (gap > ClientSession.PAUSE_MILLIS || run.requests == 0) {
      run = new ClientSession(sighting.epochMillis());
      gapMillis = -1;
    } else {
      run.endMillis += gap;
      noteGap(gap);
    }
    run.requests++;
    requests++;
    volume++;
    errors += sighting.isError() ? 1 : 0;
    noteRequest(sighting.path().hashCode(), action);
    growHabit(gap);
    if (volume >= ClientFeatures.LEAST_VOLUME
        && (peak == null || ClientFeatures.surplus(volume, habit) > peak.surplus())) {
      peak = features();
      onset = volume > AnomalyScore.PLAIN_TIMES_HABIT * habit ? peak : onset;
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
    repertoire().fade((float) left);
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

  /** It is made at the second request, since most clients of a busy site make only one. */
  private RecentEndpoints repertoire() {
    if (repertoire == null) {
      repertoire = new RecentEndpoints();
      repertoire.addPath(firstPath);
      repertoire.addAction(firstAction);
    }
    return repertoire;
  }

  private void noteRequest(int path, String action) {
    if (requests == 1) {
      firstPath = path;
      firstAction = action;
      // An empty place among the latest paths holds 0.
      newPaths += path == 0 ? 0 : 1;
    } else {
      newPaths += repertoire().addPath(path) ? 1 : 0;
      repertoire().addAction(action);
    }
  }

  private void growHabit(long gap) {
    double responded = volume - errors;
    if (responded > habit) {
      double step = Math.min(gap, LONGEST_STEP_MILLIS) / HABIT_GROWS_MILLIS;
      habit += (responded - habit) * (isBeingIntroduced() ? 1 : step);
    }
    if (run.endMillis - settledMillis > ClientSession.PAUSE_MILLIS) {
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
        && requests <= ClientFeatures.LEAST_VOLUME + MOST_INTRODUCED_A_SECOND * run.millis() / 1000;
  }

  /** Forgets its latest requests, and what they added to its habit. */
  void discount() {
    double kept = Math.min(habit, settledHabit);
    fade(Integer.MAX_VALUE);
    habit = kept;
    settlingHabit = kept;
    run = new ClientSession(run.endMillis);
    gapMillis = -1;
  }

  ClientFeatures features() {
    // Two made-up random gaps keep a few real ones from looking like clockwork.
    double regularity = (evenness + 1) / (gapPairs + 2);
    return new ClientFeatures(
        volume,
        habit,
        repertoire().commonest(),
        Math.min(1, repertoire().volumeOfCommonest() / volume),
        Math.min(1, repertoire().volumeOfFew(volume) / volume),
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
