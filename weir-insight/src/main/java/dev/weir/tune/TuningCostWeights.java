package dev.weir.tune;

import java.util.stream.DoubleStream;

/**
 * What one request of each kind costs. Only their ratios matter.
 *
 * @param refusal an ordinary client's that is refused
 * @param abuse a suspect's that is admitted
 * @param overload anyone's that is admitted beyond the backend's capacity
 */
public record TuningCostWeights(double refusal, double abuse, double overload) {
  /** A request that waits and then passes costs this much of a refusal. */
  static final double HELD_SHARE = 0.1;

  /** The least fall in cost that is a reason to change anything: two of the cheapest kind. */
  double leastGain() {
    return 2
        * DoubleStream.of(refusal, abuse, overload).filter(weight -> weight > 0).min().orElse(1);
  }
}
