package dev.weir.scale.surge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.share.SharedStore;
import dev.weir.share.StoreSettings;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class FleetSignalTest {
  private static final Duration BURNS = Duration.ofHours(1);

  private final FakeClock clock = new FakeClock();

  private SharedStore connect(Redis redis) {
    StoreSettings settings =
        new StoreSettings(List.of(redis.url()), "weir", Duration.ofSeconds(20), null);
    SharedStore.SharedStoreProvider opener =
        ServiceLoader.load(SharedStore.SharedStoreProvider.class).findFirst().orElseThrow();
    SharedStore store = SharedStore.withLocalLayers(opener.open(settings, news -> {}), clock);
    Await.until("Redis answers", store::isUp);
    return store;
  }

  @Test
  void oneNodeSeesWhatAnotherLitUntilItHasBurntDown() {
    try (Redis redis = Redis.start();
        SharedStore one = connect(redis);
        SharedStore other = connect(redis)) {
      FleetSignal seen = new FleetSignal(other, "sale", BURNS, clock);
      AtomicBoolean told = new AtomicBoolean();
      new FleetSignal(one, "sale", BURNS, clock).exchange(true, clock.nanos(), () -> {});
      Await.until(
          "it is seen",
          () -> {
            seen.exchange(false, clock.nanos(), () -> told.set(true));
            return told.get();
          });
      assertThat(seen.isRaised(clock.nanos())).isTrue();
      assertThat(seen.isRaised(clock.nanos() + 2 * BURNS.toNanos())).isFalse();
    }
  }
}
