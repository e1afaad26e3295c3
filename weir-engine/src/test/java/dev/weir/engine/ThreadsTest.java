package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static dev.weir.engine.Door.limits;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.admission.Ticket;
import dev.weir.policy.Policy;
import dev.weir.schedule.Scheduler;
import dev.weir.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest {
  /** Kong 5790, Sentinel 957, bucket4j 603. The period is long, so that real time frees nothing. */
  @ParameterizedTest
  @ValueSource(
      strings = {"sliding-window", "token-bucket", "fixed-window", "leaky-bucket, wait: 3599day"})
  void ofFourHundredRacingOnTheRealClockAndThroughReloadsExactlyFortyPass(String algorithm)
      throws Exception {
    String text =
        limits(
            "l: { rate: 40/3600day, algorithm: " + algorithm + " }", "m: { per: ip, rate: 50/h }");
    Policy policy = new Door(Door.Answers.AT_ONCE, text).compiled.policy();
    Clock clock = Clock.system();
    Engine engine = new Engine(clock);
    CountDownLatch start = new CountDownLatch(1);
    ExecutorService pool = Executors.newFixedThreadPool(8);
    List<Future<Integer>> results = new ArrayList<>();
    for (int thread = 0; thread < 8; thread++) {
      Scheduler scheduler = new Door(Door.Answers.AT_ONCE, text);
      results.add(
          pool.submit(
              () -> {
                start.await();
                int passed = 0;
                for (int i = 0; i < 50; i++) {
                  Ticket ticket =
                      engine.apply(policy).admission().open(get("/"), scheduler, () -> {});
                  passed += ticket.advance(clock.nanos()) == Ticket.NextAction.REFUSE ? 0 : 1;
                }
                return passed;
              }));
    }
    start.countDown();
    pool.shutdown();
    int passed = 0;
    for (Future<Integer> result : results) {
      passed += result.get();
    }
    assertThat(passed).isEqualTo(40);
  }
}
