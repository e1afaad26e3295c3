package dev.weir.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.time.FakeClock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.BeforeTry;

class CounterSnapshotsTest {
  private static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
  private static final Duration DAY = Duration.ofDays(1);
  private static final Rate TEN = Rate.of(10, DAY);

  private FakeClock clock;

  @BeforeTry
  void startClock() {
    clock = new FakeClock(Instant.parse("2025-03-29T10:00:00Z"));
  }

  @Provide
  Arbitrary<Algorithm> timed() {
    return Arbitraries.of(Algorithm.class).filter(each -> each != Algorithm.IN_FLIGHT);
  }

  @Property(seed = "4", tries = 400)
  void restoredCountersAnswerAsTheOriginalsWould(
      @ForAll("timed") Algorithm algorithm, @ForAll long seed) throws IOException {
    Random random = new Random(seed);
    FakeClock first = new FakeClock(Instant.parse("2025-03-29T10:00:00Z"));
    List<Rate> rates = List.of(TEN, Rig.bucket(7, DAY, 20), Rate.of(1000, DAY));
    long wait = algorithm == Algorithm.LEAKY_BUCKET ? DAY.toNanos() : 0;
    LimitCounters original = new LimitCounters(algorithm, TEN.period(), ZONE, 1000, first);
    for (int i = 0; i < 600; i++) {
      first.advance(Duration.ofMillis(random.nextInt(400_000)));
      Rate rate = rates.get(random.nextInt(3));
      original.take(random.nextInt(30), rate, 1 + random.nextInt(3), wait, first.nanos());
    }
    byte[] saved = save(original);
    first.advance(Duration.ofMillis(random.nextInt(random.nextBoolean() ? 9000 : 99_000_000)));

    // Large sliding windows round to ticks of elapsed time, so the two clocks differ by whole ones.
    FakeClock second = new FakeClock();
    second.advanceTo(first.nanos() % (DAY.toNanos() / 128));
    second.setWallTime(Instant.ofEpochMilli(first.epochMillisAt(first.nanos())));
    LimitCounters restored = restore(saved, algorithm, second);
    for (int i = 0; i < 600; i++) {
      Duration step = Duration.ofMillis(random.nextInt(400_000));
      first.advance(step);
      second.advance(step);
      Rate rate = rates.get(random.nextInt(3));
      long key = random.nextInt(30);
      long cost = 1 + random.nextInt(3);
      assertThat(restored.take(key, rate, cost, wait, second.nanos()))
          .isEqualTo(original.take(key, rate, cost, wait, first.nanos()));
    }
  }

  @Property(seed = "4")
  void clockThatSteppedBackGivesNoPermit(@ForAll("timed") Algorithm algorithm) throws IOException {
    LimitCounters original = counters(algorithm, 10);
    assertThat(passes(original, algorithm, 1, 20)).isEqualTo(10);
    byte[] saved = save(original);
    clock.setWallTime(Instant.parse("2025-03-20T22:59:00Z"));

    LimitCounters restored = restore(saved, algorithm, clock);
    clock.advance(Duration.ofHours(1));
    assertThat(passes(restored, algorithm, 1, 20)).isZero();
    clock.advance(Duration.ofDays(2));
    assertThat(passes(restored, algorithm, 1, 20)).isEqualTo(10);
  }

  @Property(seed = "4")
  void keysSpentOnOverflowCountersStaySpent(@ForAll("timed") Algorithm algorithm)
      throws IOException {
    LimitCounters original = counters(algorithm, 5);
    byte[] empty = save(original);
    LongStream.range(1, 300).forEach(key -> passes(original, algorithm, key, 10));
    assertThat(original.overflowed()).isPositive();

    LimitCounters restored = restore(save(original), algorithm, clock);
    LimitCounters caughtUp = counters(algorithm, 1_000_000);
    CounterSnapshotMerger.charge(
        caughtUp, restore(empty, algorithm, clock), restore(save(original), algorithm, clock));
    for (long key = 1; key < 300; key++) {
      assertThat(passes(restored, algorithm, key, 1)).isZero();
      assertThat(passes(caughtUp, algorithm, key, 1)).isZero();
    }
  }

  @Property(seed = "4")
  void catchingUpAddsOnlyWhatTheOtherUsedSince(@ForAll("timed") Algorithm algorithm)
      throws IOException {
    LimitCounters old = counters(algorithm, 10);
    passes(old, algorithm, 1, 2);
    byte[] earlier = save(old);
    LimitCounters live = restore(earlier, algorithm, clock);
    passes(old, algorithm, 1, 3);
    passes(old, algorithm, 2, 4);
    passes(live, algorithm, 1, 1);

    CounterSnapshotMerger.charge(
        live, restore(earlier, algorithm, clock), restore(save(old), algorithm, clock));
    assertThat(passes(live, algorithm, 1, 20)).isEqualTo(4);
    assertThat(passes(live, algorithm, 2, 20)).isEqualTo(6);
  }

  @Property(seed = "4")
  void everyKeyIsSavedOnceThoughTheTableGrowsMeanwhile(@ForAll("timed") Algorithm algorithm)
      throws IOException {
    LimitCounters original = counters(algorithm, 1_000_000);
    long[] keys = new Random(1).longs(40_000).toArray();
    for (long key : keys) {
      passes(original, algorithm, key, 3);
    }
    Random newcomers = new Random(2);
    ByteArrayOutputStream busy =
        new ByteArrayOutputStream() {
          @Override
          public void write(byte[] bytes, int from, int length) {
            super.write(bytes, from, length);
            newcomers.longs(100).forEach(key -> passes(original, algorithm, key, 1));
          }
        };
    CounterSnapshots.save(List.of(original), busy);

    LimitCounters restored = restore(busy.toByteArray(), algorithm, clock);
    assertThat(LongStream.of(keys).map(key -> passes(restored, algorithm, key, 8)).distinct())
        .containsExactly(7L);
  }

  @Property(seed = "4")
  void chargesRefundsAndNewRatesAreEditsAndRefusalsAreNot(@ForAll("timed") Algorithm algorithm) {
    Rig rig = new Rig(algorithm, Rate.of(1, DAY));
    Charge charge = rig.charge();
    long charged = rig.counters.edits();
    assertThat(charged).isPositive();
    assertThat(rig.passes(1)).isZero();
    assertThat(rig.counters.edits()).isEqualTo(charged);
    rig.rate = TEN;
    assertThat(rig.charge(Rig.KEY, 10).held()).isFalse();
    assertThat(rig.counters.edits()).isEqualTo(charged + 1);
    rig.giveBack(charge);
    assertThat(rig.counters.edits()).isEqualTo(charged + 2);
  }

  @Example
  void millionDailyQuotasTakeUnderFifteenBytesEach() throws IOException {
    LimitCounters original = counters(Algorithm.FIXED_WINDOW, 1_000_000);
    new Random(1).longs(1_000_000).forEach(key -> original.take(key, TEN, 1, 0, 0));
    byte[] saved = save(original);
    assertThat(saved.length).isLessThan(15_000_000);

    LimitCounters caughtUp = counters(Algorithm.FIXED_WINDOW, 1_000_000);
    CounterSnapshotMerger.charge(caughtUp, null, restore(saved, Algorithm.FIXED_WINDOW, clock));
    assertThat(caughtUp.keys()).isEqualTo(1_000_000);
  }

  private LimitCounters counters(Algorithm algorithm, int maxKeys) {
    return new LimitCounters(algorithm, TEN.period(), ZONE, maxKeys, clock);
  }

  /** Under every algorithm, ten pass at one instant. */
  private long passes(LimitCounters counters, Algorithm algorithm, long key, int requests) {
    long wait = algorithm == Algorithm.LEAKY_BUCKET ? DAY.toNanos() / 10 * 9 : 0;
    return LongStream.range(0, requests)
        .filter(i -> counters.take(key, TEN, 1, wait, clock.nanos()) >= 0)
        .count();
  }

  private static byte[] save(LimitCounters counters) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CounterSnapshots.save(List.of(counters), bytes);
    return bytes.toByteArray();
  }

  private static LimitCounters restore(byte[] saved, Algorithm algorithm, FakeClock clock)
      throws IOException {
    return CounterSnapshots.restore(new ByteArrayInputStream(saved), algorithm, ZONE, clock).get(0);
  }
}
