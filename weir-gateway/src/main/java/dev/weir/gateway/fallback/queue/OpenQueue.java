package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.fallback.Courier;
import dev.weir.policy.Clients;
import dev.weir.policy.Fallback;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One queue on one broker. Publishing and delivery have a connection each, because a broker that is
 * short of room stops reading from publishers, and only delivery can make room.
 */
final class OpenQueue {
  private final String name;
  private final Courier courier;
  private final LongSupplier nanos;
  private final QueueMeters.Counts counts;
  private final AtomicInteger inHand = new AtomicInteger();
  private final Publisher publisher;
  private final Link publishing;
  private volatile Clients clients;
  private volatile Fallback.Queue settings;
  private @Nullable Link delivering;

  OpenQueue(
      Fallback.Queue settings,
      Clients clients,
      Courier courier,
      LongSupplier nanos,
      QueueMeters.Counts counts) {
    this.name = settings.name();
    this.settings = settings;
    this.clients = clients;
    this.courier = courier;
    this.nanos = nanos;
    this.counts = counts;
    publisher = new Publisher(name, settings.shownName(), inHand::get);
    publishing = Link.start(settings, "publishing", publisher);
  }

  void follow(Fallback.Queue settings, Clients clients) {
    this.settings = settings;
    this.clients = clients;
    if (settings.redeliver() && delivering == null) {
      Link.Work work =
          (connection, link) ->
              new Redelivery(
                      connection, () -> this.settings, courier, nanos, publisher, counts, inHand)
                  .run(link);
      delivering = Link.start(settings, "delivery", work);
    } else if (!settings.redeliver() && delivering != null) {
      delivering.stop();
      delivering = null;
    }
  }

  CompletableFuture<Boolean> add(Write write, byte[] body, long epochMillis, int maxMessages) {
    return publisher
        .publish(name, MessageFormat.encode(write, epochMillis), body, maxMessages)
        .thenApply(
            stored -> {
              counts.queued().add(stored ? 1 : 0);
              return stored;
            });
  }

  String shownName() {
    return settings.shownName();
  }

  Clients clients() {
    return clients;
  }

  /** False once the broker is known to take nothing. Writes wait for the first connection. */
  boolean isUp() {
    return publisher.isUp();
  }

  boolean isConnected() {
    return publisher.isUp() && publishing.hasConnected();
  }

  long messages() {
    return publisher.messages();
  }

  void stop() {
    publishing.stop();
    if (delivering != null) {
      delivering.stop();
    }
  }

  void awaitStop() {
    publishing.awaitStop();
    if (delivering != null) {
      delivering.awaitStop();
    }
  }
}
