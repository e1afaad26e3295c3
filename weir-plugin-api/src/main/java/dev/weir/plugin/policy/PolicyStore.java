package dev.weir.plugin.policy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keys and values with a conditional write. On these Weir builds versions, history, rollback and
 * each gateway's copy of the last good policy. Thread-safe; calls may block. An {@link IOException}
 * means that the store is unavailable, and its message, which users see, holds no secret.
 */
public interface PolicyStore extends AutoCloseable {
  /**
   * A key and its value.
   *
   * @param revision above 0, and different after each write of the key
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Entry(String key, byte[] value, long revision) {}

  /** Null if the key does not exist. */
  @Nullable Entry get(String key) throws IOException;

  /** The entries whose keys start so, in any order. Weir keeps them to about a hundred. */
  List<Entry> list(String prefix) throws IOException;

  /**
   * Makes all of the writes or none, and only if one key still has the revision that was read.
   *
   * @param revision 0 for a key that must not exist
   * @param puts values to store in UTF-8, of up to 1 MB each
   * @return false if the key has another revision
   */
  boolean commit(String key, long revision, Map<String, String> puts, List<String> deletes)
      throws IOException;

  /**
   * Waits until the key may no longer have this revision, and for a few seconds at most. Weir then
   * reads it again, so a missed notification is only a delay. The default polls every second.
   */
  default void awaitChange(String key, long revision) throws IOException, InterruptedException {
    Thread.sleep(1_000);
  }

  @Override
  default void close() {}
}
