package dev.weir.share;

import dev.weir.limit.CounterReading;
import dev.weir.limit.SharedCounterKey;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * What operators do to a shared store. No call blocks, and each fails while the store is
 * unavailable.
 */
public interface StoreAdmin {
  /**
   * The fleet's overrides, as a text that only gateways read.
   *
   * @param text empty if there is none, and null if it is the one that the caller knew
   * @param epochMillis the store's time
   */
  @SuppressWarnings("ArrayRecordComponent")
  record OverridesDocument(byte @Nullable [] text, long epochMillis) {}

  CompletionStage<CounterReading> read(SharedCounterKey key);

  /** Resets a counter. */
  CompletionStage<CounterReading> forget(SharedCounterKey key);

  /**
   * Stores any {@code next} text if {@code known} is still there, and returns what is stored then.
   */
  CompletionStage<OverridesDocument> swapOverrides(byte[] known, byte @Nullable [] next);
}
