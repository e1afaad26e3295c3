package dev.weir.bench.library;

import dev.weir.LimitStore;
import dev.weir.RateLimiter;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.proxy.ProxyManager;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntPredicate;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** A thousand token buckets in a Redis on loopback, at random, through blocking calls. */
@Warmup(iterations = 8, time = 1)
@Measurement(iterations = 3, time = 1)
public class SharedLimitBenchmark extends LibraryBenchmark {
  private static final int KEYS = 1000;
  private static final int COUNT = 1_000_000;
  private static final Duration SECOND = Duration.ofSeconds(1);

  /** Too small a burst to be leased, so that Redis decides every call. */
  private static final int EXACT_BURST = 199;

  @Param({"weir-leased", "weir-exact", "bucket4j"})
  public String library = "";

  private IntPredicate limiter = key -> false;
  private Runnable disconnect = () -> {};
  private Runnable stopRedis = () -> {};

  @Setup
  public void start() {
    Redis redis = Redis.start();
    stopRedis = redis::close;
    limiter = library.equals("bucket4j") ? bucket4j(redis.url()) : weir(redis.url());
  }

  @TearDown
  public void stop() {
    disconnect.run();
    stopRedis.run();
  }

  @Benchmark
  public void take() {
    granted(limiter.test(ThreadLocalRandom.current().nextInt(KEYS)));
  }

  private IntPredicate weir(String url) {
    LimitStore store = LimitStore.redis(url).timeout(Duration.ofSeconds(10)).open();
    disconnect = store::close;
    Await.until("Redis answers", store::isUp);
    RateLimiter shared =
        RateLimiter.tokenBucket(COUNT, SECOND)
            .burst(library.equals("weir-exact") ? EXACT_BURST : COUNT)
            .shared(store, "bench", LimitStore.OnFailure.REFUSE)
            .build();
    return key -> shared.forKey(key).tryAcquire().granted();
  }

  private IntPredicate bucket4j(String url) {
    RedisClient client = RedisClient.create(url);
    disconnect = client::shutdown;
    ProxyManager<byte[]> proxies = Bucket4jLettuce.casBasedBuilder(client).build();
    BucketConfiguration settings =
        BucketConfiguration.builder()
            .addLimit(limit -> limit.capacity(COUNT).refillGreedy(COUNT, SECOND))
            .build();
    Bucket[] buckets = new Bucket[KEYS];
    Arrays.setAll(
        buckets,
        key -> proxies.getProxy(("k" + key).getBytes(StandardCharsets.UTF_8), () -> settings));
    return key -> buckets[key].tryConsume(1);
  }
}
