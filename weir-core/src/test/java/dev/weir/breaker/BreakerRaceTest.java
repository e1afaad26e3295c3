package dev.weir.breaker;

import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;
import static dev.weir.breaker.Rig.MINUTE;
import static dev.weir.breaker.Rig.errors;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BreakerRaceTest {
  private static final int THREADS = 4;

  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

  @AfterEach
  void stop() {
    threads.shutdownNow();
  }

  @Test
  void ofAHundredRequestsAsTheOpenTimeEndsOnlyTheProbesPass()
      throws Exception { // resilience4j 1432
    for (int round = 0; round < 300; round++) {
      Rig rig = Rig.halfOpen(3);
      race(25, () -> rig.breaker.acquire(ANY_CLIENT, rig.now));
      assertThat(rig.breaker.rejections()).isEqualTo(97);
      assertThat(rig.changes).hasSize(2);
    }
  }

  @Test
  void slotsThatAreTakenAndFreedAtOnceAreNeitherExceededNorLost() throws Exception {
    Rig rig = Rig.halfOpen(2);
    AtomicInteger inFlight = new AtomicInteger();
    race(
        20_000,
        () -> {
          long permit = rig.breaker.acquire(ANY_CLIENT, rig.now);
          if (permit >= 0) {
            assertThat(inFlight.incrementAndGet()).isLessThanOrEqualTo(2);
            inFlight.decrementAndGet();
            rig.breaker.record(permit, ANY_CLIENT, CallOutcome.IGNORED, 0, rig.now);
          }
        });
    rig.permit();
    rig.permit();
    assertThat(rig.breaker.admits(ANY_CLIENT, rig.now)).isFalse();
  }

  @Test
  void noCallFromAnyThreadIsLost() throws Exception {
    Rig rig = new Rig(MINUTE, 1, errors(0.5));
    rig.calls(".".repeat(100));
    race(5_000, () -> rig.calls("..x"));
    rig.calls("x".repeat(20_099)).is(BreakerState.CLOSED).calls("x");
    assertThat(rig.lastReason()).isEqualTo("40100 of 80200 calls failed");
  }

  private void race(int timesEach, Runnable step) throws Exception {
    CyclicBarrier start = new CyclicBarrier(THREADS);
    Callable<Void> racer =
        () -> {
          start.await();
          for (int i = 0; i < timesEach; i++) {
            step.run();
          }
          return null;
        };
    for (Future<Void> result : threads.invokeAll(Collections.nCopies(THREADS, racer))) {
      result.get();
    }
  }
}
