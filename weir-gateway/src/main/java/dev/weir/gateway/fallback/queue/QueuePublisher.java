package dev.weir.gateway.fallback.queue;

import dev.weir.memory.HeapBudget;
import dev.weir.plugin.queue.QueueConnection;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.plugin.queue.ReceivedMessage;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes from its worker's thread, and tells each sender whether the broker has the message.
 *
 * <p>It holds {@code max_messages} itself, by counting the queue every second and adding what it
 * sent since. The broker's own cap is fixed when a queue is declared, so it could follow no reload.
 */
final class QueuePublisher implements BrokerWorker.ConnectionTask {
  private static final Logger LOG = LoggerFactory.getLogger(QueuePublisher.class);
  private static final long MAX_UNCONFIRMED_BYTES = HeapBudget.cap(64L << 20, 8);

  /** What a message weighs beside its body, which also caps their number at 8,192. */
  private static final int OVERHEAD_BYTES = 8 << 10;

  private static final long COUNT_EVERY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private interface PublishAction {
    CompletionStage<Boolean> on(QueueConnection connection) throws IOException;
  }

  private static final class PendingPublish {
    final String queue;
    final long weight;
    final long maxMessages;
    final PublishAction send;

    /** What the sender is told, which may be a refusal before the broker has replied. */
    final CompletableFuture<Boolean> stored = new CompletableFuture<>();

    /** Completes once the message no longer takes up memory. */
    final CompletableFuture<Boolean> settled = new CompletableFuture<>();

    PendingPublish(String queue, byte[] body, long maxMessages, PublishAction send) {
      this.queue = queue;
      this.weight = (long) body.length + OVERHEAD_BYTES;
      this.maxMessages = maxMessages;
      this.send = send;
    }
  }

  private final String name;
  private final String shownName;
  private final IntSupplier unacked;
  private final BlockingQueue<PendingPublish> unsent = new LinkedBlockingQueue<>();
  private final AtomicLong unconfirmedBytes = new AtomicLong();
  private final AtomicLong messages = new AtomicLong();
  private final Set<PendingPublish> unconfirmed = ConcurrentHashMap.newKeySet();
  private volatile boolean unavailable;
  private volatile boolean blocked;

  /** The broker has refused a message, perhaps because its queue must be declared again. */
  private volatile boolean refused;

  private boolean full;

  /**
   * @param unacked how many messages delivery has taken and not settled, which the broker's count
   *     leaves out
   */
  QueuePublisher(String name, String shownName, IntSupplier unacked) {
    this.name = name;
    this.shownName = shownName;
    this.unacked = unacked;
  }

  boolean isUp() {
    return !unavailable && !blocked;
  }

  long messages() {
    return messages.get();
  }

  /** Never blocks, and completes within {@link BrokerWorker#TIMEOUT_MILLIS}. */
  CompletableFuture<Boolean> publish(QueuedWrite write, byte[] body, long maxMessages) {
    return submit(new PendingPublish(name, body, maxMessages, to -> to.publish(name, write, body)));
  }

  /** The same for a message that the broker already has, and so regardless of the cap. */
  CompletableFuture<Boolean> publishCopy(
      String queue, ReceivedMessage message, int attempts, @Nullable String deadReason) {
    return submit(
        new PendingPublish(
            queue,
            message.body(),
            Long.MAX_VALUE,
            to -> to.publishCopy(queue, message, attempts, deadReason)));
  }

  private CompletableFuture<Boolean> submit(PendingPublish message) {
    if (!isUp() || unconfirmedBytes.get() >= MAX_UNCONFIRMED_BYTES) {
      return CompletableFuture.completedFuture(false);
    }
    unconfirmedBytes.addAndGet(message.weight);
    unsent.add(message);
    return message.stored.completeOnTimeout(
        false, BrokerWorker.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void run(QueueConnection connection, BrokerWorker worker)
      throws IOException, InterruptedException, TimeoutException {
    connection.declare(name);
    watchFlow(connection);
    long countAt = System.nanoTime();
    unavailable = false;
    worker.ready();
    while (!worker.isStopping() || !unsent.isEmpty()) {
      connection.checkOpen();
      if (!blocked && (refused || System.nanoTime() - countAt >= 0) && awaitConfirms()) {
        refused = false;
        messages.set(connection.declare(name) + unacked.getAsInt());
        countAt = System.nanoTime() + COUNT_EVERY_NANOS;
      }
      PendingPublish message = unsent.poll(50, TimeUnit.MILLISECONDS);
      if (message != null) {
        send(connection, message);
      }
    }
    if (!blocked) {
      awaitConfirms();
    }
  }

  @Override
  public void lost() {
    unavailable = true;
    blocked = false;
    unconfirmed.forEach(message -> settle(message, false));
    for (PendingPublish message = unsent.poll(); message != null; message = unsent.poll()) {
      settle(message, false);
    }
  }

  private void watchFlow(QueueConnection connection) {
    blocked = false;
    connection.watchFlow(
        reason -> {
          LOG.warn("queue {}: the broker takes no messages: {}", shownName, reason);
          blocked = true;
          unconfirmed.forEach(message -> message.stored.complete(false));
        },
        () -> {
          LOG.info("queue {}: the broker takes messages again", shownName);
          blocked = false;
        });
  }

  /** False if the broker has said meanwhile that it reads no more. */
  private boolean awaitConfirms() throws InterruptedException, TimeoutException {
    try {
      CompletableFuture.allOf(
              unconfirmed.stream()
                  .map(message -> message.settled)
                  .toArray(CompletableFuture<?>[]::new))
          .get(BrokerWorker.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (TimeoutException | ExecutionException e) {
      if (!blocked) {
        throw new TimeoutException("the broker confirms nothing");
      }
    }
    return !blocked;
  }

  private void send(QueueConnection connection, PendingPublish message) throws IOException {
    if (message.stored.isDone() || blocked || !hasRoom(message)) {
      settle(message, false);
      return;
    }
    unconfirmed.add(message);
    message
        .send
        .on(connection)
        .whenComplete(
            (confirmed, fault) -> {
              boolean stored = Boolean.TRUE.equals(confirmed);
              if (!stored) {
                refused = true;
              }
              settle(message, stored);
            });
    messages.addAndGet(message.queue.equals(name) ? 1 : 0);
  }

  private boolean hasRoom(PendingPublish message) {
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

  /** Only the first call counts, since a confirmation may follow the loss of its connection. */
  private void settle(PendingPublish message, boolean stored) {
    if (message.settled.complete(stored)) {
      unconfirmed.remove(message);
      unconfirmedBytes.addAndGet(-message.weight);
      message.stored.complete(stored);
    }
  }
}
