package dev.weir.engine.store;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.policy.Policy;
import dev.weir.policy.Redactor;
import dev.weir.reload.DeferredCloser;
import dev.weir.reload.ReloadTransaction;
import dev.weir.share.SharedStore;
import dev.weir.share.StoreSettings;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The shared store that the policy names. It is kept through reloads that leave its settings alone.
 */
public final class SharedStoreHolder implements AutoCloseable {

  /** How long a replaced store stays open for the requests that began with it. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final Clock clock;
  private final EventBus events;
  private final Consumer<String> warnings;
  private final DeferredCloser retired = new DeferredCloser();
  private @Nullable StoreSettings settings;
  private volatile @Nullable SharedStore current;
  private boolean wasUp = true;
  private volatile String news = "";

  public SharedStoreHolder(Clock clock, EventBus events, Consumer<String> warnings) {
    this.warnings = warnings;
    this.events = events;
    this.clock = clock;
  }

  /** The store for this policy, which is {@link #current} once the reload has been committed. */
  public @Nullable SharedStore prepare(Policy policy, ReloadTransaction reload) {
    StoreSettings wanted = policy.store() == null ? null : policy.store().settings();
    if (Objects.equals(wanted, settings)) {
      return current;
    }
    Redactor redactor = policy.store() == null ? Redactor.NONE : policy.store().redactor();
    Consumer<String> log = message -> hear(redactor.over(message));
    SharedStore next =
        wanted == null ? null : SharedStore.withLocalLayers(opener().open(wanted, log), clock);
    if (next != null) {
      reload.onRollback(next::close);
    }
    reload.onCommit(() -> adopt(wanted, next));
    return next;
  }

  private void adopt(@Nullable StoreSettings wanted, @Nullable SharedStore next) {
    SharedStore old = current;
    current = next;
    settings = wanted;
    news = next == null || !next.isUp() ? news : "the policy names another store";
    reportChange();
    if (old != null) {
      retired.add(old::close, GRACE);
    }
  }

  public @Nullable SharedStore current() {
    return current;
  }

  private void hear(String message) {
    warnings.accept(message);
    news = message;
    reportChange();
  }

  private synchronized void reportChange() {
    SharedStore store = current;
    if (store != null && store.isUp() != wasUp) {
      wasUp = !wasUp;
      events.report(StateChangeEvent.EventKind.STORE, "", news, wasUp ? "up" : "away");
    }
  }

  private static SharedStore.SharedStoreProvider opener() {
    return ServiceLoader.load(SharedStore.SharedStoreProvider.class)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The policy has a store, which needs dev.weir:weir-redis on the class path"));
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
