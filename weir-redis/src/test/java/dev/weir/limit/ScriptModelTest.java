package dev.weir.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.redis.ClockedStore;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Holds the Redis script, the memory store and the naive model to the same answers. */
class ScriptModelTest {
  private static final long[] COUNTS = {
    1, 2, 3, 7, 10, 128, 129, 5000, 999_999_937, Rate.MAX_COUNT - 11, Rate.MAX_COUNT
  };
  private static final List<Duration> PERIODS =
      List.of(
          Rate.MIN_PERIOD,
          Duration.ofSeconds(7),
          Duration.ofMinutes(1),
          Duration.ofDays(1),
          Duration.ofDays(30),
          Rate.MAX_PERIOD);

  /** Today's order of magnitude, at which a double has two bits to spare. */
  private static final long START_NANOS = 1_800_000_000_000_000_000L;

  private static ClockedStore redis;

  private Random random;
  private FakeClock clock;

  /** One charge, made twice. */
  private record Twin(Charge local, Charge shared) {
    void check() {
      assertThat(answer(shared)).isEqualTo(answer(local));
    }

    Twin lease(long micros) {
      return new Twin(
          LeaseCharge.debit(local, local.cost, micros),
          LeaseCharge.debit(shared, shared.cost, micros));
    }

    Twin unspent() {
      return new Twin(
          LeaseCharge.copyToSettle(local, true), LeaseCharge.copyToSettle(shared, true));
    }

    private static String answer(Charge c) {
      return "held %s, violated %s, delay %d, retry %d, remaining %d, reset %d"
          .formatted(
              c.held(),
              c.violated(),
              c.delayNanos(),
              c.retryNanos(),
              c.remaining(),
              c.resetNanos());
    }
  }

  /** A limit with one key, whose rate may change. */
  private final class Subject {
    final Algorithm algorithm;
    final Duration period;
    final LimitCounters counters;
    final SharedCounterKey key;
    final long maxWait;
    Rate rate;

    Subject(String name, Algorithm algorithm, Duration period) {
      this.algorithm = algorithm;
      this.period = period;
      changeRate();
      counters = new LimitCounters(algorithm, rate.period(), ZoneOffset.UTC, 100, clock);
      key =
          new SharedCounterKey(
              new SharedCounterKey.CounterNamespace(
                  name, "ip", algorithm, rate.period(), ZoneOffset.UTC),
              Rig.KEY);
      boolean waits =
          algorithm == Algorithm.LEAKY_BUCKET
              || (algorithm == Algorithm.TOKEN_BUCKET && random.nextBoolean());
      maxWait = waits ? period.toNanos() / 4 * (1 + random.nextInt(4)) : 0;
    }

    void changeRate() {
      long count = anyCount();
      boolean ownBurst = algorithm == Algorithm.TOKEN_BUCKET && random.nextBoolean();
      rate = Rig.bucket(count, period, ownBurst ? anyCount() : count);
    }

    long anyCost() {
      int kind = random.nextInt(8);
      long edge = Math.min(Rate.MAX_COUNT, rate.burst() + random.nextInt(2));
      return kind == 0 ? edge : kind < 4 ? 1 + random.nextLong(1 + rate.burst() / 3) : 1;
    }

    Twin charge(Rate asked, boolean shadow) {
      long cost = anyCost();
      Charge shared = new Charge(counters, Rig.KEY, asked, cost, maxWait, shadow);
      shared.share(key);
      return new Twin(new Charge(counters, Rig.KEY, asked, cost, maxWait, shadow), shared);
    }

    /** In whole milliseconds for a fixed window, which memory times by the wall clock. */
    void pause(boolean wholeMillis) {
      long length = period.toNanos() / 1000;
      long micros =
          switch (random.nextInt(10)) {
            case 0 -> length;
            case 1 -> length - micros() % length;
            case 2, 3, 4 -> random.nextLong(1 + length / rate.count());
            default -> random.nextLong(1 + length / 8);
          };
      if (micros() + micros < 2 * START_NANOS / 1000) {
        clock.advance(Duration.ofNanos(1000 * (wholeMillis ? micros / 1000 * 1000 : micros)));
      }
    }
  }

  @BeforeContainer
  static void startRedis() {
    redis = ClockedStore.single();
  }

  @AfterContainer
  static void stopRedis() {
    redis.close();
  }

  @Property(tries = 150, seed = "21", shrinking = ShrinkingMode.OFF)
  void oneLimitGetsTheSameAnswersFromAllThree(@ForAll Algorithm algorithm, @ForAll long seed) {
    begin(seed);
    Subject limit = new Subject("l", algorithm, PERIODS.get(random.nextInt(PERIODS.size())));
    Model model = new Model(algorithm, limit.rate);
    List<Map.Entry<Twin, Model.Entry>> held = new ArrayList<>();
    for (int step = 0; step < 100; step++) {
      int choice = random.nextInt(20);
      if (choice < 4) {
        limit.pause(algorithm == Algorithm.FIXED_WINDOW);
      } else if (choice < 8 && !held.isEmpty()) {
        Map.Entry<Twin, Model.Entry> back = recent(held);
        Charge charge = back.getKey().local;
        settle(back.getKey(), 0);
        model.giveBack(back.getValue(), micros(), charge.rate(), charge.maxWait);
      } else if (choice == 8) {
        limit.changeRate();
      } else {
        Twin twin = limit.charge(limit.rate, false);
        decide(List.of(twin));
        Charge charge = twin.shared;
        model.touch(micros(), limit.rate);
        long wait = model.waitFor(charge.cost());
        assertThat(charge.held()).isEqualTo(wait != Model.NEVER && wait <= charge.maxWait);
        if (charge.held()) {
          held.add(Map.entry(twin, model.take(charge.cost())));
          assertThat(charge.delayNanos()).isEqualTo(wait * 1000);
        }
        assertThat(charge.remaining()).isEqualTo(model.remaining(charge.maxWait));
        assertThat(charge.resetNanos()).isEqualTo(model.timeUntil(0) * 1000);
      }
    }
  }

  @Property(tries = 150, seed = "22", shrinking = ShrinkingMode.OFF)
  void requestsThatWaitShadowAndSettleGetTheSameAnswersAsInMemory(@ForAll long seed) {
    begin(seed);
    Duration period = PERIODS.get(random.nextInt(PERIODS.size()));
    List<Subject> limits = new ArrayList<>();
    for (String name : List.of("a", "b", "c")) {
      limits.add(new Subject(name, Algorithm.values()[random.nextInt(5)], period));
    }
    List<List<Twin>> waiting = new ArrayList<>();
    List<Twin> held = new ArrayList<>();
    for (int step = 0; step < 100; step++) {
      int choice = random.nextInt(20);
      Subject any = limits.get(random.nextInt(3));
      if (choice < 3) {
        any.pause(true);
      } else if (choice < 8 && !held.isEmpty()) {
        Twin twin = step % 3 == 0 ? recent(held).unspent() : recent(held);
        boolean slot = twin.shared.sharedKey().space().algorithm() == Algorithm.IN_FLIGHT;
        settle(twin, slot || random.nextBoolean() ? 0 : random.nextLong(2 * twin.local.cost + 1));
      } else if (choice == 8) {
        any.changeRate();
      } else if (choice == 19 && any.algorithm != Algorithm.IN_FLIGHT) {
        Twin like = any.charge(any.rate, false);
        long permits = random.nextBoolean() ? any.anyCost() : -any.anyCost();
        CounterStore.memory().adjust(like.local, permits, clock.nanos());
        redis.adjust(like.shared, permits, clock.nanos());
        // The script tells a counter that has been emptied from its successor by the time.
        clock.advance(Duration.ofMillis(1));
      } else if (choice == 18 && any.algorithm == Algorithm.SLIDING_WINDOW) {
        Twin lease =
            any.charge(any.rate, false).lease(1 + random.nextLong(period.toNanos() / 16_000));
        decide(List.of(lease));
        held.add(lease);
      } else {
        List<Twin> request = choice < 12 && !waiting.isEmpty() ? recent(waiting) : request(limits);
        decide(request);
        if (request.stream().allMatch(twin -> twin.local.held() || twin.local.shadow())) {
          held.addAll(request);
        } else if (request.stream().anyMatch(twin -> twin.local.held())) {
          waiting.add(request);
        }
      }
    }
  }

  private List<Twin> request(List<Subject> limits) {
    List<Twin> request = new ArrayList<>();
    for (Subject limit : limits.subList(random.nextInt(3), 3)) {
      Rate rate = random.nextInt(40) == 0 ? new Rate(0, limit.rate.period(), 0) : limit.rate;
      request.add(limit.charge(rate, random.nextInt(6) == 0));
    }
    return request;
  }

  private void begin(long seed) {
    random = new Random(seed);
    clock = new FakeClock(Instant.EPOCH);
    clock.advanceTo(START_NANOS);
    redis.reset(clock);
  }

  private void decide(List<Twin> request) {
    Rig.decide(clock.nanos(), request.stream().map(Twin::local).toArray(Charge[]::new));
    Charge[] shared = request.stream().map(Twin::shared).toArray(Charge[]::new);
    redis.charge(shared, shared.length, clock.nanos(), null);
    request.forEach(Twin::check);
  }

  private void settle(Twin twin, long cost) {
    CounterStore.memory().settle(twin.local, cost, clock.nanos());
    redis.settle(twin.shared, cost, clock.nanos());
  }

  private <T> T recent(List<T> list) {
    return list.remove(Math.max(0, list.size() - 1 - random.nextInt(4)));
  }

  private long anyCount() {
    return COUNTS[random.nextInt(COUNTS.length)];
  }

  private long micros() {
    return clock.nanos() / 1000;
  }
}
