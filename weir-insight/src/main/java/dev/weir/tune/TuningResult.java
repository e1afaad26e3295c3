package dev.weir.tune;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What a {@link PolicyTuner} found. */
public final class TuningResult {
  /** The three ways to a policy. Of two that do equally well, the earlier is proposed. */
  public enum TuningMethod {
    GIVEN("given", "as given"),
    GRID("grid", "grid search"),
    LEARNER("learner", "learner");

    final String key;
    final String label;

    TuningMethod(String key, String label) {
      this.key = key;
      this.label = label;
    }
  }

  /**
   * One part of the log.
   *
   * @param suspects the clients that its labels count as abusive
   */
  record LogPeriod(Instant from, Instant to, long requests, int suspects) {
    static LogPeriod of(List<LogSlice> slices, AbuseLabels labels) {
      return new LogPeriod(
          Instant.ofEpochMilli(slices.get(0).startMillis()),
          Instant.ofEpochMilli(slices.get(slices.size() - 1).endMillis()),
          LogSlice.requests(slices),
          labels.suspects().size());
    }
  }

  /**
   * What was read, and on what terms it was judged.
   *
   * @param requests those in the logs, of which the two parts may be a sample
   * @param budget the requests that each method may simulate
   */
  record TuningConditions(
      long lines,
      long requests,
      LogPeriod learning,
      LogPeriod later,
      TuningCostWeights weights,
      BackendCapacity capacity,
      long budget,
      long seed) {

    boolean isSampled() {
      return learning.requests + later.requests < requests;
    }
  }

  /** A method's setting, and how it did. */
  record MethodResult(
      TuningMethod method,
      List<Long> setting,
      long simulated,
      double learningCost,
      TuningScore later) {}

  final TuningConditions terms;
  final List<TunableParameter> parameters;
  final List<MethodResult> entrants;
  final MethodResult chosen;
  final Map<String, String> left;
  final List<String> notes;
  private final String proposal;
  private final List<String> damage;

  TuningResult(
      TuningConditions terms,
      TuningBounds scope,
      List<MethodResult> entrants,
      MethodResult chosen,
      String proposal,
      List<String> notes,
      List<String> damage) {
    this.terms = terms;
    this.parameters = scope.parameters;
    this.left = scope.left;
    this.entrants = entrants;
    this.chosen = chosen;
    this.proposal = proposal;
    this.notes = notes;
    this.damage = damage;
  }

  /** The policy's own text with the chosen numbers, which may be those that it had. */
  public String proposal() {
    return proposal;
  }

  public boolean changesAnything() {
    return chosen.method != TuningMethod.GIVEN;
  }

  /** When the stretch that was not learned from starts. */
  public Instant laterFrom() {
    return terms.later.from;
  }

  /** What a method's policy cost on that stretch. */
  public double laterCost(TuningMethod method) {
    return entrants.get(method.ordinal()).later.cost();
  }

  /** A message for each log that could not be read to its end. */
  public List<String> damage() {
    return damage;
  }

  public String toText() {
    return TuningTextReport.write(this);
  }

  public String toJson() {
    return TuningJsonReport.write(this);
  }

  /** The places in {@link #parameters} of those that the proposal changes, in the file's order. */
  List<Integer> changed() {
    return IntStream.range(0, parameters.size())
        .filter(d -> chosen.setting.get(d) != parameters.get(d).given())
        .boxed()
        .sorted(Comparator.comparingInt(d -> parameters.get(d).digits().start()))
        .toList();
  }
}
