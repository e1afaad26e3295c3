package dev.weir.plugin;

import java.nio.ByteBuffer;

/** Watches one body. Exactly one of {@link #onEnd} and {@link #onAbort} follows the data. */
public interface BodyObserver {
  /** The next part, which is read-only, and valid only during this call. */
  void onData(ByteBuffer data) throws Exception;

  /** The body is whole. */
  default void onEnd(Headers trailers) throws Exception {}

  /** The body will not be completed, because either side has failed or left. */
  default void onAbort() {}
}
