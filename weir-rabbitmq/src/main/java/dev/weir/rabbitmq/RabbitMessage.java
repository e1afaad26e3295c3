package dev.weir.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.plugin.queue.ReceivedMessage;
import java.io.IOException;

/** A message with the channel that took it, which must also settle it. */
record RabbitMessage(GetResponse message, Channel channel) implements ReceivedMessage {
  BasicProperties properties() {
    return message.getProps();
  }

  @Override
  public String id() {
    return String.valueOf(properties().getMessageId());
  }

  @Override
  public QueuedWrite write() {
    return QueueMessageFormat.decode(properties());
  }

  @Override
  public byte[] body() {
    return message.getBody();
  }

  @Override
  public int attempts() {
    return QueueMessageFormat.attempts(properties());
  }

  /** Each time that a quorum queue has had it back counts against that queue's delivery limit. */
  @Override
  public boolean mayBeDropped() {
    return QueueMessageFormat.returns(properties()) > 0;
  }

  @Override
  public void acknowledge() throws IOException {
    try {
      channel.basicAck(message.getEnvelope().getDeliveryTag(), false);
    } catch (ShutdownSignalException e) {
      throw new IOException(RabbitErrorTranslator.describe(e));
    }
  }

  /** Unlike a reject, a nack does not count against the delivery limit from RabbitMQ 4.3 on. */
  @Override
  public void requeue() throws IOException {
    try {
      channel.basicNack(message.getEnvelope().getDeliveryTag(), false, true);
    } catch (ShutdownSignalException e) {
      throw new IOException(RabbitErrorTranslator.describe(e));
    }
  }
}
