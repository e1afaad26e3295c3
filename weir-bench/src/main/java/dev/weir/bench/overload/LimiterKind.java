package dev.weir.bench.overload;

import com.netflix.concurrency.limits.limit.FixedLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import java.util.List;

/** A kind of limiter, with its default settings. */
record LimiterKind(String name, LimiterFactory maker) {
  /** Makes one gateway's limiter. */
  interface LimiterFactory {
    SimulatedLimiter make(SimulationClock time, long epochMillis, long seed);
  }

  static final LimiterKind WEIR =
      new LimiterKind(
          "Weir", (time, epoch, seed) -> new WeirLimiter(time, time.clock(epoch), seed));
  static final LimiterKind GRADIENT =
      new LimiterKind(
          "Gradient2",
          (time, epoch, seed) -> new NetflixLimiter(time, Gradient2Limit.newDefault()));
  static final LimiterKind VEGAS =
      new LimiterKind(
          "Vegas", (time, epoch, seed) -> new NetflixLimiter(time, VegasLimit.newDefault()));

  static final LimiterKind WINDOWED_GRADIENT =
      new LimiterKind(
          "Gradient2, windowed",
          (time, epoch, seed) ->
              new NetflixLimiter(
                  time, WindowedLimit.newBuilder().build(Gradient2Limit.newDefault())));
  static final LimiterKind WINDOWED_VEGAS =
      new LimiterKind(
          "Vegas, windowed",
          (time, epoch, seed) ->
              new NetflixLimiter(time, WindowedLimit.newBuilder().build(VegasLimit.newDefault())));

  static final List<LimiterKind> ADAPTIVE =
      List.of(WEIR, GRADIENT, WINDOWED_GRADIENT, VEGAS, WINDOWED_VEGAS);

  static LimiterKind fixed(int limit) {
    return new LimiterKind(
        "fixed " + limit, (time, epoch, seed) -> new NetflixLimiter(time, FixedLimit.of(limit)));
  }
}
