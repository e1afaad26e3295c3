package dev.weir.plugin.queue;

import java.io.IOException;

/** A message that was taken from a queue. Its content outlives its connection. */
public interface ReceivedMessage {
  /** The same for each copy of it. */
  String id();

  /**
   * The write that was published.
   *
   * @throws IllegalArgumentException with the cause if it is unreadable, and so a dead letter
   */
  QueuedWrite write();

  byte[] body();

  /** The failed deliveries so far: 0 for a new write, and for a dead letter that was moved back. */
  int attempts();

  /**
   * Whether the broker may drop it on getting it back once more. Weir then keeps a backup, and
   * publishes a copy instead of requeuing it.
   */
  default boolean mayBeDropped() {
    return false;
  }

  /** Removes it from its queue. */
  void acknowledge() throws IOException;

  /** Puts it back at its place in the queue. */
  void requeue() throws IOException;
}
