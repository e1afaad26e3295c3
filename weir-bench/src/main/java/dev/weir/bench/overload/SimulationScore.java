package dev.weir.bench.overload;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** What one run came to. The calm first seconds that most scenarios have count too. */
final class SimulationScore {
  /** For each second: good answers, the most that there could have been, and their total wait. */
  final double[] good;

  final double[] possible;
  final double[] waitSeconds;

  /** For each second: the limits of all gateways together. */
  final double[] limit;

  long shed;
  long important;
  long importantShed;

  private final DoubleStream.Builder latencies = DoubleStream.builder();
  private final DoubleStream.Builder unloaded = DoubleStream.builder();
  private double p99Ratio = Double.NaN;

  SimulationScore(int seconds) {
    good = new double[seconds];
    possible = new double[seconds];
    waitSeconds = new double[seconds];
    limit = new double[seconds];
  }

  void answered(SimulatedCall call, long now) {
    int second = (int) (now / 1_000_000_000);
    double latency = (now - call.arrivedAt()) / 1e9;
    good[second]++;
    waitSeconds[second] += latency - call.workSeconds();
    latencies.add(latency);
    unloaded.add(call.workSeconds());
  }

  /** Good answers, as a share of the capacity or, where it is lower, the demand. */
  double goodput() {
    return goodput(0, good.length);
  }

  double goodput(int from, int to) {
    return sum(good, from, to) / sum(possible, from, to);
  }

  /** The mean time that good answers spent in any queue, or slowed by other calls. */
  double addedMillis() {
    return addedMillis(0, good.length);
  }

  double addedMillis(int from, int to) {
    return 1000 * sum(waitSeconds, from, to) / Math.max(1, sum(good, from, to));
  }

  /** The p99 of good answers, over that of the same calls at an idle backend. */
  double p99Ratio() {
    if (Double.isNaN(p99Ratio)) {
      p99Ratio = p99(latencies) / p99(unloaded);
    }
    return p99Ratio;
  }

  double importantPassed() {
    return 1 - (double) importantShed / important;
  }

  double meanLimit(int from, int to) {
    return sum(limit, from, to) / (to - from);
  }

  private static double sum(double[] series, int from, int to) {
    return IntStream.range(from, to).mapToDouble(i -> series[i]).sum();
  }

  private static double p99(DoubleStream.Builder values) {
    double[] sorted = values.build().toArray();
    Arrays.sort(sorted);
    return sorted.length == 0 ? Double.NaN : sorted[(int) (0.99 * sorted.length)];
  }
}
