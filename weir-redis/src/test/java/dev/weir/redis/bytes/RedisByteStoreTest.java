package dev.weir.redis.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.share.SharedByteStore;
import dev.weir.share.SharedByteStore.Invalidation;
import dev.weir.share.SharedByteStore.LookupResult;
import dev.weir.share.SharedByteStore.StoredValue;
import dev.weir.share.StoreSettings;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RedisByteStoreTest {
  private static final long HOUR = 3_600_000_000L;
  private static final String KEYS = "shop:cache:v1:{shop:cache}:";

  private final Redis redis = Redis.start();
  private final SharedByteStore bytes =
      new RedisByteStoreOpener()
          .open(
              new StoreSettings(List.of(redis.url()), "shop", Duration.ofSeconds(9), null),
              news -> {});
  private long start;

  @BeforeEach
  void readClock() {
    Await.until(
        "Redis answers",
        () -> bytes.get("a", 0).handle((f, e) -> e == null).toCompletableFuture().join());
    start = drop();
  }

  @AfterEach
  void stop() {
    bytes.close();
    redis.close();
  }

  @Test
  void valueComesOnlyIfItIsSmallEnoughAndAnOlderOneNeverReplacesIt() {
    put("a/b", start, HOUR);
    assertThat(put(new StoredValue("a/b", start - 1, start + HOUR, new byte[1]))).isTrue();
    assertThat(get("a/b").bytes()).hasSize(488);
    LookupResult large = bytes.get("a/b", 487).toCompletableFuture().join();
    assertThat(large.bytes()).isNull();
    assertThat(large.ageMicros()).isNotNegative();
    assertThat(get("a/c").ageMicros()).isEqualTo(-1);
  }

  @Test
  void dropEndsAnyNumberOfOlderValuesUnderItsNameAndBarsLateOnes() {
    IntStream.range(0, 90).forEach(i -> put("a/" + i, start, HOUR));
    put("a0/1", start, HOUR);
    long after = drop("a");
    assertThat(IntStream.range(0, 90).mapToObj(i -> get("a/" + i).bytes())).containsOnlyNulls();
    assertThat(get("a0/1").bytes()).isNotNull();
    assertThat(put("a/late", start, HOUR)).isFalse();
    assertThat(put("a/1", after + 1, HOUR)).isTrue();
    assertThat(get("a/1").bytes()).isNotNull();

    drop("never-stored");
    assertThat(put("never-stored/1", start, HOUR)).isFalse();
    assertThat(get("never-stored/1").droppedAgeMicros()).isLessThan(HOUR);
    drop(SharedByteStore.ALL);
    assertThat(get("a0/1").bytes()).isNull();
  }

  @Test
  void totalIsBoundedAndWhatExpiresFirstMakesRoom() {
    IntStream.range(0, 150).forEach(i -> put("a/" + i, start, HOUR + i * 1000));
    assertThat(redis.run("HGET", KEYS + "facts", "#bytes")).isEqualTo("100000");
    assertThat(redis.run("KEYS", KEYS + "value:*").lines()).hasSize(100);
    assertThat(get("a/49").bytes()).isNull();
    assertThat(get("a/50").bytes()).isNotNull();
  }

  @Test
  void valuesExpireUnaided() {
    assertThat(put(new StoredValue("a/b", start, drop() + 900_000, new byte[1]))).isTrue();
    Await.until("it is gone", () -> redis.run("EXISTS", KEYS + "value:a/b").equals("0"));
    assertThat(get("a/b").ageMicros()).isEqualTo(-1);
  }

  @Test
  void dropHoldsThoughRedisIsFullOrHasEvictedItsList() {
    put("a/1", start, HOUR);
    put("b/1", start, HOUR);
    redis.run("CONFIG", "SET", "maxmemory", "1");
    drop("a");
    assertThatThrownBy(() -> put("c/1", start, HOUR)).hasMessageContaining("memory");
    redis.run("CONFIG", "SET", "maxmemory", "0");
    Await.until(
        "Redis answers",
        () -> bytes.get("a", 0).handle((f, e) -> e == null).toCompletableFuture().join());
    assertThat(get("a/1").bytes()).isNull();

    redis.run("DEL", KEYS + "names");
    drop("b");
    assertThat(get("b/1").bytes()).isNull();
  }

  @Test
  void firstFormatIsStillRead() {
    redis.run("SET", KEYS + "value:a/b", "hi");
    redis.run("HSET", KEYS + "facts", "a/b", start + " 514", "#items", "1", "#bytes", "514");
    redis.run("ZADD", KEYS + "names", "0", "a/b");
    redis.run("ZADD", KEYS + "ends", Long.toString(start + HOUR), "a/b");
    drop("other");
    assertThat(get("a/b").bytes()).asString().isEqualTo("hi");
  }

  private boolean put(String name, long datesFrom, long life) {
    return put(new StoredValue(name, datesFrom, start + life, new byte[488]));
  }

  private boolean put(StoredValue value) {
    return bytes.put(List.of(value), 100_000).toCompletableFuture().join().get(0);
  }

  private LookupResult get(String name) {
    return bytes.get(name, 1000).toCompletableFuture().join();
  }

  private long drop(String... names) {
    List<Invalidation> drops = Stream.of(names).map(name -> new Invalidation(name, 0)).toList();
    return bytes.drop(drops, Duration.ofHours(1)).toCompletableFuture().join();
  }
}
