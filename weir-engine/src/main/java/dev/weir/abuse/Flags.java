package dev.weir.abuse;

import dev.weir.event.Event;
import dev.weir.event.Events;
import dev.weir.policy.Abuse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The flags that stand on this node, which outlive any one policy. Thread-safe, and {@link #of}
 * takes no lock. Callers that change together make one event, so a botnet does not flood the log.
 */
public final class Flags {
  /** The most that may stand at once. Past it, nobody new is flagged. */
  public static final int MAX_STANDING = 100_000;

  private static final int CALLERS_IN_EVENT = 5;

  private final Events events;
  private final Map<Caller, Flag> table = new ConcurrentHashMap<>();
  private volatile @Nullable Abuse rule;
  private Set<Caller> spared = Set.of();
  private volatile long raised;
  private volatile long turnedAway;

  public Flags(Events events) {
    this.events = events;
  }

  /** Takes on a policy's setting, or its lack, and drops the flags that it would not raise. */
  public synchronized void obey(@Nullable Abuse rule) {
    this.rule = rule;
    drop(
        flag -> rule == null || rule.exempts(flag.caller().client(), flag.caller().address()),
        "the policy changed",
        "lifted");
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

  /** Flags each of these that is not flagged, spared or exempt, and returns the new flags. */
  public synchronized List<Flag> raise(Collection<Caller> callers, String reason, long now) {
    Abuse current = rule;
    if (current == null) {
      return List.of();
    }
    List<Flag> fresh = new ArrayList<>();
    long unflagged = 0;
    for (Caller caller : callers) {
      if (of(caller, now) != null
          || spared.contains(caller)
          || current.exempts(caller.client(), caller.address())) {
        continue;
      }
      if (table.size() < MAX_STANDING) {
        Flag flag = new Flag(caller, reason, now, now + current.lasts().toNanos());
        table.put(caller, flag);
        fresh.add(flag);
      } else {
        unflagged++;
      }
    }
    count(fresh.size(), unflagged);
    report(fresh, reason, "flagged");
    return fresh;
  }

  /** Frees the flags that have run out. They stopped applying on time, with or without this. */
  public synchronized void sweep(long now) {
    drop(flag -> !flag.standsAt(now), "the caller kept within the abuse limit", "expired");
  }

  /** In no order. */
  public List<Flag> standing(long now) {
    return table.values().stream().filter(flag -> flag.standsAt(now)).toList();
  }

  /** How many have ever been raised. */
  public long raised() {
    return raised;
  }

  /** How often a caller went unflagged because the table was full. */
  public long turnedAway() {
    return turnedAway;
  }

  private synchronized void count(long flagged, long unflagged) {
    raised += flagged;
    turnedAway += unflagged;
  }

  private void drop(Predicate<Flag> ended, String why, String effect) {
    List<Flag> dropped =
        table.values().stream().filter(ended).sorted(Comparator.comparing(Flag::caller)).toList();
    dropped.forEach(flag -> table.remove(flag.caller()));
    report(dropped, why, effect);
  }

  private void report(List<Flag> flags, String why, String effect) {
    if (!flags.isEmpty()) {
      String first =
          flags.stream()
              .limit(CALLERS_IN_EVENT)
              .map(flag -> flag.caller().toString())
              .collect(Collectors.joining(", "));
      int more = flags.size() - CALLERS_IN_EVENT;
      String who = first + (more > 0 ? " and " + more + " more" : "");
      events.report(Event.Kind.ABUSE, Abuse.LIMIT, who + ": " + why, effect);
    }
  }
}
