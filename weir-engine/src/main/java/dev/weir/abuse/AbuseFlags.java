package dev.weir.abuse;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.policy.AbuseSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The flags that are active on this node, which outlive any one policy. Thread-safe, and {@link
 * #of} takes no lock. Of many clients that change at once only the first get events, to spare the
 * log.
 */
public final class AbuseFlags {
  /** The most that may be active at once. Past it, nobody new is flagged. */
  public static final int MAX_ACTIVE = 100_000;

  private static final int OWN_EVENTS = 20;

  private final EventBus events;
  private final Map<FlaggedClient, AbuseFlag> table = new ConcurrentHashMap<>();
  private volatile @Nullable AbuseSettings settings;
  private Set<FlaggedClient> exempted = Set.of();
  private Consumer<AbuseFlag> listener = flag -> {};
  private final LongAdder raised = new LongAdder();
  private final LongAdder rejectedFlags = new LongAdder();

  public AbuseFlags(EventBus events) {
    this.events = events;
  }

  /** Takes on a policy's setting, or its lack, and drops the flags that it would not raise. */
  public synchronized void configure(@Nullable AbuseSettings settings) {
    this.settings = settings;
    drop(
        flag -> settings == null || exempts(settings, flag.client()),
        "the policy changed",
        "lifted");
  }

  /** Whether the policy has the setting. */
  public boolean isOn() {
    return settings != null;
  }

  /** Lifts the flags of these clients, and raises none for them until the next call. */
  public synchronized void exempt(Set<FlaggedClient> clients) {
    exempted = Set.copyOf(clients);
    drop(flag -> clients.contains(flag.client()), "an operator exempted the client", "lifted");
  }

  /** Null unless one is active. */
  public @Nullable AbuseFlag of(FlaggedClient client, long now) {
    AbuseFlag flag = table.get(client);
    return flag != null && flag.isActiveAt(now) ? flag : null;
  }

  /** Flags each that is not flagged, spared or exempt, for its reason. Returns the new flags. */
  public synchronized List<AbuseFlag> raise(Map<FlaggedClient, String> reasons, long now) {
    AbuseSettings current = settings;
    if (current == null) {
      return List.of();
    }
    List<AbuseFlag> fresh = new ArrayList<>();
    reasons.forEach(
        (client, reason) -> {
          if (of(client, now) != null || exempted.contains(client) || exempts(current, client)) {
            return;
          }
          if (table.size() < MAX_ACTIVE) {
            AbuseFlag flag = new AbuseFlag(client, reason, now, now + current.lasts().toNanos());
            table.put(client, flag);
            fresh.add(flag);
          } else {
            rejectedFlags.increment();
          }
        });
    raised.add(fresh.size());
    fresh.forEach(listener);
    report(fresh, AbuseFlag::reason, "flagged");
    return fresh;
  }

  /** Names the one listener that hears of each new flag. It must not block. */
  public synchronized void listen(Consumer<AbuseFlag> listener) {
    this.listener = listener;
  }

  /** Frees the flags that have run out. They stopped applying on time, with or without this. */
  public synchronized void sweep(long now) {
    drop(flag -> !flag.isActiveAt(now), "its time ran out", "expired");
  }

  /** In no order. */
  public List<AbuseFlag> active(long now) {
    return table.values().stream().filter(flag -> flag.isActiveAt(now)).toList();
  }

  /** How many have ever been raised. */
  public long raised() {
    return raised.sum();
  }

  /** How often a client went unflagged because the table was full. */
  public long rejectedFlags() {
    return rejectedFlags.sum();
  }

  private static boolean exempts(AbuseSettings settings, FlaggedClient client) {
    return settings.exempts(client.clientName(), client.address());
  }

  private void drop(Predicate<AbuseFlag> ended, String why, String effect) {
    if (table.isEmpty()) {
      return;
    }
    List<AbuseFlag> dropped =
        table.values().stream()
            .filter(ended)
            .sorted(Comparator.comparing(AbuseFlag::client))
            .toList();
    dropped.forEach(flag -> table.remove(flag.client()));
    report(dropped, flag -> why, effect);
  }

  private void report(List<AbuseFlag> flags, Function<AbuseFlag, String> why, String effect) {
    for (AbuseFlag flag : flags.subList(0, Math.min(flags.size(), OWN_EVENTS))) {
      events.report(
          StateChangeEvent.EventKind.ABUSE,
          AbuseSettings.LIMIT,
          flag.client() + ": " + why.apply(flag),
          effect);
    }
    if (flags.size() > OWN_EVENTS) {
      String rest = (flags.size() - OWN_EVENTS) + " more at the same moment";
      events.report(StateChangeEvent.EventKind.ABUSE, AbuseSettings.LIMIT, rest, effect);
    }
  }
}
