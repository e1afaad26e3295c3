package dev.weir.plugin;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * Changes one body as it streams. Parts may be split anywhere, even within a character. What is
 * given to {@code out} is copied at once, so its buffer may be used again.
 */
public interface BodyTransformer {
  /** A transformer that gathers up to so many bytes, and writes a function of them at the end. */
  static BodyTransformer ofWhole(long maxBytes, OutgoingResponse.BodyFunction function) {
    return new WholeBodyTransformer(maxBytes, function);
  }

  /** The next part, which is read-only, and valid only during this call. */
  void onData(ByteBuffer data, Consumer<ByteBuffer> out) throws Exception;

  /** The body is whole, so anything that was held back must be written now. */
  default void onEnd(Consumer<ByteBuffer> out) throws Exception {}

  /** The body will not be completed. */
  default void onAbort() {}

  /** The memory that it holds just now, for the gateway's budget. */
  default long heldBytes() {
    return 0;
  }
}
