package dev.weir.gateway.proxy;

import io.netty.buffer.ByteBuf;

/**
 * What an exchange has opposite its client just now: an attempt, the queue or a stored response.
 */
interface ResponseSource {
  /** A part of the request's body, which comes only after a call for it. It takes the buffer. */
  default void onRequestData(ByteBuf data) {
    data.release();
  }

  default void onRequestEnd() {}

  default void onRequestReadComplete() {}

  default void onClientWritable() {}

  /** Whether it waits for a slot or a body, and has passed nothing of the request on. */
  default boolean isWaiting() {
    return false;
  }

  /** The client has gone. {@link #cancel} follows. */
  default void onClientLeft() {}

  /** The memory that it holds just now. */
  default long heldBytes() {
    return 0;
  }

  /** The exchange needs it no longer. */
  default void cancel() {}
}
