package dev.weir.scale.learn;

import dev.weir.scale.learn.UsagePerTimeStep.ClientUsage;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * Takes from each step's tally what ordinary clients used.
 *
 * <p>Leaving out refused requests is not enough, since a flood fills a limit with requests that
 * pass, and a full limit would then raise itself for ever. Leaving out every full step is too much,
 * since growth fills a limit too. So clients are classified: one that is flagged, or sends far more
 * than a busy client usually does, counts for nothing, and the rest count for what passed.
 */
final class UsageOutlierFilter {
  /** So many times what a busy client usually sends is a flood. */
  private static final double HEAVY = 4;

  /** Nothing up to so many requests in a step is. */
  private static final int HARMLESS = 10;

  /** If heavy clients have more than this share of the refusals, they have crowded others out. */
  private static final double CROWDING = 0.2;

  /** Refused keys count only if they are most of the keys, and at least so many. */
  private static final int WIDESPREAD = 5;

  // How far the usual may move in five minutes: up with ordinary clients, up towards a heavy one
  // that is never refused, and down, so slowly that a night does not make the morning a flood.
  private static final double DRIFT = 1.1;
  private static final double CREEP = 1.01;
  private static final double FADE = 1.002;

  /** What a busy client sends in a step; 0 until a step has shown it. */
  private double usual;

  UsageSample filter(UsagePerTimeStep tally, boolean keyed, long cost) {
    List<ClientUsage> all = tally.uses();
    Map<Boolean, List<ClientUsage>> byWeight =
        all.stream().collect(Collectors.partitioningBy(use -> isHeavy(use, cost)));
    List<ClientUsage> heavy = byWeight.getOrDefault(true, List.of());
    List<ClientUsage> ordinary = byWeight.getOrDefault(false, List.of());
    boolean crowdedOut =
        !keyed && sum(heavy, ClientUsage::over) > CROWDING * sum(all, ClientUsage::over);
    boolean heldBack = 2 * sum(ordinary, ClientUsage::stopped) > sum(ordinary, ClientUsage::sent);
    UsageTimeSteps timeSteps = tally.timeSteps;
    if (crowdedOut || heldBack) {
      return new UsageSample(timeSteps, tally.step, Map.of(), true, false);
    }
    List<ClientUsage> counted = keyed ? unlessRefusedAlone(ordinary) : ordinary;
    follow(counted, heavy, timeSteps);
    boolean brief = 2 * tally.watchedMillis < timeSteps.stepMillis();
    if (2 * tally.watchedMillis < timeSteps.windowMillis()) {
      return new UsageSample(timeSteps, tally.step, Map.of(), true, true);
    }
    double whole = Math.max(1, (double) timeSteps.windowMillis() / tally.watchedMillis);
    if (keyed) {
      Map<Long, Double> peaks =
          counted.stream()
              .filter(use -> use.peak() > 0)
              .collect(Collectors.toMap(ClientUsage::client, use -> whole * use.peak()));
      return new UsageSample(timeSteps, tally.step, peaks, false, brief);
    }
    double mean = sum(ordinary, ClientUsage::used) / tally.windows();
    double peak = Math.max(mean, tally.peak() - sum(heavy, ClientUsage::peak));
    return new UsageSample(timeSteps, tally.step, Map.of(0L, whole * peak), false, brief);
  }

  private boolean isHeavy(ClientUsage use, long cost) {
    if (use.flagged()) {
      return true;
    }
    double most = usual > 0 ? HEAVY * usual : 2 * (use.sent() - use.over());
    return use.sent() > Math.max(most, (double) HARMLESS * cost);
  }

  private static List<ClientUsage> unlessRefusedAlone(List<ClientUsage> keys) {
    List<ClientUsage> within = keys.stream().filter(use -> use.over() == 0).toList();
    int refused = keys.size() - within.size();
    return refused >= WIDESPREAD && refused > within.size() ? keys : within;
  }

  private void follow(
      List<ClientUsage> counted, List<ClientUsage> heavy, UsageTimeSteps timeSteps) {
    double busy = UsageSample.busy(counted.stream().map(use -> use.sent() - use.over()).toList());
    double steps = (double) timeSteps.stepMillis() / UsageTimeSteps.LEAST_STEP_MILLIS;
    if (usual == 0) {
      usual = busy;
    } else if (heavy.stream().anyMatch(use -> !use.flagged() && use.used() == use.sent())) {
      usual = Math.max(usual * most(CREEP, steps), Math.min(busy, usual * most(DRIFT, steps)));
    } else if (busy > 0) {
      usual = Math.max(usual / most(FADE, steps), Math.min(busy, usual * most(DRIFT, steps)));
    }
  }

  private static double most(double eachStep, double steps) {
    return Math.min(2, StrictMath.pow(eachStep, steps));
  }

  private static double sum(List<ClientUsage> uses, ToDoubleFunction<ClientUsage> part) {
    return uses.stream().mapToDouble(part).sum();
  }
}
