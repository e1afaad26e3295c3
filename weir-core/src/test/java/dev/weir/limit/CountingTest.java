package dev.weir.limit;

import static dev.weir.limit.Algorithm.LEAKY_BUCKET;
import static dev.weir.limit.Algorithm.SLIDING_WINDOW;
import static dev.weir.limit.Algorithm.TOKEN_BUCKET;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CountingTest {
  @ParameterizedTest
  @CsvSource({
    "3, PT1S",
    "5000, PT1S",
    "7, PT1M",
    "1, P30D",
    "1000000000, P1D",
    "1000000000000, P3660D"
  })
  void aBucketRefillsExactlyItsCountInEachPeriodHoweverOftenItIsAsked(long count, Duration period) {
    Rig rig = new Rig(TOKEN_BUCKET, Rig.bucket(count, period, count + 1));
    rig.charge(Rig.KEY, count + 1);
    long taken = 0;
    for (int i = 1; i <= 997 * 3; i++) {
      rig.clock.advanceTo(period.multipliedBy(i).dividedBy(997).toNanos());
      long refilled = rig.charge(Rig.KEY, count + 2).remaining();
      taken += refilled > 0 && rig.charge(Rig.KEY, refilled).held() ? refilled : 0;
    }
    assertThat(taken).isEqualTo(3 * count);
  }

  @Test
  void aLeakyBucketSpacesRequestsEvenlyWithNoDrift() {
    Rig rig = new Rig(LEAKY_BUCKET, Rate.of(3, ofSeconds(1)));
    rig.maxWait = ofSeconds(1000);
    for (long i = 0; i <= 3000; i++) {
      assertThat(rig.charge().delayNanos()).isEqualTo((i * 1_000_000 + 2) / 3 * 1000);
    }
    assertThat(rig.charge().violated()).isTrue();
  }

  @Test
  void aHugeBurstAtATinyRateDoesNotOverflow() {
    Rig rig = new Rig(TOKEN_BUCKET, Rig.bucket(1, Rate.MAX_PERIOD, Rate.MAX_COUNT));
    assertThat(rig.charge(Rig.KEY, Rate.MAX_COUNT).resetNanos())
        .isGreaterThan(ofDays(36_500).toNanos());
    assertThat(rig.charge().retryNanos()).isEqualTo(Rate.MAX_PERIOD.toNanos());
  }

  @ParameterizedTest
  @EnumSource
  void aCountOfZeroRefusesEverythingAndForgetsNothing(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, Rate.of(1, ofHours(1)));
    rig.charge();
    rig.rate = Rig.bucket(0, ofHours(1), 5);
    for (Charge refused : new Charge[] {rig.charge(), rig.charge(7, 1)}) {
      assertThat(refused.violated()).isTrue();
      assertThat(refused.retryNanos()).isEqualTo(-1);
      assertThat(refused.remaining()).isZero();
    }
    assertThat(rig.counters.take(7, rig.rate, 1, 0, 0)).isEqualTo(LimitCounters.NEVER);
    rig.rate = Rate.of(1, ofHours(1));
    assertThat(rig.passes(1)).isZero();
  }

  @Test
  void aSlidingWindowKeepsWhatWasUsedAsItsCountCrosses128BothWays() {
    Rig rig = new Rig(SLIDING_WINDOW, Rate.of(128, ofHours(1)));
    int passed = 0;
    for (long count : new long[] {128, 300, 100, 301}) {
      rig.rate = Rate.of(count, ofHours(1));
      for (int i = 0; i < 200; i++) {
        rig.clock.advance(ofSeconds(1));
        passed += rig.passes(1);
      }
      assertThat(passed).isEqualTo(count == 100 ? 300 : count);
    }
  }

  @Test
  void theWaitPromisedAfterARateIsRaisedIsKept() {
    Rig rig = new Rig(TOKEN_BUCKET, Rig.bucket(1, ofHours(1), 1));
    rig.charge();
    rig.rate = Rig.bucket(60, ofHours(1), 1);
    assertThat(rig.charge().retryNanos()).isEqualTo(ofMinutes(1).toNanos());
    rig.clock.advance(ofMinutes(1));
    assertThat(rig.passes(2)).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW"})
  void threadsWhoseTimesArriveOutOfOrderGetExactlyTheCount(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, Rate.of(40, ofMinutes(1)));
    int passed = 0;
    for (int i = 0; i < 100; i++) {
      // The first opens a new window of the clock, and the rest read the time just before it.
      long now = ofMinutes(1).toNanos() - i * 5000L;
      passed += rig.counters.take(Rig.KEY, rig.rate, 1, 0, now) == 0 ? 1 : 0;
      assertThat(passed).isEqualTo(Math.min(40, i + 1));
    }
    rig.clock.advance(ofMinutes(1));
    assertThat(rig.passes(1)).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW"})
  void aLateRefundTakesNothingFromLaterCharges(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, Rate.of(10, ofSeconds(10)));
    Charge early = rig.charge();
    rig.clock.advance(ofSeconds(10));
    assertThat(rig.passes(20)).isEqualTo(10);
    rig.giveBack(early);
    assertThat(rig.passes(1)).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = "LEAKY_BUCKET", mode = EnumSource.Mode.EXCLUDE)
  void refundsInAnyOrderReturnEverythingOnce(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, Rate.of(5, ofHours(1)));
    Charge[] charges = {rig.charge(), rig.charge(), rig.charge(), rig.charge(), rig.charge()};
    for (int i : new int[] {2, 0, 4, 2, 1}) {
      rig.giveBack(charges[i]);
    }
    assertThat(rig.passes(10)).isEqualTo(4);
  }

  @Test
  void overlappingRefundedRequestsDoNotWearABucketDown() {
    Rig rig = new Rig(TOKEN_BUCKET, Rig.bucket(100, ofSeconds(1), 20));
    Charge[] open = new Charge[10];
    for (int i = 0; i < 10_000; i++) {
      rig.clock.advance(ofMillis(5));
      if (open[i % 10] != null) {
        rig.giveBack(open[i % 10]);
      }
      open[i % 10] = rig.charge();
      assertThat(open[i % 10].held()).isTrue();
    }
  }

  @Test
  void aWaitersPlaceGoesBackOnlyIfNobodyWaitsBehindIt() {
    Rig rig = new Rig(LEAKY_BUCKET, Rate.of(1, ofSeconds(1)));
    rig.maxWait = ofSeconds(10);
    rig.charge();
    Charge second = rig.charge();
    rig.charge();
    Charge fourth = rig.charge();
    Charge fifth = rig.charge();

    rig.giveBack(second);
    rig.giveBack(fifth);
    rig.giveBack(fourth);

    assertThat(rig.charge().delayNanos()).isEqualTo(ofSeconds(3).toNanos());
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "TOKEN_BUCKET", "FIXED_WINDOW"})
  void takingFromAKnownKeyAllocatesNothing(Algorithm algorithm) {
    Rig rig = new Rig(algorithm, Rate.of(1_000_000_000, ofDays(1)));
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    rig.passes(1000);
    long before = threads.getCurrentThreadAllocatedBytes();
    int passed = rig.passes(100_000);
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    assertThat(passed).isEqualTo(100_000);
    assertThat(allocated).isLessThan(10_000);
  }
}
