package dev.weir.redis;

import dev.weir.share.SharedStore;
import dev.weir.share.StoreSettings;
import java.util.function.Consumer;

/** The service that opens a {@link RedisStore}. */
public final class RedisStoreOpener implements SharedStore.SharedStoreProvider {
  @Override
  public SharedStore open(StoreSettings settings, Consumer<String> log) {
    return new RedisStore(settings, log, RedisStore.script(), RedisStore.LEASE);
  }
}
