package dev.weir.limit;

import static dev.weir.limit.Algorithm.TOKEN_BUCKET;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.time.Clock;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeyCapTest {
  private static final Rate TEN_AN_HOUR = Rate.of(10, ofHours(1));

  private static final Rate TEN_A_MINUTE = Rate.of(10, ofMinutes(1));

  private final Random random = new Random(5);

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW"})
  void aFloodOfLightKeysDropsNoKeyThatHasUsedHalf(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, TEN_A_MINUTE, 1000);
    rig.passes(5);
    assertThat(flood(rig, 10_000, 1)).isEqualTo(10_000);
    assertThat(rig.passes(10)).isEqualTo(5);
    assertThat(rig.counters.keys()).isEqualTo(1000);
    assertThat(rig.counters.overflowed()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW"})
  void aQuotaOfAnHourOrMoreForgetsNothing(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, TEN_AN_HOUR, 1000);
    rig.passes(1);
    flood(rig, 10_000, 1);
    assertThat(rig.passes(20)).isEqualTo(9);
  }

  @Test
  void tablesStopGrowingAtTheirSharedMemoryAndGiveItBack() {
    KeyTableMemoryBudget memory = new KeyTableMemoryBudget(3 << 20);
    Rig flooded = new Rig(TOKEN_BUCKET, TEN_A_MINUTE);
    Rig quiet = new Rig(TOKEN_BUCKET, TEN_AN_HOUR);
    memory.shareAmong(List.of(flooded.counters, quiet.counters));
    assertThat(flood(flooded, 500_000, 1)).isEqualTo(500_000);
    assertThat(memory.usedBytes()).isBetween(2L << 20, 3L << 20);

    flood(quiet, 1000, 1);
    assertThat(quiet.counters.keys()).isEqualTo(1000);
    assertThat(quiet.counters.overflowed()).isZero();

    flooded.clock.advance(ofMinutes(2));
    assertThat(flooded.counters.keys()).isZero();
    assertThat(memory.usedBytes()).isLessThan(100_000);
  }

  @Test
  void slidingLogsStayWithinMemoryAndStillNeverAdmitTooMany() {
    KeyTableMemoryBudget memory = new KeyTableMemoryBudget(1 << 20);
    Rig rig = new Rig(Algorithm.SLIDING_WINDOW, Rate.of(100, ofHours(1)));
    memory.shareAmong(List.of(rig.counters));
    int passed = 0;
    for (int round = 0; round < 150; round++) {
      rig.clock.advance(ofMinutes(1).dividedBy(6));
      for (long key = 1; key <= 3000; key++) {
        passed += rig.passes(key, 1);
      }
    }
    assertThat(passed).isEqualTo(3000 * 100);
    assertThat(memory.usedBytes()).isLessThan(3 << 19);
  }

  @Test
  void theOneLightKeyInAFullTableIsFound() {
    Rig rig = new Rig(TOKEN_BUCKET, TEN_A_MINUTE, 500);
    flood(rig, 499, 10);
    flood(rig, 1, 4);
    assertThat(rig.passes(20)).isEqualTo(10);
    assertThat(rig.counters.overflowed()).isZero();
  }

  @Test
  void aKeyThatALoweredRateHasSpentIsNotDropped() {
    Rig rig = new Rig(TOKEN_BUCKET, TEN_A_MINUTE, 1);
    rig.passes(4);
    rig.rate = Rate.of(4, ofMinutes(1));
    flood(rig, 1, 1);
    assertThat(rig.passes(1)).isZero();
  }

  @Test
  void aLeakyBucketWithAQueueIsNotDropped() {
    Rig rig = new Rig(Algorithm.LEAKY_BUCKET, TEN_AN_HOUR, 1);
    rig.maxWait = ofMinutes(6);
    assertThat(rig.passes(10)).isEqualTo(2);
    flood(rig, 10, 1);
    assertThat(rig.passes(1)).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW"})
  void aKeyThatSpentOnAnOverflowCounterIsNotForgivenWhenItGetsItsOwn(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, TEN_AN_HOUR, 10);
    flood(rig, 10, 10);
    assertThat(rig.passes(3)).isEqualTo(3);
    rig.clock.advance(ofMinutes(1));
    assertThat(rig.passes(3)).isEqualTo(3);
    assertThat(rig.counters.overflowed()).isEqualTo(6);

    rig.counters.setMaxKeys(100);

    assertThat(rig.passes(10)).isEqualTo(4);
    assertThat(rig.counters.keys()).isEqualTo(11);
  }

  @Test
  void fastKeysDoNotRefillAnOverflowCounterForASlowOne() {
    Rig rig = new Rig(TOKEN_BUCKET, TEN_AN_HOUR, 1);
    flood(rig, 1, 10);
    rig.passes(10);
    rig.rate = Rig.bucket(1_000_000, ofHours(1), 10);
    flood(rig, 20_000, 1);
    rig.clock.advance(ofMinutes(1));
    rig.rate = TEN_AN_HOUR;
    assertThat(rig.passes(1)).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW"})
  void aRefundReachesTheOverflowCounterThatWasCharged(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, TEN_AN_HOUR, 1);
    flood(rig, 1, 10);
    rig.giveBack(rig.charge(Rig.KEY, 10));
    assertThat(rig.passes(20)).isEqualTo(10);
  }

  @ParameterizedTest
  @EnumSource(names = "IN_FLIGHT", mode = EnumSource.Mode.EXCLUDE)
  void idleKeysMakeRoomAndThenLeave(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, Rate.of(1, ofHours(1)), 300);
    flood(rig, 3000, 1);
    long overflowed = rig.counters.overflowed();
    assertThat(overflowed).isEqualTo(2700);

    rig.clock.advance(ofHours(1));
    assertThat(flood(rig, 300, 1)).isEqualTo(300);
    assertThat(rig.counters.overflowed()).isEqualTo(overflowed);

    rig.clock.advance(ofHours(1));
    assertThat(rig.counters.keys()).isZero();
  }

  @Test
  void aTableOverALoweredCapShrinksToIt() {
    Rig rig = new Rig(TOKEN_BUCKET, TEN_A_MINUTE, 5000);
    flood(rig, 5000, 1);
    rig.counters.setMaxKeys(100);
    assertThat(flood(rig, 6000, 1)).isEqualTo(6000);
    assertThat(rig.counters.keys()).isEqualTo(100);
  }

  @Test
  void requestsInFlightAreCountedExactlyPastTheCapAndLeaveNoKeys() {
    Rig rig = new Rig(Algorithm.IN_FLIGHT, Rate.inFlight(1), 10);
    List<Charge> open = new ArrayList<>();
    for (int key = 1; key <= 5000; key++) {
      open.add(rig.charge(key, 1));
    }
    assertThat(open).allMatch(Charge::held);
    open.forEach(rig::giveBack);
    assertThat(rig.counters.keys()).isZero();
  }

  /** A fixed window reads the wall clock for each cell that is looked at, which counts the work. */
  @Test
  void aFloodOnATableOfSpentKeysCostsAConstantForEachKey() {
    long[] looks = {0};
    Clock counting =
        new Clock() {
          @Override
          public long nanos() {
            return 0;
          }

          @Override
          public long epochMillisAt(long nanos) {
            looks[0]++;
            return 0;
          }
        };
    Rate one = Rate.of(1, ofHours(1));
    LimitCounters counters =
        new LimitCounters(Algorithm.FIXED_WINDOW, one.period(), ZoneOffset.UTC, 50_000, counting);
    for (int i = 0; i < 500_000; i++) {
      counters.take(random.nextLong(), one, 1, 0, 0);
    }
    assertThat(counters.keys()).isEqualTo(50_000);
    assertThat(looks[0]).isBetween(500_000L, 500_000L * 40);
  }

  @Test
  void aMillionBucketsTakeUnder64BytesEach() {
    Rig rig = new Rig(TOKEN_BUCKET, TEN_AN_HOUR);
    flood(rig, 1_000_000, 1);
    long cells = 0;
    for (long segment = 0; segment < 1 << SegmentedKeyTable.SEGMENT_BITS; segment++) {
      cells +=
          rig.counters
              .keys
              .segment(segment << -SegmentedKeyTable.SEGMENT_BITS)
              .table()
              .cells()
              .count();
    }
    assertThat(rig.counters.keys()).isEqualTo(1_000_000);
    assertThat(cells * (1 + new TokenBucket(1).words()) * Long.BYTES).isLessThan(64_000_000);
  }

  @Property(tries = 20, seed = "21")
  void tablesThatGrowAndShrinkLoseNoKey(@ForAll long seed) {
    Random dice = new Random(seed);
    Rig rig = new Rig(Algorithm.SLIDING_WINDOW, Rate.of(3, ofMinutes(1)));
    Map<Long, Model> models = new HashMap<>();
    for (int step = 0; step < 20_000; step++) {
      rig.clock.advance(ofMinutes(1).dividedBy(dice.nextInt(3000) == 0 ? 1 : 5000));
      long key = dice.nextInt(2000) * seed;
      rig.rate = Rate.of(2 + (key & 1), ofMinutes(1));
      Model model = models.computeIfAbsent(key, k -> new Model(rig.algorithm, rig.rate));
      model.touch(rig.clock.nanos() / 1000, rig.rate);
      boolean fits = model.remaining(0) > 0;
      assertThat(rig.passes(key, 1)).isEqualTo(fits ? 1 : 0);
      if (fits) {
        model.take(1);
      }
    }
  }

  /** Charges so many new keys, and says how many passed. */
  private int flood(Rig rig, int keys, long cost) {
    int passed = 0;
    for (int i = 0; i < keys; i++) {
      passed += rig.charge(random.nextLong(), cost).held() ? 1 : 0;
    }
    return passed;
  }
}
