package dev.weir.redis.bytes;

import dev.weir.redis.client.RedisClient;
import dev.weir.share.SharedByteStore;
import dev.weir.share.StoreSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** The service that the gateway finds. */
public final class RedisByteStoreOpener implements SharedByteStore.ByteStoreProvider {
  /** A large value needs longer than a limit's call does. */
  private static final Duration LEAST_TIMEOUT = Duration.ofSeconds(2);

  @Override
  public SharedByteStore open(StoreSettings settings, Consumer<String> log) {
    // Under the fleet's own prefix, a second client would count as one more gateway.
    String prefix = settings.prefix() + ":cache";
    Duration timeout = Collections.max(List.of(settings.timeout(), LEAST_TIMEOUT));
    return new RedisByteStore(
        RedisClient.open(new StoreSettings(settings.urls(), prefix, timeout, settings.ca()), log),
        prefix);
  }
}
