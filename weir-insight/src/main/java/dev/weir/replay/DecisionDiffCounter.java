package dev.weir.replay;

import dev.weir.engine.route.CompiledRoute;
import dev.weir.log.LogEntry;
import dev.weir.rank.HeavyHitters;
import dev.weir.replay.PolicyComparison.CallerChange;
import dev.weir.replay.PolicyComparison.RouteChange;
import dev.weir.replay.ReplayTimeline.Kind;
import dev.weir.report.ReportFormat;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pairs two policies' rulings on each request, and counts where they differ. */
final class DecisionDiffCounter {
  private static final int MOST_CALLERS = 100_000;
  private static final int CALLERS_SHOWN = 10;

  private record Said(ReplayDecision ruling, @Nullable CompiledRoute route, LoggedClient caller) {
    Said(ReplayedRequest judged) {
      this(judged.ruling(), judged.route(), judged.caller());
    }
  }

  private static final class Tally {
    long allowedBefore;
    long gained;
    long lost;
  }

  /** Requests that one policy has judged, and the other holds or has yet to see. */
  private final IdentityHashMap<LogEntry, Said> halves = new IdentityHashMap<>();

  private final Map<String, Tally> routes = new HashMap<>();
  private final HeavyHitters<LoggedClient> gains = new HeavyHitters<>(MOST_CALLERS);
  private final HeavyHitters<LoggedClient> losses = new HeavyHitters<>(MOST_CALLERS);
  private final @Nullable ReplayTimeline history;
  private long uncompared;

  DecisionDiffCounter(@Nullable ReplayTimeline history) {
    this.history = history;
  }

  void underSubject(ReplayedRequest judged) {
    Said after = new Said(judged);
    Said before = pair(judged.entry(), after);
    if (before != null) {
      compare(judged.entry(), before, after);
    }
  }

  void underOther(ReplayedRequest judged) {
    Said before = new Said(judged);
    Said after = pair(judged.entry(), before);
    if (after != null) {
      compare(judged.entry(), before, after);
    }
  }

  private @Nullable Said pair(LogEntry entry, Said half) {
    Said first = halves.remove(entry);
    if (first == null) {
      halves.put(entry, half);
    }
    return first;
  }

  private void compare(LogEntry entry, Said before, Said after) {
    if (!before.ruling.isJudged() || !after.ruling.isJudged()) {
      uncompared += before.ruling.isJudged() || after.ruling.isJudged() ? 1 : 0;
      return;
    }
    CompiledRoute route = after.route != null ? after.route : before.route;
    if (route == null) {
      return;
    }
    Tally tally = routes.computeIfAbsent(route.route().name(), name -> new Tally());
    boolean was = before.ruling == ReplayDecision.ALLOWED;
    boolean is = after.ruling == ReplayDecision.ALLOWED;
    tally.allowedBefore += was ? 1 : 0;
    if (was != is) {
      tally.gained += is ? 1 : 0;
      tally.lost += was ? 1 : 0;
      (is ? gains : losses).add(after.caller, 1);
      if (history != null) {
        history.add(is ? Kind.GAINED : Kind.LOST, ReplayTimeline.ALL, entry.epochMillis());
      }
    }
  }

  PolicyComparison comparison(ReplayReport other) {
    Map<LoggedClient, CallerChange> callers = new HashMap<>();
    gains.forEach((caller, n) -> callers.put(caller, new CallerChange(caller.toString(), n, 0)));
    losses.forEach(
        (caller, n) ->
            callers.merge(
                caller,
                new CallerChange(caller.toString(), 0, n),
                (gain, loss) -> new CallerChange(gain.caller(), gain.gained(), n)));
    List<String> notes = new ArrayList<>();
    if (uncompared > 0) {
      notes.add(
          "%s that only one of the policies could judge count as neither gained nor lost"
              .formatted(ReportFormat.count(uncompared, "request")));
    }
    if (!gains.isExact() || !losses.isExact()) {
      notes.add("so many callers gain or lose that the figures by caller are minimums");
    }
    return new PolicyComparison(
        other, uncompared, routes(), side(callers.values(), 1), side(callers.values(), -1), notes);
  }

  private List<RouteChange> routes() {
    List<RouteChange> rows = new ArrayList<>();
    routes.forEach((name, t) -> rows.add(new RouteChange(name, t.allowedBefore, t.gained, t.lost)));
    rows.sort(
        Comparator.comparingLong((RouteChange row) -> -row.gained() - row.lost())
            .thenComparing(RouteChange::route));
    return rows;
  }

  private static PolicyComparison.Callers side(Collection<CallerChange> all, int sign) {
    List<CallerChange> side =
        all.stream()
            .filter(change -> Long.signum(change.net()) == sign)
            .sorted(
                Comparator.comparingLong((CallerChange change) -> -Math.abs(change.net()))
                    .thenComparing(CallerChange::caller))
            .toList();
    return new PolicyComparison.Callers(side.size(), side.stream().limit(CALLERS_SHOWN).toList());
  }
}
