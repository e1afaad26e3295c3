package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Decision;
import dev.weir.LimitStore;
import dev.weir.LimitStore.OnFailure;
import dev.weir.RateLimiter;
import dev.weir.RateLimiterContract;
import dev.weir.Reservation;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class SharedRateLimiterTest extends RateLimiterContract {
  private static Redis redis;
  private static LimitStore store;

  @BeforeAll
  static void start() {
    redis = Redis.start();
    store = open(redis, "weir");
  }

  @AfterAll
  static void stop() {
    store.close();
    redis.close();
  }

  private static LimitStore open(Redis server, String prefix) {
    LimitStore opened =
        LimitStore.redis(server.url()).prefix(prefix).timeout(Duration.ofSeconds(20)).open();
    Await.until("Redis answers", opened::isUp);
    return opened;
  }

  @Override
  protected RateLimiter build(RateLimiter.Builder builder) {
    return builder.shared(store, UUID.randomUUID().toString(), OnFailure.REFUSE).build();
  }

  @Test
  void processesShareALimitByItsName() {
    RateLimiter.Builder three = RateLimiter.slidingWindow(3, DAY);
    try (LimitStore other = open(redis, "weir")) {
      assertThat(granted(three.shared(store, "a").build().forKey("k"), 2)).isEqualTo(2);
      assertThat(granted(three.shared(other, "a").build().forKey("k"), 9)).isEqualTo(1);
      assertThat(granted(three.shared(other, "b").build().forKey("k"), 9)).isEqualTo(3);
    }
  }

  @Test
  void aBusyBucketIsLeasedAndWhatIsUnusedGoesBack() {
    RateLimiter.Builder large = RateLimiter.tokenBucket(1_000_000, Duration.ofDays(3000));
    redis.run("config", "resetstat");
    try (LimitStore other = open(redis, "weir")) {
      assertThat(granted(large.shared(other, "busy").build(), 50_000)).isEqualTo(50_000);
    }
    String calls =
        redis.run("info", "commandstats").split("cmdstat_evalsha:calls=")[1].split(",")[0];
    assertThat(Long.parseLong(calls)).isLessThan(25_000);
    assertThat(large.shared(store, "busy").build().reserve(1).remaining())
        .isBetween(949_990L, 950_000L);
  }

  @Test
  void whileRedisIsAwayEachLimiterDoesAsItWasTold() {
    RateLimiter.Builder four = RateLimiter.slidingWindow(4, DAY);
    try (Redis own = Redis.start();
        LimitStore first = open(own, "shop");
        LimitStore second = open(own, "shop")) {
      RateLimiter local = four.shared(second, "local").build();
      RateLimiter allow = four.shared(first, "allow", OnFailure.ALLOW).build();
      RateLimiter refuse = four.shared(first, "refuse", OnFailure.REFUSE).build();
      own.kill();
      Await.until("Redis is missed", () -> !first.isUp() && !second.isUp());
      assertThat(granted(local, 9)).isEqualTo(2);
      assertThat(granted(allow, 9)).isEqualTo(9);
      allow.reserve(1).cancel();
      assertThat(refuse.tryAcquireAsync(DAY).join().reason()).isEqualTo(Decision.Reason.STORE_AWAY);
      own.restart();
      Await.until("Redis is back", first::isUp);
      assertThat(granted(refuse, 9)).isEqualTo(4);
    }
  }

  @Test
  void aClosedStoreIsAway() {
    LimitStore closed = open(redis, "closed");
    RateLimiter limiter =
        RateLimiter.tokenBucket(9, DAY).shared(closed, "a", OnFailure.REFUSE).build();
    Reservation held = limiter.reserve(1);
    closed.close();
    held.cancel();
    assertThat(limiter.tryAcquire().reason()).isEqualTo(Decision.Reason.STORE_AWAY);
    assertThat(closed.isUp()).isFalse();
    closed.close();
  }

  @Test
  void theKeysInRedisKeepTheirFormat() {
    try (LimitStore fixed = open(redis, "format")) {
      RateLimiter limiter = RateLimiter.tokenBucket(9, DAY).shared(fixed, "api").build();
      limiter.forKey("alice").tryAcquire();
      limiter.forKey(7).tryAcquire();
    }
    assertThat(redis.run("keys", "format:*:api:*").lines())
        .containsExactlyInAnyOrder(
            "format:1:{gxm}:api:f9028bc08da1989c:409e05bd324313d8",
            "format:1:{gio}:api:f9028bc08da1989c:3f778066f5cf4b5c");
  }

  @Test
  void badSettingsAreNamedWithoutThePassword() {
    assertThatThrownBy(() -> LimitStore.redis("http://:hunter2@host"))
        .hasMessageStartingWith("url: ")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> build(RateLimiter.monthly(1).clock(new FakeClock())))
        .hasMessageContaining("counts on its store's clock");
  }
}
