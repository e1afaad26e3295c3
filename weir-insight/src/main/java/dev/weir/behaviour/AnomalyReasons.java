package dev.weir.behaviour;

import static dev.weir.report.ReportValueFormatter.format;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Says in plain words why clients stand out. */
final class AnomalyReasons {
  private AnomalyReasons() {}

  /**
   * Of one client.
   *
   * @param alike the clients of its kind, itself included
   */
  static String of(AnomalyScore anomalyScore, int alike) {
    StringJoiner reason = new StringJoiner("; ");
    ClientSession run = anomalyScore.features.run();
    reason.add(
        format(
            "%,d requests in %s, where a busy client makes %,d in 5 min",
            run.requests, duration(run.millis()), Math.round(anomalyScore.norms.busy())));
    deviations(anomalyScore).forEach(reason::add);
    if (alike > 1) {
      reason.add(format("%,d other%s the same", alike - 1, alike == 2 ? " does" : "s do"));
    }
    if (anomalyScore.isHabitual()) {
      reason.add("but it keeps to its habit");
    }
    return reason.toString();
  }

  /** Of a group, the busiest first. */
  static String of(List<AnomalyScore> group) {
    if (group.size() == 1) {
      return of(group.get(0), 1);
    }
    int together =
        new ConcurrentClientActivity(
                group.stream().map(anomalyScore -> anomalyScore.features).toList())
            .mostAtOnce();
    return format(
        "%,d clients do the same thing, %s. The busiest: %s",
        group.size(),
        together == 1 ? "in turn" : format("up to %,d at once", together),
        of(group.get(0), 1));
  }

  private static List<String> deviations(AnomalyScore anomalyScore) {
    ClientFeatures features = anomalyScore.features;
    List<String> deviations = new ArrayList<>();
    for (AnomalyKind deviation : anomalyScore.deviations) {
      deviations.add(
          switch (deviation) {
            case ONE_ACTION -> percent(features.focus()) + " are " + features.action();
            case FEW_ACTIONS ->
                percent(features.narrowness())
                    + " are of three kinds at most, led by "
                    + features.action();
            case ONE_PATH -> "the same few paths again and again";
            case EVER_NEW_PATHS -> "hardly a path twice";
            case CLOCKWORK -> "evenly spaced, as by a timer";
            case ERRORS ->
                format(
                    "%s get a 4xx, where %s is typical",
                    percent(features.errors()), percent(anomalyScore.norms.errors()));
          });
    }
    if (deviations.isEmpty()) {
      deviations.add("otherwise like other clients");
    }
    return deviations;
  }

  private static String duration(long millis) {
    long seconds = Math.max(1, Math.round(millis / 1000.0));
    if (seconds < 120) {
      return seconds + " s";
    }
    long minutes = Math.round(seconds / 60.0);
    return minutes < 120 ? minutes + " min" : format("%,d h", Math.round(minutes / 60.0));
  }

  static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
