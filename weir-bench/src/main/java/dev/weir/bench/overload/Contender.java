package dev.weir.bench.overload;

import com.netflix.concurrency.limits.limit.FixedLimit;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import java.util.List;

/** A kind of limiter, with its default settings. */
record Contender(String name, Maker maker) {
  /** Makes one gateway's limiter. */
  interface Maker {
    Limiter make(Timeline time, long epochMillis, long seed);
  }

  static final Contender WEIR =
      new Contender("Weir", (time, epoch, seed) -> new WeirLimiter(time, time.clock(epoch), seed));
  static final Contender GRADIENT =
      new Contender(
          "Gradient2",
          (time, epoch, seed) -> new NetflixLimiter(time, Gradient2Limit.newDefault()));
  static final Contender VEGAS =
      new Contender(
          "Vegas", (time, epoch, seed) -> new NetflixLimiter(time, VegasLimit.newDefault()));

  static final Contender WINDOWED_GRADIENT =
      new Contender(
          "Gradient2, windowed",
          (time, epoch, seed) ->
              new NetflixLimiter(
                  time, WindowedLimit.newBuilder().build(Gradient2Limit.newDefault())));
  static final Contender WINDOWED_VEGAS =
      new Contender(
          "Vegas, windowed",
          (time, epoch, seed) ->
              new NetflixLimiter(time, WindowedLimit.newBuilder().build(VegasLimit.newDefault())));

  static final List<Contender> ADAPTIVE =
      List.of(WEIR, GRADIENT, WINDOWED_GRADIENT, VEGAS, WINDOWED_VEGAS);

  static Contender fixed(int limit) {
    return new Contender(
        "fixed " + limit, (time, epoch, seed) -> new NetflixLimiter(time, FixedLimit.of(limit)));
  }
}
