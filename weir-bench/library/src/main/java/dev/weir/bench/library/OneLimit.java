package dev.weir.bench.library;

import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import dev.weir.RateLimiter;
import io.github.bucket4j.Bucket;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/** One limit that is never reached. */
public class OneLimit extends LibraryBenchmark {
  private static final int COUNT = 1_000_000_000;
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final RateLimiter weir = RateLimiter.tokenBucket(COUNT, SECOND).build();
  private final Bucket bucket4j =
      Bucket.builder().addLimit(limit -> limit.capacity(COUNT).refillGreedy(COUNT, SECOND)).build();
  private final com.google.common.util.concurrent.RateLimiter guava =
      com.google.common.util.concurrent.RateLimiter.create(COUNT);
  private final dev.failsafe.RateLimiter<Object> failsafe =
      dev.failsafe.RateLimiter.burstyBuilder(COUNT, SECOND).build();
  private final io.github.resilience4j.ratelimiter.RateLimiter resilience4j =
      io.github.resilience4j.ratelimiter.RateLimiter.of(
          "one",
          RateLimiterConfig.custom()
              .limitForPeriod(COUNT)
              .limitRefreshPeriod(SECOND)
              .timeoutDuration(Duration.ZERO)
              .build());

  @Setup
  public void loadSentinel() {
    FlowRuleManager.loadRules(List.of(new FlowRule("one").setCount(COUNT)));
  }

  @Benchmark
  public long clockAlone() {
    return System.nanoTime();
  }

  @Benchmark
  public void weir() {
    granted(weir.tryAcquire().granted());
  }

  @Benchmark
  public void bucket4j() {
    granted(bucket4j.tryConsume(1));
  }

  @Benchmark
  public void guava() {
    granted(guava.tryAcquire());
  }

  @Benchmark
  public void failsafe() {
    granted(failsafe.tryAcquirePermit());
  }

  @Benchmark
  public void resilience4j() {
    granted(resilience4j.acquirePermission());
  }

  @Benchmark
  public void sentinel() throws BlockException {
    SphU.entry("one").exit();
  }
}
