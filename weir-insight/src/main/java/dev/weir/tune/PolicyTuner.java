package dev.weir.tune;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.edit.LimitNumberEditor;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.tune.TuningResult.MethodResult;
import dev.weir.tune.TuningResult.TuningMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tunes a policy's rates and bursts on the earlier part of a log, in two ways, and lets the later
 * part choose between them and the policy as given.
 *
 * <p>The labels, the capacity, the scope and both searches see the earlier part alone.
 */
public final class PolicyTuner {
  private static final int LEAST_REQUESTS = 100;
  private static final long USUAL_PASSES = 300;
  private static final long MOST_USUAL_BUDGET = 6_000_000;

  /** In shorter episodes a large burst, full at each start, would pass for a higher rate. */
  private static final int MOST_EPISODES = 12;

  private static final int LEAST_EPISODE_REQUESTS = 200;

  /**
   * What the user may choose.
   *
   * @param capacity null to estimate it
   * @param budget the requests that each method may simulate, or null to go by the log's size
   */
  public record TuningOptions(
      TuningCostWeights weights, @Nullable Rate capacity, @Nullable Long budget, long seed) {}

  private final MergedLogs logs;
  private final TuningOptions options;
  private final Policy policy;
  private final boolean hasAbuseSetting;
  private final TunedPolicyVariants variants;
  private final List<LogSlice> learning;
  private final List<LogSlice> later;
  private final PolicySimulator forLearning;
  private final PolicySimulator forLater;
  private final LimitObservations evidence;
  private final TuningBounds scope;

  private PolicyTuner(
      LoadedPolicy loaded,
      MergedLogs logs,
      TuningOptions options,
      TrafficSample.TrainTestSplit split) {
    this.logs = logs;
    this.options = options;
    policy = loaded.policy().withoutAbuse();
    hasAbuseSetting = loaded.policy().abuse() != null;
    learning = split.learning();
    later = split.later();
    LimitNumberEditor numbers = new LimitNumberEditor(loaded.text());
    variants = new TunedPolicyVariants(policy, numbers);
    forLearning = simulator(learning, Set.of());
    forLater =
        simulator(
            Stream.concat(learning.stream(), later.stream()).toList(),
            forLearning.labels().suspects());
    evidence = new LimitObservations(forLearning, variants.enforced(), learning);
    scope = new TuningBounds(policy, numbers, evidence);
  }

  /**
   * Reads the logs to their ends, and tunes.
   *
   * @throws TuneException if there is too little to learn from
   */
  public static TuningResult tune(LoadedPolicy loaded, MergedLogs logs, TuningOptions options) {
    long memoryMillis =
        loaded.policy().withoutAbuse().allLimits().stream()
            .filter(limit -> limit.algorithm() != Algorithm.IN_FLIGHT)
            .mapToLong(TuningBounds::memoryMillis)
            .max()
            .orElseThrow(
                () ->
                    new TuneException(
                        "the policy has no limit with a rate; 'weir suggest' writes one that has"));
    TrafficSample sample = new TrafficSample(TrafficSample.MOST_REQUESTS, memoryMillis);
    logs.forEach(sample);
    TrafficSample.TrainTestSplit split = sample.split();
    if (sample.seen() < LEAST_REQUESTS) {
      throw new TuneException(
          "tuning needs at least %d requests, and the logs have %d"
              .formatted(LEAST_REQUESTS, sample.seen()));
    }
    if (split.learning().isEmpty()) {
      throw new TuneException(
          "most requests in the logs have the same time, so there is no earlier stretch to learn from");
    }
    return new PolicyTuner(loaded, logs, options, split).run(sample.seen());
  }

  private PolicySimulator simulator(List<LogSlice> known, Set<String> suspects) {
    return new PolicySimulator(
        logs,
        options.weights,
        options.capacity == null
            ? BackendCapacity.estimate(known)
            : BackendCapacity.of(options.capacity),
        new AbuseLabels(variants.enforced(), logs, known, suspects));
  }

  private TuningResult run(long requests) {
    long budget =
        options.budget != null
            ? options.budget
            : Math.min(USUAL_PASSES * LogSlice.requests(learning), MOST_USUAL_BUDGET);
    List<MethodResult> entrants =
        Stream.of(TuningMethod.values()).parallel().map(way -> enter(way, budget)).toList();
    MethodResult chosen = entrants.get(0);
    double toBeat = chosen.later().cost() - options.weights.leastGain();
    for (MethodResult entrant : entrants) {
      if (entrant.later().cost() <= toBeat && entrant.later().cost() < chosen.later().cost()) {
        chosen = entrant;
      }
    }
    TuningResult.TuningConditions terms =
        new TuningResult.TuningConditions(
            logs.lines(),
            requests,
            TuningResult.LogPeriod.of(learning, forLearning.labels()),
            TuningResult.LogPeriod.of(later, forLater.labels()),
            options.weights,
            forLater.capacity(),
            budget,
            options.seed);
    long[] setting = chosen.setting().stream().mapToLong(Long::longValue).toArray();
    return new TuningResult(
        terms,
        scope,
        entrants,
        chosen,
        variants.text(scope.parameters, setting),
        notes(entrants.get(0).later(), budget),
        logs.damage());
  }

  private MethodResult enter(TuningMethod method, long budget) {
    TuningEnvironment arena =
        new TuningEnvironment(
            scope.parameters,
            learning,
            (setting, slices) ->
                forLearning.score(
                    variants.policy(scope.parameters, scope.replayable(setting)), slices));
    long[] setting = TunableParameter.given(scope.parameters);
    long simulated = 0;
    double cost = evidence.score.cost();
    if (method != TuningMethod.GIVEN && !scope.parameters.isEmpty()) {
      long[] found =
          method == TuningMethod.GRID
              ? GridSearchTuner.search(arena, budget)
              : ReinforceTuner.learn(arena, episodes(), budget, options.seed);
      simulated = arena.simulated();
      setting =
          scope.replayable(TuningChangePruner.apply(arena, found, options.weights.leastGain()));
      cost = arena.cost(setting);
    }
    return new MethodResult(
        method,
        LongStream.of(setting).boxed().toList(),
        simulated,
        cost,
        forLater.score(variants.policy(scope.parameters, setting), later));
  }

  private List<LogSlice> episodes() {
    long span = learning.stream().mapToLong(LogSlice::spanMillis).sum();
    long millis =
        Math.max(span / MOST_EPISODES, TuningBounds.MEMORIES_IN_SLICE * scope.memoryMillis);
    return learning.stream()
        .flatMap(slice -> slice.pieces(LEAST_EPISODE_REQUESTS, millis).stream())
        .toList();
  }

  private List<String> notes(TuningScore later, long budget) {
    List<String> notes = new ArrayList<>();
    List<String> shadows =
        policy.allLimits().stream().filter(Limit::shadow).map(Limit::fullName).toList();
    if (!shadows.isEmpty()) {
      notes.add(
          "limits in shadow mode are judged as if enforced, and stay in shadow mode: "
              + String.join(", ", shadows));
    }
    if (hasAbuseSetting) {
      notes.add("abuse is left out, so the limits are tuned as if no client were ever flagged");
    }
    if (later.abuse == 0 && evidence.score.abuse > 0) {
      notes.add("no suspect called in the later stretch, so it cannot show a gain against abuse");
    }
    if (!scope.parameters.isEmpty() && budget < 10 * LogSlice.requests(learning)) {
      notes.add(
          "the budget pays for fewer than 10 passes over the learning stretch; raise --budget");
    }
    notes.addAll(scope.notes);
    notes.addAll(evidence.notes);
    return notes;
  }
}
