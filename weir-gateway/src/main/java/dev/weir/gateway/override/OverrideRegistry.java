package dev.weir.gateway.override;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.json.StructuredOutput;
import dev.weir.policy.Policy;
import dev.weir.share.SharedStore;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's overrides, kept in step with the fleet's. Thread-safe; only {@link #overlay} and the
 * other readers never wait for the store.
 *
 * <p>Every node holds every ruling, the later one wins each subject, and a node writes back
 * whatever the store lacks. Making the store the only truth was rejected: an operator most needs a
 * switch while things are down, and a Redis that restarts empty would switch routes back on.
 */
public final class OverrideRegistry implements AutoCloseable {
  /** The most that may stand at once. */
  public static final int MAX_ACTIVE = 1000;

  private static final Logger LOG = LoggerFactory.getLogger(OverrideRegistry.class);
  private static final long POLL_MILLIS = 250;

  /** Each lost race means that another node's write has gone through. */
  private static final int TRIES = 20;

  /** How far a ruling has got. */
  public enum Propagation {
    FLEET,
    /** There is no store. */
    NODE,
    STORE_AWAY,
    STORE_UNREADABLE
  }

  private final Supplier<@Nullable SharedStore> store;
  private final Supplier<Policy> written;
  private final Runnable recompile;
  private final EventBus events;
  private final SharedOverrides fleet;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-overrides", true));
  private final Map<OverrideTarget, OverrideEntry> known = new HashMap<>();
  private volatile ActiveOverrides overlay = ActiveOverrides.NONE;
  private boolean closed;

  /** {@code recompile} runs whenever {@link #overlay} has changed. */
  public OverrideRegistry(
      Clock clock,
      Supplier<@Nullable SharedStore> store,
      Supplier<Policy> written,
      Runnable recompile,
      EventBus events) {
    this.events = events;
    this.written = written;
    this.store = store;
    this.recompile = recompile;
    this.fleet = new SharedOverrides(clock);
  }

  /** Takes on the fleet's overrides, if the store answers, and follows them from then on. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void start() {
    poll();
    timer.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
  }

  public ActiveOverrides overlay() {
    return overlay;
  }

  /**
   * Sets an override, which holds on this node before this returns.
   *
   * @param value one that its kind has checked, or null to lift the override
   * @param length null for no end
   */
  public synchronized Propagation set(
      OverrideTarget subject, @Nullable Object value, @Nullable Duration length, String by) {
    boolean storeAvailable = synchronize();
    settle();
    long now = fleet.millis();
    OverrideEntry old = known.get(subject);
    long setAt = old == null ? now : Math.max(now, old.setAt() + 1);
    Long expiresAt = length == null ? null : now + length.toMillis();
    known.put(subject, new OverrideEntry(subject, value, setAt, expiresAt, by));
    boolean shared = storeAvailable && synchronize();
    settle();
    if (store.get() == null) {
      return Propagation.NODE;
    }
    if (shared) {
      return Propagation.FLEET;
    }
    return fleet.isReadable() ? Propagation.STORE_AWAY : Propagation.STORE_UNREADABLE;
  }

  /** Whether the store had this ruling when it last answered. */
  public boolean isShared(OverrideEntry ruling) {
    return store.get() != null && fleet.has(ruling);
  }

  /** One of a ruling's times, on this node's clock. */
  public long toOwnClock(long millis) {
    return fleet.toOwnClock(millis);
  }

  /** Once this returns, nothing is recompiled. */
  @Override
  public void close() {
    timer.shutdownNow();
    synchronized (this) {
      closed = true;
    }
  }

  private synchronized void poll() {
    try {
      synchronize();
      settle();
    } catch (RuntimeException e) {
      LOG.error("Overrides were not brought up to date, after an unexpected error", e);
    }
  }

  /** Says whether the store now has all that this node knows. */
  private boolean synchronize() {
    SharedStore shared = store.get();
    boolean lacking = false;
    for (int i = 0; shared != null && i < TRIES; i++) {
      if (!fleet.exchange(shared.admin(), lacking ? known.values() : null)) {
        return false;
      }
      fleet
          .rulings()
          .forEach((subject, ruling) -> known.merge(subject, ruling, OverrideEntry::later));
      forgetOld();
      lacking = !known.values().stream().allMatch(fleet::has);
      if (!lacking) {
        return true;
      }
    }
    return false;
  }

  private void forgetOld() {
    long now = fleet.millis();
    known.values().removeIf(ruling -> ruling.isForgottenAt(now));
  }

  /** Puts into effect what stands now. */
  private void settle() {
    forgetOld();
    long now = fleet.millis();
    Map<OverrideTarget, OverrideEntry> active = new HashMap<>(known);
    active.values().removeIf(ruling -> !ruling.standsAt(now));
    Map<OverrideTarget, OverrideEntry> before = overlay.rulings();
    if (closed || active.equals(before)) {
      return;
    }
    overlay = new ActiveOverrides(Map.copyOf(active));
    Set<OverrideTarget> subjects = new HashSet<>(before.keySet());
    subjects.addAll(active.keySet());
    for (OverrideTarget subject : subjects) {
      if (!Objects.equals(before.get(subject), active.get(subject))) {
        log(subject, before.get(subject), active.get(subject));
      }
    }
    recompile.run();
  }

  private void log(
      OverrideTarget subject, @Nullable OverrideEntry before, @Nullable OverrideEntry after) {
    OverrideEntry cause = known.get(subject);
    boolean expired = cause == null || (after == null && cause.value() != null);
    String change =
        "%s changed %s from %s to %s"
            .formatted(
                cause == null || expired ? "Expiry" : cause.by(),
                subject.path(),
                words(subject, before),
                words(subject, after));
    LOG.info(change);
    events.report(
        StateChangeEvent.EventKind.OVERRIDE,
        subject.name(),
        change,
        after == null ? "lifted" : "set");
  }

  private String words(OverrideTarget subject, @Nullable OverrideEntry ruling) {
    if (ruling == null) {
      Object own = subject.valueIn(written.get());
      return own == null ? "no override" : "the policy's " + StructuredOutput.json(own);
    }
    Long end = ruling.expiresAt();
    return StructuredOutput.json(ruling.value())
        + (end == null ? "" : " until " + Instant.ofEpochMilli(toOwnClock(end)));
  }
}
