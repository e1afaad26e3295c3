package dev.weir.share;

import dev.weir.limit.CounterReading;
import dev.weir.limit.SharedCounterKey;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Reads and resets counters together with this node's state for them. Other nodes' leases are out
 * of its reach: they read as used, and last until they expire.
 */
record LeaseAwareStoreAdmin(DelegatingSharedStore local, StoreAdmin remote) implements StoreAdmin {
  @Override
  public CompletionStage<CounterReading> read(SharedCounterKey key) {
    return remote
        .read(key)
        .thenApply(
            reading ->
                new CounterReading(
                    Math.max(0, reading.used() - local.unspentPermits(key)),
                    reading.count(),
                    reading.resetNanos()));
  }

  /** The lease goes back first, or its permits would be taken off the new count. */
  @Override
  public CompletionStage<CounterReading> forget(SharedCounterKey key) {
    local.dropLocalState(key);
    return remote.forget(key);
  }

  @Override
  public CompletionStage<OverridesDocument> swapOverrides(byte[] known, byte @Nullable [] next) {
    return remote.swapOverrides(known, next);
  }
}
