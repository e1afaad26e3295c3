package dev.weir.gateway.fallback.queue;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Return;
import dev.weir.memory.HeapBudget;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes from its link's thread, and tells each sender whether the broker has the message.
 *
 * <p>It holds {@code max_messages} itself, by counting the queue every second and adding what it
 * sent since. The broker's own cap is fixed when a queue is declared, so it could follow no reload.
 */
final class QueuePublisher implements BrokerConnection.Work {
  private static final Logger LOG = LoggerFactory.getLogger(QueuePublisher.class);
  private static final long MAX_UNCONFIRMED_BYTES = HeapBudget.cap(64L << 20, 8);

  /** What a message weighs beside its body, which also caps their number at 8,192. */
  private static final int OVERHEAD_BYTES = 8 << 10;

  private static final long COUNT_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final class Outgoing {
    final String queue;
    final BasicProperties properties;
    final byte[] body;
    final long maxMessages;
    final CompletableFuture<Boolean> stored = new CompletableFuture<>();

    Outgoing(String queue, BasicProperties properties, byte[] body, long maxMessages) {
      this.queue = queue;
      this.properties = properties;
      this.body = body;
      this.maxMessages = maxMessages;
    }

    long weight() {
      return (long) body.length + OVERHEAD_BYTES;
    }
  }

  private final String name;
  private final String shownName;
  private final IntSupplier inHand;
  private final BlockingQueue<Outgoing> unsent = new LinkedBlockingQueue<>();
  private final AtomicLong unconfirmedBytes = new AtomicLong();
  private final AtomicLong messages = new AtomicLong();
  private volatile NavigableMap<Long, Outgoing> unconfirmed = new ConcurrentSkipListMap<>();
  private volatile boolean away;
  private volatile boolean blocked;
  private volatile boolean returned;
  private boolean full;

  /**
   * @param inHand how many messages delivery has taken and not settled, which the broker's count
   *     leaves out
   */
  QueuePublisher(String name, String shownName, IntSupplier inHand) {
    this.name = name;
    this.shownName = shownName;
    this.inHand = inHand;
  }

  boolean isUp() {
    return !away && !blocked;
  }

  long messages() {
    return messages.get();
  }

  /** Never blocks, and answers within {@link BrokerConnection#PATIENCE_MILLIS}. */
  CompletableFuture<Boolean> publish(
      String queue, BasicProperties properties, byte[] body, long maxMessages) {
    if (!isUp() || unconfirmedBytes.get() >= MAX_UNCONFIRMED_BYTES) {
      return CompletableFuture.completedFuture(false);
    }
    Outgoing message = new Outgoing(queue, properties, body, maxMessages);
    unconfirmedBytes.addAndGet(message.weight());
    unsent.add(message);
    return message.stored.completeOnTimeout(
        false, BrokerConnection.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void run(Connection connection, BrokerConnection link)
      throws IOException, InterruptedException, TimeoutException {
    DurableQueue queue = new DurableQueue(connection, name);
    Channel channel = confirming(connection);
    long countAt = System.nanoTime();
    away = false;
    link.ready();
    while (!link.isStopping() || !unsent.isEmpty()) {
      if (!channel.isOpen()) {
        throw channel.getCloseReason();
      }
      if (!blocked && (returned || System.nanoTime() - countAt >= 0) && awaitConfirms(channel)) {
        returned = false;
        messages.set((long) queue.ensure() + inHand.getAsInt());
        countAt = System.nanoTime() + COUNT_EVERY_NANOS;
      }
      Outgoing message = unsent.poll(50, TimeUnit.MILLISECONDS);
      if (message != null) {
        send(channel, message);
      }
    }
    if (!blocked) {
      awaitConfirms(channel);
    }
  }

  @Override
  public void lost() {
    away = true;
    blocked = false;
    settle(unconfirmed, false);
    for (Outgoing message = unsent.poll(); message != null; message = unsent.poll()) {
      settle(message, false);
    }
  }

  private Channel confirming(Connection connection) throws IOException {
    // Each channel numbers its messages from one, so a late word from the last must not meet these.
    NavigableMap<Long, Outgoing> sent = new ConcurrentSkipListMap<>();
    unconfirmed = sent;
    blocked = false;
    Channel channel = connection.createChannel();
    channel.confirmSelect();
    channel.addConfirmListener(
        (tag, andEarlier) -> settle(sent.subMap(andEarlier ? 0 : tag, true, tag, true), true),
        (tag, andEarlier) -> settle(sent.subMap(andEarlier ? 0 : tag, true, tag, true), false));
    channel.addReturnListener(back -> decline(sent, back));
    connection.addBlockedListener(
        reason -> {
          LOG.warn("queue {}: the broker takes no messages: {}", shownName, reason);
          blocked = true;
          sent.values().forEach(message -> message.stored.complete(false));
        },
        () -> {
          LOG.info("queue {}: the broker takes messages again", shownName);
          blocked = false;
        });
    return channel;
  }

  /** A message that met no queue is returned first, and then confirmed all the same. */
  private void decline(Map<Long, Outgoing> sent, Return back) {
    returned = true;
    for (Outgoing message : sent.values()) {
      if (message.queue.equals(back.getRoutingKey())
          && Objects.equals(
              message.properties.getMessageId(), back.getProperties().getMessageId())) {
        message.stored.complete(false);
      }
    }
  }

  /** False if the broker has said meanwhile that it reads no more. */
  private boolean awaitConfirms(Channel channel) throws InterruptedException, TimeoutException {
    try {
      channel.waitForConfirms(BrokerConnection.PATIENCE_MILLIS);
    } catch (TimeoutException e) {
      if (!blocked) {
        throw new TimeoutException("the broker confirms nothing");
      }
    }
    return !blocked;
  }

  private void send(Channel channel, Outgoing message) throws IOException {
    if (message.stored.isDone() || blocked || !hasRoom(message)) {
      settle(message, false);
      return;
    }
    long tag = channel.getNextPublishSeqNo();
    unconfirmed.put(tag, message);
    try {
      channel.basicPublish("", message.queue, true, message.properties, message.body);
      messages.addAndGet(message.queue.equals(name) ? 1 : 0);
    } catch (IllegalArgumentException headersExceedFrame) {
      settle(unconfirmed.tailMap(tag, true), false);
    }
  }

  private boolean hasRoom(Outgoing message) {
    long count = messages.get();
    if (count >= message.maxMessages && !full) {
      LOG.warn("queue {}: full at {} messages, so further writes are declined", shownName, count);
      full = true;
    } else if (count <= message.maxMessages / 2 && message.maxMessages != Long.MAX_VALUE && full) {
      LOG.info("queue {}: has room again", shownName);
      full = false;
    }
    return count < message.maxMessages;
  }

  private void settle(NavigableMap<Long, Outgoing> sent, boolean stored) {
    for (var entry = sent.pollFirstEntry(); entry != null; entry = sent.pollFirstEntry()) {
      settle(entry.getValue(), stored);
    }
  }

  private void settle(Outgoing message, boolean stored) {
    unconfirmedBytes.addAndGet(-message.weight());
    message.stored.complete(stored);
  }
}
