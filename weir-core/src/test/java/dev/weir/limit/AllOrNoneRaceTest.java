package dev.weir.limit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class AllOrNoneRaceTest {
  private static final int THREADS = 4;
  private static final int REQUESTS = 2000;
  private static final int TOTAL = 3000;
  private static final int FOR_EACH_USER = 1000;

  private final ExecutorService pool = Executors.newFixedThreadPool(THREADS);
  private final AtomicInteger deciding = new AtomicInteger();
  private final AtomicInteger races = new AtomicInteger();

  @AfterEach
  void stop() {
    pool.shutdownNow();
  }

  /** Rounds go on until many passes have raced, so a run with no race times out and fails. */
  @Test
  void racingRequestsChargeAllOfTheirLimitsOrNone() throws Exception {
    for (int round = 0; round < 10 || races.get() < 1000; round++) {
      Rig total = new Rig(Algorithm.TOKEN_BUCKET, Rate.of(TOTAL, ofHours(1)));
      Rig users = new Rig(Algorithm.SLIDING_WINDOW, Rate.of(FOR_EACH_USER, ofHours(1)));
      Rig roomy = new Rig(Algorithm.FIXED_WINDOW, Rate.of(2 * TOTAL, ofHours(1)));
      int[] byThread =
          race(
              thread -> {
                int passed = 0;
                for (int i = 0; i < REQUESTS; i++) {
                  List<Charge> charges =
                      new ArrayList<>(
                          List.of(
                              total.prepare(LimitCounters.NO_KEY, 1),
                              users.prepare(1 + thread, 1),
                              roomy.prepare(Rig.KEY, 1)));
                  Collections.rotate(charges, thread + i);
                  passed += decide(charges) ? 1 : 0;
                }
                return passed;
              });

      int passed = 0;
      for (int thread = 0; thread < THREADS; thread++) {
        passed += byThread[thread];
        assertThat(users.passes(1 + thread, REQUESTS)).isEqualTo(FOR_EACH_USER - byThread[thread]);
      }
      assertThat(passed).isEqualTo(TOTAL);
      assertThat(roomy.passes(2 * TOTAL)).isEqualTo(TOTAL);
    }
  }

  @Test
  void racingFloodsKeepTheCapAndForgiveNobody() throws Exception {
    Rig rig = new Rig(Algorithm.TOKEN_BUCKET, Rate.of(10, ofMinutes(1)), 200);
    rig.passes(10);
    AtomicInteger keys = new AtomicInteger(1000);
    while (races.get() < 1000) {
      race(
          thread -> {
            for (int i = 0; i < REQUESTS; i++) {
              decide(List.of(rig.prepare(keys.incrementAndGet(), 1)));
            }
            return 0;
          });
      assertThat(rig.counters.keys()).isEqualTo(200);
      assertThat(rig.passes(1)).isZero();
    }
  }

  private boolean decide(List<Charge> charges) {
    Charge[] array = charges.toArray(Charge[]::new);
    boolean raced = deciding.incrementAndGet() > 1;
    Rig.decide(0, array);
    deciding.decrementAndGet();
    boolean passed = array[0].held();
    assertThat(charges).allMatch(charge -> charge.held() == passed);
    if (raced && passed) {
      races.incrementAndGet();
    }
    return passed;
  }

  private int[] race(IntUnaryOperator work) throws Exception {
    CyclicBarrier start = new CyclicBarrier(THREADS);
    List<Future<Integer>> results = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      int thread = i;
      Callable<Integer> task =
          () -> {
            start.await();
            return work.applyAsInt(thread);
          };
      results.add(pool.submit(task));
    }
    int[] counts = new int[THREADS];
    for (int i = 0; i < THREADS; i++) {
      counts[i] = results.get(i).get();
    }
    return counts;
  }
}
