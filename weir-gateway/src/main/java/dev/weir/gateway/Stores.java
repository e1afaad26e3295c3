package dev.weir.gateway;

import dev.weir.event.Event;
import dev.weir.event.Events;
import dev.weir.gateway.loop.Retired;
import dev.weir.gateway.metrics.Samples;
import dev.weir.policy.Policy;
import dev.weir.share.Leases;
import dev.weir.share.SharedStore;
import dev.weir.share.StoreSettings;
import dev.weir.time.Clock;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shared store that the policy names. It is kept through reloads that leave its settings alone.
 */
final class Stores implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Stores.class);

  /** How long a replaced store stays open for the requests that began with it. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final Clock clock;
  private final Events events;
  private final Retired retired = new Retired();
  private @Nullable StoreSettings settings;
  private volatile @Nullable SharedStore current;
  private boolean wasUp = true;
  private volatile String news = "";

  Stores(Clock clock, Events events) {
    this.events = events;
    this.clock = clock;
  }

  @Nullable SharedStore apply(Policy policy) {
    StoreSettings wanted = policy.store() == null ? null : policy.store().settings();
    if (!Objects.equals(wanted, settings)) {
      SharedStore old = current;
      current = wanted == null ? null : Leases.over(opener().open(wanted, this::hear), clock);
      news = current == null || !current.isUp() ? news : "the policy names another store";
      reportChange();
      settings = wanted;
      if (old != null) {
        retired.add(old::close, GRACE);
      }
    }
    return current;
  }

  @Nullable SharedStore current() {
    return current;
  }

  List<MetricSnapshot> snapshots() {
    SharedStore store = current;
    return store == null
        ? List.of()
        : List.of(
            Samples.gauge("weir_store_up", "1 while the shared store answers.")
                .dataPoint(Samples.level(store.isUp() ? 1 : 0))
                .build(),
            Samples.gauge("weir_store_nodes", "Gateways last known to share the store.")
                .dataPoint(Samples.level(store.nodes()))
                .build(),
            Samples.counter("weir_store_calls", "Calls made to the shared store.")
                .dataPoint(Samples.count(store.calls()))
                .build());
  }

  private void hear(String message) {
    LOG.warn(message);
    news = message;
    reportChange();
  }

  private synchronized void reportChange() {
    SharedStore store = current;
    if (store != null && store.isUp() != wasUp) {
      wasUp = !wasUp;
      events.report(Event.Kind.STORE, "", news, wasUp ? "up" : "away");
    }
  }

  private static SharedStore.Opener opener() {
    return ServiceLoader.load(SharedStore.Opener.class)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("weir-redis is not on the class path"));
  }

  @Override
  public void close() {
    retired.close();
    SharedStore store = current;
    current = null;
    if (store != null) {
      store.close();
    }
  }
}
