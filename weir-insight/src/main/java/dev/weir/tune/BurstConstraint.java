package dev.weir.tune;

import dev.weir.limit.Rate;
import java.util.List;

/**
 * Keeps a limit with a burst from being slower to refill than the stretches can show. Such a one
 * would be full whenever a stretch starts, and so seem to spare clients that it would refuse.
 *
 * @param rateDial its place in a setting, or -1 if the number is fixed; likewise {@code burstDial}
 */
record BurstConstraint(Rate given, int rateDial, int burstDial, double mostBurstPerCount) {
  /** Lowers the burst and, if that cannot be enough, raises the rate. */
  void fit(List<TunableParameter> dials, long[] setting) {
    long count = rateDial < 0 ? given.count() : setting[rateDial];
    long burst = burstDial < 0 ? given.burst() : setting[burstDial];
    if (burstDial >= 0) {
      long most = Math.round(count * mostBurstPerCount);
      burst = Math.max(dials.get(burstDial).least(), Math.min(burst, most));
      setting[burstDial] = burst;
    }
    if (rateDial >= 0) {
      long least = Math.round(burst / mostBurstPerCount);
      setting[rateDial] = Math.min(dials.get(rateDial).most(), Math.max(count, least));
    }
  }
}
