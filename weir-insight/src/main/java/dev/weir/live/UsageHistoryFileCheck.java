package dev.weir.live;

import dev.weir.forecast.SeriesCsv;
import dev.weir.forecast.SeriesException;
import dev.weir.forecast.TimeSeries;
import dev.weir.loader.LoadedPolicy;
import dev.weir.policy.LearnSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.PolicyProblem;
import dev.weir.scale.learn.UsageHistory;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What is wrong with the {@code history} files that a policy names. */
public record UsageHistoryFileCheck(List<PolicyProblem> errors, List<PolicyProblem> warnings) {
  /** Reads each, as a gateway that started at this time would. */
  public static UsageHistoryFileCheck check(LoadedPolicy loaded, Instant now) {
    UsageHistoryFileCheck check = new UsageHistoryFileCheck(new ArrayList<>(), new ArrayList<>());
    for (Limit limit : loaded.policy().allLimits()) {
      LearnSettings rule = limit.learn();
      Path file = rule == null ? null : rule.history();
      if (rule != null && file != null) {
        try {
          doubts(read(file), rule, now).forEach(d -> check.warnings.add(loaded.about(file, d)));
        } catch (SeriesException e) {
          check.errors.add(loaded.about(file, "cannot be used: " + fault(e, file)));
        }
      }
    }
    return check;
  }

  static TimeSeries read(Path file) throws SeriesException {
    return new SeriesCsv().read(file);
  }

  /** The cause without the file's path, which may have come from the environment. */
  static String fault(SeriesException e, Path file) {
    return String.valueOf(e.getMessage())
        .replace(file + ": ", "")
        .replace(file + ":", "line ")
        .replace(file.toString(), "it");
  }

  private static List<String> doubts(TimeSeries rows, LearnSettings rule, Instant now) {
    List<String> doubts = new ArrayList<>();
    long reach = UsageHistory.empty(rows.stepMillis()).reachMillis();
    Instant end = Instant.ofEpochMilli(rows.millisAt(rows.size()));
    if (end.isBefore(now.minusMillis(reach))) {
      doubts.add("ends at %s, too long ago for anything but a replay of that time".formatted(end));
    }
    double[] sorted = Arrays.stream(rows.values()).filter(Double::isFinite).sorted().toArray();
    if (sorted.length > 0 && sorted[0] < 0) {
      doubts.add("has negative values, which count as gaps");
    }
    if (sorted.length > 0 && sorted[sorted.length / 2] > rule.max()) {
      doubts.add(
          "is mostly above 'max'. A value is the peak use in one period of the limit, not a row's total");
    }
    return doubts;
  }
}
