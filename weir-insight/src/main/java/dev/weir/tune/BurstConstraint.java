package dev.weir.tune;

import dev.weir.limit.Rate;
import java.util.List;

/**
 * Keeps a limit with a burst from being slower to refill than the stretches can show. Such a one
 * would be full whenever a stretch starts, and so seem to spare clients that it would refuse.
 *
 * @param rateParameter its place in a setting, or -1 if the number is fixed; likewise {@code
 *     burstDial}
 */
record BurstConstraint(
    Rate given, int rateParameter, int burstParameter, double mostBurstPerCount) {
  /** Lowers the burst and, if that cannot be enough, raises the rate. */
  void fit(List<TunableParameter> parameters, long[] setting) {
    long count = rateParameter < 0 ? given.count() : setting[rateParameter];
    long burst = burstParameter < 0 ? given.burst() : setting[burstParameter];
    if (burstParameter >= 0) {
      long most = Math.round(count * mostBurstPerCount);
      burst = Math.max(parameters.get(burstParameter).least(), Math.min(burst, most));
      setting[burstParameter] = burst;
    }
    if (rateParameter >= 0) {
      long least = Math.round(burst / mostBurstPerCount);
      setting[rateParameter] =
          Math.min(parameters.get(rateParameter).most(), Math.max(count, least));
    }
  }
}
