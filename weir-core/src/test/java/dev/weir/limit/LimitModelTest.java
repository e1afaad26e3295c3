package dev.weir.limit;

import static dev.weir.limit.Algorithm.LEAKY_BUCKET;
import static dev.weir.limit.Algorithm.SLIDING_WINDOW;
import static dev.weir.limit.Algorithm.TOKEN_BUCKET;
import static java.math.BigInteger.valueOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.time.FakeClock;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

class LimitModelTest {
  private static final long[] COUNTS = {
    1, 2, 3, 7, 10, 100, 128, 129, 200, 5000, 1_000_000_000, Rate.MAX_COUNT
  };
  private static final Duration[] PERIODS = {
    Rate.MIN_PERIOD,
    Duration.ofSeconds(1),
    Duration.ofSeconds(7),
    Duration.ofMinutes(1),
    Duration.ofDays(1),
    Duration.ofDays(30),
  };

  private record Held(Charge charge, Model model, Model.Entry entry) {}

  private record Pass(Charge charge, long at) {}

  @Property(tries = 600, seed = "11")
  void everyAnswerIsTheNaiveModels(@ForAll Algorithm algorithm, @ForAll long seed) {
    Random random = new Random(seed);
    Rig rig = rig(algorithm, random);
    List<Model> models = List.of(new Model(algorithm, rig.rate), new Model(algorithm, rig.rate));
    List<Held> held = new ArrayList<>();
    for (int step = 0; step < 150; step++) {
      int choice = random.nextInt(20);
      if (choice < 5) {
        pause(rig, random);
      } else if (choice < 8 && !held.isEmpty()) {
        Held back = held.remove(Math.max(0, held.size() - 1 - random.nextInt(4)));
        rig.giveBack(back.charge);
        back.model.giveBack(back.entry, micros(rig), back.charge.rate(), back.charge.maxWait);
      } else if (choice == 8) {
        rig.rate = rate(algorithm, Duration.ofNanos(rig.rate.period().nanos()), random);
      } else {
        int key = random.nextInt(models.size());
        chargeBoth(rig, key, cost(rig, random), models.get(key), held);
      }
    }
  }

  private static void chargeBoth(Rig rig, int key, long cost, Model model, List<Held> held) {
    Charge charge = rig.charge(key, cost);
    model.touch(micros(rig), rig.rate);
    long wait = model.waitFor(cost);
    boolean passes = wait != Model.NEVER && wait <= charge.maxWait;

    assertThat(charge.held()).isEqualTo(passes);
    assertThat(charge.violated()).isEqualTo(!passes);
    if (passes) {
      held.add(new Held(charge, model, model.take(cost)));
      assertThat(charge.delayNanos()).isEqualTo(wait * 1000);
    } else {
      assertThat(charge.retryNanos()).isEqualTo(wait < 0 ? -1 : (wait - charge.maxWait) * 1000);
    }
    assertThat(charge.remaining()).isEqualTo(model.remaining(charge.maxWait));
    assertThat(charge.resetNanos()).isEqualTo(model.timeUntil(0) * 1000);
  }

  @Property(tries = 300, seed = "12")
  void aSlidingWindowNeverKeepsMoreThanItsCountInAnyPeriod(@ForAll long seed) {
    Random random = new Random(seed);
    Rig rig = rig(SLIDING_WINDOW, random);
    List<Pass> kept = keptPasses(rig, random);
    long period = rig.rate.period().nanos() / 1000;
    for (Pass first : kept) {
      long inPeriod =
          kept.stream()
              .filter(pass -> pass.at >= first.at && pass.at < first.at + period)
              .mapToLong(pass -> pass.charge.cost)
              .sum();
      assertThat(inPeriod).isLessThanOrEqualTo(rig.rate.count());
    }
  }

  /** Judges only what was let through and kept, so it knows nothing of how refunds are sized. */
  @Property(tries = 1500, seed = "13")
  void noRefundLetsABucketKeepMoreThanItsBurstAndItsRefill(
      @ForAll boolean leaky, @ForAll long seed) {
    Random random = new Random(seed);
    Rig rig = rig(leaky ? LEAKY_BUCKET : TOKEN_BUCKET, random);
    BigInteger period = valueOf(rig.rate.period().nanos() / 1000);
    BigInteger count = valueOf(rig.rate.count());
    // A wait ends on a whole microsecond, so a pass can be that much closer to the next.
    BigInteger slack = rig.maxWait.isZero() ? BigInteger.ZERO : count;
    BigInteger level = BigInteger.ZERO;
    long last = 0;
    for (Pass pass : keptPasses(rig, random)) {
      level = level.subtract(valueOf(pass.at - last).multiply(count)).max(BigInteger.ZERO);
      level = level.add(valueOf(pass.charge.cost).multiply(period));
      last = pass.at;
      long capacity = leaky ? pass.charge.cost : rig.rate.burst();
      assertThat(level).isLessThanOrEqualTo(valueOf(capacity).multiply(period).add(slack));
    }
  }

  @Property(tries = 3000, seed = "14")
  void quotientsAreExactFarBeyondSixtyFourBits(
      @ForAll @LongRange(min = 0, max = ExactMath.MAX) long a,
      @ForAll @LongRange(min = 0, max = ExactMath.MAX) long b,
      @ForAll @LongRange(min = 0, max = ExactMath.MAX) long c,
      @ForAll @LongRange(min = 1, max = ExactMath.MAX) long d) {
    BigInteger exact = valueOf(a).multiply(valueOf(b)).add(valueOf(c)).divide(valueOf(d));
    assertThat(ExactMath.quotient(a, b, c, d))
        .isEqualTo(exact.min(valueOf(ExactMath.MAX)).longValue());
  }

  /** Plays charges and refunds at one rate, and gives those not refunded in order of passing. */
  private static List<Pass> keptPasses(Rig rig, Random random) {
    List<Pass> kept = new ArrayList<>();
    int refunds = 1 + random.nextInt(4);
    for (int step = 0; step < 200; step++) {
      int choice = random.nextInt(12);
      if (choice < refunds && !kept.isEmpty()) {
        rig.giveBack(kept.remove(Math.max(0, kept.size() - 1 - random.nextInt(6))).charge);
      } else if (choice < 6) {
        pause(rig, random);
      } else {
        Charge charge = rig.charge(Rig.KEY, cost(rig, random));
        if (charge.held()) {
          kept.add(new Pass(charge, micros(rig) + charge.delayNanos() / 1000));
        }
      }
    }
    kept.sort(Comparator.comparingLong(Pass::at));
    return kept;
  }

  private static Rig rig(Algorithm algorithm, Random random) {
    Duration period = PERIODS[random.nextInt(PERIODS.length)];
    Rig rig =
        new Rig(
            algorithm,
            rate(algorithm, period, random),
            100,
            ZoneOffset.UTC,
            new FakeClock(Instant.EPOCH));
    if (algorithm == LEAKY_BUCKET || (algorithm == TOKEN_BUCKET && random.nextBoolean())) {
      rig.maxWait = period.multipliedBy(1 + random.nextInt(8)).dividedBy(4);
    }
    return rig;
  }

  private static Rate rate(Algorithm algorithm, Duration period, Random random) {
    long count = COUNTS[random.nextInt(COUNTS.length)];
    boolean ownBurst = algorithm == TOKEN_BUCKET && random.nextBoolean();
    return Rig.bucket(count, period, ownBurst ? COUNTS[random.nextInt(COUNTS.length)] : count);
  }

  private static long cost(Rig rig, Random random) {
    long burst = rig.rate.burst();
    return switch (random.nextInt(8)) {
      case 0 -> Math.min(Rate.MAX_COUNT, burst + random.nextInt(2));
      case 1, 2, 3 -> 1 + random.nextLong(1 + burst / 3);
      default -> 1;
    };
  }

  /** Lets whole microseconds pass, or whole milliseconds where the wall clock counts. */
  private static void pause(Rig rig, Random random) {
    long period = rig.rate.period().nanos() / 1000;
    long micros =
        switch (random.nextInt(12)) {
          case 0 -> period;
          case 1 -> period - micros(rig) % period;
          case 2, 3, 4 -> random.nextLong(1 + period / rig.rate.count());
          default -> random.nextLong(1 + period / 8);
        };
    boolean wallClock = rig.algorithm == Algorithm.FIXED_WINDOW;
    rig.clock.advance(Duration.ofNanos((wallClock ? micros / 1000 * 1000 : micros) * 1000));
  }

  private static long micros(Rig rig) {
    return rig.clock.nanos() / 1000;
  }
}
