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
 * The flags that stand on this node, which outlive any one policy. Thread-safe, and {@link #of}
 * takes no lock. Of many callers that change at once only the first get events, to spare the log.
 */
public final class AbuseFlags {
  /** The most that may stand at once. Past it, nobody new is flagged. */
  public static final int MAX_STANDING = 100_000;

  private static final int OWN_EVENTS = 20;

  private final EventBus events;
  private final Map<FlaggedClient, AbuseFlag> table = new ConcurrentHashMap<>();
  private volatile @Nullable AbuseSettings rule;
  private Set<FlaggedClient> spared = Set.of();
  private Consumer<AbuseFlag> listener = flag -> {};
  private final LongAdder raised = new LongAdder();
  private final LongAdder turnedAway = new LongAdder();

  public AbuseFlags(EventBus events) {
    this.events = events;
  }

  /** Takes on a policy's setting, or its lack, and drops the flags that it would not raise. */
  public synchronized void obey(@Nullable AbuseSettings rule) {
    this.rule = rule;
    drop(flag -> rule == null || exempts(rule, flag.caller()), "the policy changed", "lifted");
  }

  /** Whether the policy has the setting. */
  public boolean isOn() {
    return rule != null;
  }

  /** Lifts the flags of these callers, and raises none for them until the next call. */
  public synchronized void spare(Set<FlaggedClient> callers) {
    spared = Set.copyOf(callers);
    drop(flag -> callers.contains(flag.caller()), "an operator spared the caller", "lifted");
  }

  /** Null unless one stands. */
  public @Nullable AbuseFlag of(FlaggedClient caller, long now) {
    AbuseFlag flag = table.get(caller);
    return flag != null && flag.standsAt(now) ? flag : null;
  }

  /** Flags each that is not flagged, spared or exempt, for its reason. Returns the new flags. */
  public synchronized List<AbuseFlag> raise(Map<FlaggedClient, String> reasons, long now) {
    AbuseSettings current = rule;
    if (current == null) {
      return List.of();
    }
    List<AbuseFlag> fresh = new ArrayList<>();
    reasons.forEach(
        (caller, reason) -> {
          if (of(caller, now) != null || spared.contains(caller) || exempts(current, caller)) {
            return;
          }
          if (table.size() < MAX_STANDING) {
            AbuseFlag flag = new AbuseFlag(caller, reason, now, now + current.lasts().toNanos());
            table.put(caller, flag);
            fresh.add(flag);
          } else {
            turnedAway.increment();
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
    drop(flag -> !flag.standsAt(now), "its time ran out", "expired");
  }

  /** In no order. */
  public List<AbuseFlag> standing(long now) {
    return table.values().stream().filter(flag -> flag.standsAt(now)).toList();
  }

  /** How many have ever been raised. */
  public long raised() {
    return raised.sum();
  }

  /** How often a caller went unflagged because the table was full. */
  public long turnedAway() {
    return turnedAway.sum();
  }

  private static boolean exempts(AbuseSettings rule, FlaggedClient caller) {
    return rule.exempts(caller.client(), caller.address());
  }

  private void drop(Predicate<AbuseFlag> ended, String why, String effect) {
    if (table.isEmpty()) {
      return;
    }
    List<AbuseFlag> dropped =
        table.values().stream()
            .filter(ended)
            .sorted(Comparator.comparing(AbuseFlag::caller))
            .toList();
    dropped.forEach(flag -> table.remove(flag.caller()));
    report(dropped, flag -> why, effect);
  }

  private void report(List<AbuseFlag> flags, Function<AbuseFlag, String> why, String effect) {
    for (AbuseFlag flag : flags.subList(0, Math.min(flags.size(), OWN_EVENTS))) {
      events.report(
          StateChangeEvent.Kind.ABUSE,
          AbuseSettings.LIMIT,
          flag.caller() + ": " + why.apply(flag),
          effect);
    }
    if (flags.size() > OWN_EVENTS) {
      String rest = (flags.size() - OWN_EVENTS) + " more at the same moment";
      events.report(StateChangeEvent.Kind.ABUSE, AbuseSettings.LIMIT, rest, effect);
    }
  }
}
