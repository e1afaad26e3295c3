package dev.weir.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.Map;

/**
 * A queue that is declared without arguments, so that any consumer can declare it too. One that
 * exists with other arguments, or that this user may not declare, is used as it is.
 */
final class DurableQueue {
  private final String name;
  private Channel channel;
  private boolean asItIs;

  /** Fails for a queue that would not keep its messages. */
  DurableQueue(Connection connection, String name) throws IOException {
    this.name = name;
    channel = connection.createChannel();
    try {
      ensure();
    } catch (IOException e) {
      String reply =
          e.getCause() instanceof ShutdownSignalException no
              ? RabbitErrorTranslator.replyText(no)
              : "";
      if (reply.contains("arg 'durable'") || reply.contains("arg 'auto_delete'")) {
        throw new IOException(
            "the queue " + name + " would lose messages; declare it durable, without auto-delete");
      }
      if (!reply.startsWith("PRECONDITION_FAILED") && !reply.startsWith("ACCESS_REFUSED")) {
        throw e;
      }
      asItIs = true;
      channel = connection.createChannel();
      ensure();
    }
  }

  /** Declares it again if it is gone, or else fails. Returns how many messages are ready. */
  int ensure() throws IOException {
    AMQP.Queue.DeclareOk found =
        asItIs
            ? channel.queueDeclarePassive(name)
            : channel.queueDeclare(name, true, false, false, Map.of());
    return found.getMessageCount();
  }

  boolean isOpen() {
    return channel.isOpen();
  }
}
