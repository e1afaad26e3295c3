package dev.weir.abuse;

import dev.weir.event.Event;
import dev.weir.event.Events;
import dev.weir.policy.Abuse;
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
public final class Flags {
  /** The most that may stand at once. Past it, nobody new is flagged. */
  public static final int MAX_STANDING = 100_000;

  private static final int OWN_EVENTS = 20;

  private final Events events;
  private final Map<Caller, Flag> table = new ConcurrentHashMap<>();
  private volatile @Nullable Abuse rule;
  private Set<Caller> spared = Set.of();
  private Consumer<Flag> listener = flag -> {};
  private final LongAdder raised = new LongAdder();
  private final LongAdder turnedAway = new LongAdder();

  public Flags(Events events) {
    this.events = events;
  }

  /** Takes on a policy's setting, or its lack, and drops the flags that it would not raise. */
  public synchronized void obey(@Nullable Abuse rule) {
    this.rule = rule;
    drop(flag -> rule == null || exempts(rule, flag.caller()), "the policy changed", "lifted");
  }

  /** Whether the policy has the setting. */
  public boolean isOn() {
    return rule != null;
  }

  /** Lifts the flags of these callers, and raises none for them until the next call. */
  public synchronized void spare(Set<Caller> callers) {
    spared = Set.copyOf(callers);
    drop(flag -> callers.contains(flag.caller()), "an operator spared the caller", "lifted");
  }

  /** Null unless one stands. */
  public @Nullable Flag of(Caller caller, long now) {
    Flag flag = table.get(caller);
    return flag != null && flag.standsAt(now) ? flag : null;
  }

  /** Flags each that is not flagged, spared or exempt, for its reason. Returns the new flags. */
  public synchronized List<Flag> raise(Map<Caller, String> reasons, long now) {
    Abuse current = rule;
    if (current == null) {
      return List.of();
    }
    List<Flag> fresh = new ArrayList<>();
    reasons.forEach(
        (caller, reason) -> {
          if (of(caller, now) != null || spared.contains(caller) || exempts(current, caller)) {
            return;
          }
          if (table.size() < MAX_STANDING) {
            Flag flag = new Flag(caller, reason, now, now + current.lasts().toNanos());
            table.put(caller, flag);
            fresh.add(flag);
          } else {
            turnedAway.increment();
          }
        });
    raised.add(fresh.size());
    fresh.forEach(listener);
    report(fresh, Flag::reason, "flagged");
    return fresh;
  }

  /** Names the one listener that hears of each new flag. It must not block. */
  public synchronized void listen(Consumer<Flag> listener) {
    this.listener = listener;
  }

  /** Frees the flags that have run out. They stopped applying on time, with or without this. */
  public synchronized void sweep(long now) {
    drop(flag -> !flag.standsAt(now), "its time ran out", "expired");
  }

  /** In no order. */
  public List<Flag> standing(long now) {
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

  private static boolean exempts(Abuse rule, Caller caller) {
    return rule.exempts(caller.client(), caller.address());
  }

  private void drop(Predicate<Flag> ended, String why, String effect) {
    if (table.isEmpty()) {
      return;
    }
    List<Flag> dropped =
        table.values().stream().filter(ended).sorted(Comparator.comparing(Flag::caller)).toList();
    dropped.forEach(flag -> table.remove(flag.caller()));
    report(dropped, flag -> why, effect);
  }

  private void report(List<Flag> flags, Function<Flag, String> why, String effect) {
    for (Flag flag : flags.subList(0, Math.min(flags.size(), OWN_EVENTS))) {
      events.report(Event.Kind.ABUSE, Abuse.LIMIT, flag.caller() + ": " + why.apply(flag), effect);
    }
    if (flags.size() > OWN_EVENTS) {
      String rest = (flags.size() - OWN_EVENTS) + " more at the same moment";
      events.report(Event.Kind.ABUSE, Abuse.LIMIT, rest, effect);
    }
  }
}
