package dev.weir.bench.library;

import dev.weir.CircuitBreaker;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;

/** A permit and a success. Weir times the call; the peers are spared reading the clock for that. */
public class ClosedBreaker extends LibraryBenchmark {
  private final CircuitBreaker weir = CircuitBreaker.create();
  private final io.github.resilience4j.circuitbreaker.CircuitBreaker resilience4j =
      io.github.resilience4j.circuitbreaker.CircuitBreaker.ofDefaults("one");
  private final dev.failsafe.CircuitBreaker<Object> failsafe =
      dev.failsafe.CircuitBreaker.builder()
          .withFailureRateThreshold(50, 20, Duration.ofSeconds(60))
          .build();

  @Benchmark
  public void weir() {
    granted(weir.call(() -> true));
  }

  @Benchmark
  public void resilience4j() {
    granted(resilience4j.tryAcquirePermission());
    resilience4j.onSuccess(1000, TimeUnit.NANOSECONDS);
  }

  @Benchmark
  public void failsafe() {
    granted(failsafe.tryAcquirePermit());
    failsafe.recordSuccess();
  }
}
