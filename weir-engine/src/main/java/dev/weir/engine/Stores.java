package dev.weir.engine;

import dev.weir.event.Event;
import dev.weir.event.Events;
import dev.weir.policy.Policy;
import dev.weir.policy.Veil;
import dev.weir.share.Leases;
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
public final class Stores implements AutoCloseable {

  /** How long a replaced store stays open for the requests that began with it. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final Clock clock;
  private final Events events;
  private final Consumer<String> warnings;
  private final Retired retired = new Retired();
  private @Nullable StoreSettings settings;
  private volatile @Nullable SharedStore current;
  private boolean wasUp = true;
  private volatile String news = "";

  public Stores(Clock clock, Events events, Consumer<String> warnings) {
    this.warnings = warnings;
    this.events = events;
    this.clock = clock;
  }

  public @Nullable SharedStore apply(Policy policy) {
    StoreSettings wanted = policy.store() == null ? null : policy.store().settings();
    if (!Objects.equals(wanted, settings)) {
      SharedStore old = current;
      Veil veil = policy.store() == null ? Veil.NONE : policy.store().veil();
      Consumer<String> log = message -> hear(veil.over(message));
      current = wanted == null ? null : Leases.over(opener().open(wanted, log), clock);
      news = current == null || !current.isUp() ? news : "the policy names another store";
      reportChange();
      settings = wanted;
      if (old != null) {
        retired.add(old::close, GRACE);
      }
    }
    return current;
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
      events.report(Event.Kind.STORE, "", news, wasUp ? "up" : "away");
    }
  }

  private static SharedStore.Opener opener() {
    return ServiceLoader.load(SharedStore.Opener.class)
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
