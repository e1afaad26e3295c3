package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.fallback.QueuedWriteDeliverer;
import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The queues that the policy names. Each follows its broker and name through reloads. */
public final class QueueRegistry implements AutoCloseable {
  private record QueueKey(String amqp, String name, String shownName) {
    static QueueKey of(Fallback.Queue settings) {
      return new QueueKey(settings.amqp(), settings.name(), settings.shownName());
    }
  }

  private final QueuedWriteDeliverer deliverer;
  private final LongSupplier nanos;
  private final QueueMeters meters = new QueueMeters();
  private volatile Map<QueueKey, BrokerQueue> open = Map.of();

  public QueueRegistry(QueuedWriteDeliverer deliverer) {
    this(deliverer, System::nanoTime);
  }

  /** Deliveries are timed by {@code nanos}. */
  public QueueRegistry(QueuedWriteDeliverer deliverer, LongSupplier nanos) {
    this.nanos = nanos;
    this.deliverer = deliverer;
  }

  /** Opens and closes queues to match, without waiting for any broker. */
  public synchronized void apply(Policy policy) {
    Map<QueueKey, Fallback.Queue> wanted = new HashMap<>();
    for (Route route : policy.routes()) {
      for (Fallback fallback : route.fallbacks()) {
        if (fallback instanceof Fallback.Queue queue) {
          wanted.put(QueueKey.of(queue), queue);
        }
      }
    }
    Set<String> routes =
        policy.routes().stream()
            .filter(route -> !route.to().isEmpty())
            .map(Route::name)
            .collect(Collectors.toUnmodifiableSet());
    Map<QueueKey, BrokerQueue> before = open;
    Map<QueueKey, BrokerQueue> after = new HashMap<>();
    wanted.forEach(
        (key, settings) -> {
          BrokerQueue queue = before.get(key);
          if (queue == null) {
            queue =
                new BrokerQueue(
                    settings, policy.clients(), deliverer, nanos, meters.of(key.shownName()));
          }
          queue.follow(settings, policy.clients(), routes);
          after.put(key, queue);
        });
    open = after;
    before.forEach(
        (key, queue) -> {
          if (!after.containsKey(key)) {
            queue.stop();
          }
        });
  }

  /** A route's way into a queue. It declines while the applied policy lacks that queue. */
  public WriteQueue queue(Fallback.Queue settings, Route route) {
    return new WriteQueue(this, settings, route);
  }

  @Nullable BrokerQueue find(Fallback.Queue settings) {
    return open.get(QueueKey.of(settings));
  }

  public List<MetricSnapshot> snapshots() {
    return meters.snapshots(open.values());
  }

  /** Gives confirmations and deliveries under way a moment to finish. */
  @Override
  public synchronized void close() {
    Map<QueueKey, BrokerQueue> before = open;
    open = Map.of();
    before.values().forEach(BrokerQueue::stop);
    before.values().forEach(BrokerQueue::awaitStop);
  }
}
