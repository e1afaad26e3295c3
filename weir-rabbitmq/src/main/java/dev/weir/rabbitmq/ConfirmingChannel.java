package dev.weir.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** A channel in confirm mode, which tells of each message whether the broker has stored it. */
final class ConfirmingChannel {
  private record UnconfirmedPublish(
      String queue, @Nullable String id, CompletableFuture<Boolean> stored) {}

  private final Channel channel;
  private final NavigableMap<Long, UnconfirmedPublish> byTag = new ConcurrentSkipListMap<>();

  ConfirmingChannel(Channel channel) throws IOException {
    this.channel = channel;
    channel.confirmSelect();
    channel.addConfirmListener(
        (tag, andEarlier) -> settle(tag, andEarlier, true),
        (tag, andEarlier) -> settle(tag, andEarlier, false));
    channel.addReturnListener(this::returned);
    channel.addShutdownListener(cause -> settle(Long.MAX_VALUE, true, false));
  }

  CompletionStage<Boolean> publish(String queue, BasicProperties properties, byte[] body)
      throws IOException {
    UnconfirmedPublish message =
        new UnconfirmedPublish(queue, properties.getMessageId(), new CompletableFuture<>());
    long tag = channel.getNextPublishSeqNo();
    byTag.put(tag, message);
    try {
      channel.basicPublish("", queue, true, properties, body);
    } catch (IllegalArgumentException headersExceedFrame) {
      settle(tag, false, false);
    }
    return message.stored();
  }

  @Nullable ShutdownSignalException closeReason() {
    return channel.getCloseReason();
  }

  /** A message that met no queue is returned first, and then confirmed all the same. */
  private void returned(Return back) {
    for (UnconfirmedPublish message : byTag.values()) {
      if (message.queue().equals(back.getRoutingKey())
          && Objects.equals(message.id(), back.getProperties().getMessageId())) {
        message.stored().complete(false);
      }
    }
  }

  private void settle(long tag, boolean andEarlier, boolean stored) {
    NavigableMap<Long, UnconfirmedPublish> settled =
        byTag.subMap(andEarlier ? 0 : tag, true, tag, true);
    for (var entry = settled.pollFirstEntry(); entry != null; entry = settled.pollFirstEntry()) {
      entry.getValue().stored().complete(stored);
    }
  }
}
