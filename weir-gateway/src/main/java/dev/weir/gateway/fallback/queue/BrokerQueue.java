package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.fallback.QueuedWriteDeliverer;
import dev.weir.gateway.logging.LogRateLimiter;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Fallback;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One queue on one broker. Publishing and delivery have a connection each, because a broker that is
 * short of room stops reading from publishers, and only delivery can make room.
 */
final class BrokerQueue {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerQueue.class);
  private static final int LONGEST_SHOWN_NAME = 64;

  final QueuedWriteDeliverer deliverer;
  final LongSupplier nanos;
  final QueueMeters.QueueCounts counts;
  final QueuePublisher publisher;
  final QueueMessageBackups backups;

  /** The messages that delivery has taken and not settled. */
  final AtomicInteger unacked = new AtomicInteger();

  final AtomicLong parked = new AtomicLong();

  private final String name;
  private final BrokerWorker publishing;
  private final LogRateLimiter unlistedReports = new LogRateLimiter(1, Duration.ofMinutes(1));
  private volatile Set<String> routes = Set.of();
  private volatile ClientSettings clients;
  private volatile Fallback.Queue settings;
  private @Nullable BrokerWorker delivering;

  BrokerQueue(
      Fallback.Queue settings,
      ClientSettings clients,
      QueuedWriteDeliverer deliverer,
      LongSupplier nanos,
      QueueMeters.QueueCounts counts) {
    this.name = settings.name();
    this.settings = settings;
    this.clients = clients;
    this.deliverer = deliverer;
    this.nanos = nanos;
    this.counts = counts;
    publisher = new QueuePublisher(name, settings.shownName(), unacked::get);
    backups = new QueueMessageBackups(name, publisher);
    publishing = BrokerWorker.start(settings, "publishing", publisher);
  }

  void follow(Fallback.Queue settings, ClientSettings clients, Set<String> routes) {
    this.routes = routes;
    this.settings = settings;
    this.clients = clients;
    if (settings.redeliver() && delivering == null) {
      BrokerWorker.ConnectionTask task =
          (connection, worker) -> new QueueConsumer(connection, this).run(worker);
      delivering = BrokerWorker.start(settings, "delivery", task);
    } else if (!settings.redeliver() && delivering != null) {
      delivering.stop();
      delivering = null;
    }
  }

  CompletableFuture<Boolean> add(QueuedWrite write, byte[] body, int maxMessages) {
    return publisher
        .publish(write, body, maxMessages)
        .thenApply(
            stored -> {
              counts.queued().add(stored ? 1 : 0);
              return stored;
            });
  }

  void reportUnlisted(String credential) {
    if (unlistedReports.take(nanos.getAsLong())) {
      LOG.warn(
          "queue {}: a write went to the next fallback, as it would have lost its credential '{}'."
              + " List that in keep_headers if the upstream needs it, or else in drop_headers",
          shownName(),
          credential.substring(0, Math.min(credential.length(), LONGEST_SHOWN_NAME)));
    }
  }

  Fallback.Queue settings() {
    return settings;
  }

  /** The names of the policy's routes that have an upstream to deliver to. */
  Set<String> routes() {
    return routes;
  }

  String shownName() {
    return settings.shownName();
  }

  ClientSettings clients() {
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
