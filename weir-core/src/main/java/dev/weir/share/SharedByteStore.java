package dev.weir.share;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Values that a fleet shares, within a bound in bytes. Any call may fail, and none blocks.
 *
 * <p>A name is a path of letters, digits, {@code -} and {@code _}, parted by {@code /}. A value
 * dates from when it was last known to be true, and a drop ends those that date from before it.
 * Times are microseconds on the store's clock, so the nodes' clocks need not agree.
 */
public interface SharedByteStore extends AutoCloseable {
  /** The name that every other lies under. */
  String ALL = "";

  /** A service. It opens a connection of its own, so that no limit waits behind a large value. */
  interface ByteStoreProvider {
    SharedByteStore open(StoreSettings settings, Consumer<String> log);
  }

  /** Ends the values at and under a name that are at least so old. */
  record Invalidation(String name, long ageMicros) {}

  @SuppressWarnings("ArrayRecordComponent")
  record StoredValue(String name, long datesFrom, long expiresAt, byte[] bytes) {}

  /**
   * What the store knows of a name.
   *
   * @param droppedAgeMicros a copy that is kept elsewhere has ended if it is this old. It may be
   *     too low, but never too high for a drop of {@link #ALL} or of the name's first part
   * @param ageMicros of the value, or -1 if there is none
   * @param bytes null if there is no value, or it is larger than was asked for
   */
  @SuppressWarnings("ArrayRecordComponent")
  record LookupResult(long droppedAgeMicros, long ageMicros, byte @Nullable [] bytes) {}

  /**
   * Drops values, and returns the store's time.
   *
   * @param memory how long copies that are kept elsewhere can last
   */
  CompletionStage<Long> drop(List<Invalidation> drops, Duration memory);

  /**
   * Stores values, making room by those that expire first. Returns for each whether the store now
   * has it or a later one.
   */
  CompletionStage<List<Boolean>> put(List<StoredValue> values, long maxTotalBytes);

  CompletionStage<LookupResult> get(String name, int maxBytes);

  @Override
  void close();
}
