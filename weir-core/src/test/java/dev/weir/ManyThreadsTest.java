package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Runs on virtual threads from Java 21, where it also shows that no carrier is starved. */
class ManyThreadsTest {
  private static final Duration LONG = Duration.ofMinutes(5);

  @Test
  void thousandsOfCallersAllGetThroughEveryGuard() throws Exception {
    RateLimiter bucket = RateLimiter.leakyBucket(50, Duration.ofMillis(1)).build();
    RateLimiter window = RateLimiter.fixedWindow(500, Duration.ofMillis(1)).build();
    ConcurrencyLimiter bulkhead = ConcurrencyLimiter.bulkhead(16).build();
    CircuitBreaker breaker = CircuitBreaker.builder().window(Duration.ofMillis(1)).build();
    AtomicInteger inside = new AtomicInteger();
    Callable<Integer> caller =
        () -> {
          assertThat(bucket.tryAcquire(LONG).granted()).isTrue();
          assertThat(window.forKey(System.nanoTime() % 7).tryAcquire(LONG).granted()).isTrue();
          try (Permit slot = bulkhead.tryAcquire(LONG)) {
            assertThat(slot.granted()).isTrue();
            int together = breaker.call(inside::incrementAndGet);
            Thread.sleep(1);
            inside.decrementAndGet();
            return together;
          }
        };
    ExecutorService threads =
        Runtime.version().feature() >= 21
            ? (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
            : Executors.newFixedThreadPool(64);
    try {
      for (Future<Integer> together :
          threads.invokeAll(Collections.nCopies(8000, caller), 2, TimeUnit.MINUTES)) {
        assertThat(together.get()).isBetween(1, 16);
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(bulkhead.inFlight()).isZero();
  }
}
