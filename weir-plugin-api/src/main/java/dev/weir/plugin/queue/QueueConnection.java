package dev.weir.plugin.queue;

import java.io.IOException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection to a broker. One thread calls it and its messages, and may be blocked. */
public interface QueueConnection extends AutoCloseable {
  /** Creates a durable queue unless it exists, and counts the messages that nobody has taken. */
  long declare(String queue) throws IOException;

  /**
   * Adds a write to the back of a queue.
   *
   * @return true once the write would survive a crash, and false if the broker refuses it
   */
  CompletionStage<Boolean> publish(String queue, QueuedWrite write, byte[] body) throws IOException;

  /**
   * The same for a copy of a message, which may be unreadable or from a connection that has closed.
   *
   * @param attempts what the copy's {@link ReceivedMessage#attempts} is to be
   * @param deadReason why the copy is a dead letter, or null if it is none
   */
  CompletionStage<Boolean> publishCopy(
      String queue, ReceivedMessage message, int attempts, @Nullable String deadReason)
      throws IOException;

  /**
   * Takes the first message without waiting, or gives null. Nobody else gets it until it is
   * requeued or this connection ends.
   */
  @Nullable ReceivedMessage take(String queue) throws IOException;

  /** Throws the cause if the connection is known to be lost. Called often, so it does no I/O. */
  default void checkOpen() throws IOException {}

  /**
   * For a broker that can stop reading from publishers: reports, from any thread, when it stops,
   * with its reason, and when it resumes. Meanwhile Weir declines writes at once.
   */
  default void watchFlow(Consumer<String> blocked, Runnable unblocked) {}

  /** Gives back every message that was taken and not acknowledged. */
  @Override
  void close();
}
