package dev.weir.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettlingTest {
  /** A permit a second. */
  private static final Rate RATE = Rate.of(100, Duration.ofSeconds(100));

  @ParameterizedTest
  @CsvSource({
    "SLIDING_WINDOW, 10, 15, 85", "SLIDING_WINDOW, 10, 0, 100", "SLIDING_WINDOW, 10, 500, 0",
    "SLIDING_WINDOW, 100, 15, 100", "SLIDING_WINDOW, 100, 50, 70", "FIXED_WINDOW, 0, 15, 85",
    "FIXED_WINDOW, 0, 50, 50", "FIXED_WINDOW, 100, 15, 100", "FIXED_WINDOW, 100, 50, 70",
    "TOKEN_BUCKET, 10, 15, 95", "TOKEN_BUCKET, 10, 5, 100", "TOKEN_BUCKET, 10, 50, 60",
    "TOKEN_BUCKET, 100, 50, 70"
  })
  void aReserveOfTwentyBecomesTheRealCostOnce(Algorithm kind, int seconds, long real, int left) {
    Rig rig = new Rig(kind, RATE);
    Charge charge = rig.charge(Rig.KEY, 20);
    rig.clock.advance(Duration.ofSeconds(seconds));
    settle(rig, charge, real);
    settle(rig, charge, 90);
    rig.giveBack(charge);
    assertThat(rig.passes(200)).isEqualTo(left);
  }

  @ParameterizedTest
  @CsvSource({"LEAKY_BUCKET, 5, 5", "LEAKY_BUCKET, 50, 50", "TOKEN_BUCKET, 500, 401"})
  void aBucketMakesTheNextCallWaitForTheRealCost(Algorithm kind, long real, long seconds) {
    Rig rig = new Rig(kind, RATE);
    settle(rig, rig.charge(Rig.KEY, 20), real);
    assertThat(rig.charge().retryNanos()).isEqualTo(Duration.ofSeconds(seconds).toNanos());
  }

  /**
   * The second counter is charged with foresight: no more than the real cost at the start, and any
   * more than the reserve at the end. A bucket may be stricter than that once time has passed.
   */
  @Property(seed = "4", tries = 2000)
  void settlingLeavesWhatForesightWouldAndNeverMore(
      @ForAll Algorithm kind, @ForAll long seed, @ForAll boolean timePasses) {
    Assume.that(kind != Algorithm.IN_FLIGHT);
    Random random = new Random(seed);
    Rig rig = new Rig(kind, RATE);
    Rig foresight = new Rig(kind, RATE);
    boolean bucket = kind == Algorithm.TOKEN_BUCKET || kind == Algorithm.LEAKY_BUCKET;
    List<Runnable> open = new ArrayList<>();
    for (int step = 0; step < 40 || !open.isEmpty(); step++) {
      Duration time = Duration.ofMillis(timePasses ? random.nextInt(9000) : 0);
      rig.clock.advance(time);
      foresight.clock.advance(time);
      if (step < 40 && (open.isEmpty() || random.nextBoolean())) {
        long reserve = 1 + random.nextInt(20);
        long real = random.nextInt(30);
        Charge charge = rig.charge(Rig.KEY, reserve);
        if (charge.held()) {
          force(foresight, Math.min(reserve, real));
          open.add(
              () -> {
                settle(rig, charge, real);
                force(foresight, real - reserve);
              });
        }
      } else {
        Collections.shuffle(open, random);
        open.remove(0).run();
      }
      if (bucket && timePasses) {
        assertThat(look(rig).resetNanos()).isGreaterThanOrEqualTo(look(foresight).resetNanos());
      } else if (open.isEmpty()) {
        assertThat(look(rig).resetNanos()).isEqualTo(look(foresight).resetNanos());
        assertThat(look(rig).used()).isEqualTo(look(foresight).used());
      }
    }
  }

  private static void settle(Rig rig, Charge charge, long real) {
    CounterStore.memory().settle(charge, real, rig.clock.nanos());
  }

  private static void force(Rig rig, long cost) {
    if (cost > 0) {
      CounterStore.memory().adjust(rig.prepare(Rig.KEY, cost), cost, rig.clock.nanos());
    }
  }

  private static CounterReading look(Rig rig) {
    return rig.counters.read(Rig.KEY, rig.clock.nanos());
  }
}
