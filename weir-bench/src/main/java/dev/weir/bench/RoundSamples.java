package dev.weir.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** What one entry measured in each round. */
record RoundSamples<T>(List<T> rounds) {
  double median(ToDoubleFunction<T> figure) {
    double[] sorted = sorted(figure);
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  String range(String format, ToDoubleFunction<T> figure) {
    return ends(format + "-" + format, figure);
  }

  /** Formats the lowest figure and the highest. */
  String ends(String format, ToDoubleFunction<T> figure) {
    double[] sorted = sorted(figure);
    return format.formatted(sorted[0], sorted[sorted.length - 1]);
  }

  private double[] sorted(ToDoubleFunction<T> figure) {
    return rounds.stream().mapToDouble(figure).sorted().toArray();
  }
}
