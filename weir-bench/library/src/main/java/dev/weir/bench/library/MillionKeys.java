package dev.weir.bench.library;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.weir.RateLimiter;
import io.github.bucket4j.Bucket;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongPredicate;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** A million buckets, at random. They refill so slowly that none falls idle and is let go. */
public class MillionKeys extends LibraryBenchmark {
  private static final int KEYS = 1_000_000;
  private static final int BURST = 1_000_000;
  private static final Duration HOUR = Duration.ofHours(1);

  @Param({"weir", "bucket4j"})
  public String library = "";

  private LongPredicate limiter = key -> false;

  /** Prints the heap that each key takes. */
  public static void main(String[] args) {
    for (String library : List.of("weir", "bucket4j")) {
      long before = heap();
      MillionKeys row = new MillionKeys();
      row.library = library;
      row.fill();
      System.out.printf("%s: %.1f bytes a key%n", library, (double) (heap() - before) / KEYS);
      Reference.reachabilityFence(row);
      row.limiter = key -> false;
    }
  }

  @Setup
  public void fill() {
    limiter = library.equals("weir") ? weir() : bucket4j();
    for (int key = 0; key < KEYS; key++) {
      granted(limiter.test(key));
    }
    System.gc();
  }

  @Benchmark
  public void take() {
    granted(limiter.test(ThreadLocalRandom.current().nextInt(KEYS)));
  }

  private static LongPredicate weir() {
    RateLimiter limiter = RateLimiter.tokenBucket(1, HOUR).burst(BURST).build();
    return key -> limiter.forKey(key).tryAcquire().granted();
  }

  private static LongPredicate bucket4j() {
    LoadingCache<Long, Bucket> buckets =
        Caffeine.newBuilder()
            .maximumSize(KEYS)
            .expireAfterAccess(HOUR)
            .build(
                key ->
                    Bucket.builder()
                        .addLimit(limit -> limit.capacity(BURST).refillGreedy(1, HOUR))
                        .build());
    return key -> buckets.get(key).tryConsume(1);
  }

  private static long heap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
