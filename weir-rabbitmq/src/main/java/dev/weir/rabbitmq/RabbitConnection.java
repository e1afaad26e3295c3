package dev.weir.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ChannelContinuationTimeoutException;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import dev.weir.plugin.queue.QueueConnection;
import dev.weir.plugin.queue.QueueRefusedException;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.plugin.queue.ReceivedMessage;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One AMQP connection. Each queue has channels of its own, since a refusal closes the channel. */
final class RabbitConnection implements QueueConnection {
  private static final int CLOSE_MILLIS = 1_000;

  private final Connection connection;
  private final Map<String, DurableQueue> declared = new HashMap<>();
  private final Map<String, Channel> readers = new HashMap<>();
  private @Nullable ConfirmingChannel publisher;

  RabbitConnection(Connection connection) {
    this.connection = connection;
  }

  @Override
  public long declare(String name) throws IOException {
    try {
      DurableQueue queue = declared.get(name);
      if (queue == null || !queue.isOpen()) {
        queue = new DurableQueue(connection, name);
        declared.put(name, queue);
      }
      return queue.ensure();
    } catch (IOException | ShutdownSignalException e) {
      throw refusedOrLost(e);
    }
  }

  @Override
  public CompletionStage<Boolean> publish(String queue, QueuedWrite write, byte[] body)
      throws IOException {
    return send(queue, QueueMessageFormat.encode(write), body);
  }

  @Override
  public CompletionStage<Boolean> publishCopy(
      String queue, ReceivedMessage message, int attempts, @Nullable String deadReason)
      throws IOException {
    BasicProperties original = ((RabbitMessage) message).properties();
    return send(
        queue,
        QueueMessageFormat.noted(original, attempts, deadReason, connection.getFrameMax()),
        message.body());
  }

  @Override
  public @Nullable ReceivedMessage take(String queue) throws IOException {
    try {
      Channel channel = readers.get(queue);
      if (channel == null) {
        channel = connection.createChannel();
        readers.put(queue, channel);
      }
      GetResponse message = channel.basicGet(queue, false);
      return message == null ? null : new RabbitMessage(message, channel);
    } catch (IOException | ShutdownSignalException e) {
      readers.remove(queue);
      throw refusedOrLost(e);
    }
  }

  /** A reader's channel that closes, as at the consumer timeout, gives back all that it took. */
  @Override
  public void checkOpen() throws IOException {
    check(connection.getCloseReason());
    for (Channel reader : readers.values()) {
      check(reader.getCloseReason());
    }
    if (publisher != null) {
      check(publisher.closeReason());
    }
  }

  @Override
  public void watchFlow(Consumer<String> blocked, Runnable unblocked) {
    connection.addBlockedListener(blocked::accept, unblocked::run);
  }

  @Override
  public void close() {
    connection.abort(CLOSE_MILLIS);
  }

  private CompletionStage<Boolean> send(String queue, BasicProperties properties, byte[] body)
      throws IOException {
    return RabbitErrorTranslator.described(
        () -> {
          if (publisher == null) {
            publisher = new ConfirmingChannel(connection.createChannel());
          }
          return publisher.publish(queue, properties, body);
        });
  }

  private IOException refusedOrLost(Exception e) {
    String cause = RabbitErrorTranslator.describe(e);
    return connection.isOpen() && !(e instanceof ChannelContinuationTimeoutException)
        ? new QueueRefusedException(cause)
        : new IOException(cause);
  }

  private static void check(@Nullable ShutdownSignalException closed) throws IOException {
    if (closed != null) {
      throw new IOException(RabbitErrorTranslator.describe(closed));
    }
  }
}
