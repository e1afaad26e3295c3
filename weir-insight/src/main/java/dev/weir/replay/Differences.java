package dev.weir.replay;

import dev.weir.engine.RoutePlan;
import dev.weir.log.LogEntry;
import dev.weir.rank.HeavyHitters;
import dev.weir.replay.Comparison.CallerChange;
import dev.weir.replay.Comparison.RouteChange;
import dev.weir.replay.History.Kind;
import dev.weir.report.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pairs two policies' rulings on each request, and counts where they differ. */
final class Differences {
  private static final int MOST_CALLERS = 100_000;
  private static final int CALLERS_SHOWN = 10;

  private record Said(Ruling ruling, @Nullable RoutePlan route, Sender caller) {
    Said(Judgement judged) {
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
  private final HeavyHitters<Sender> gains = new HeavyHitters<>(MOST_CALLERS);
  private final HeavyHitters<Sender> losses = new HeavyHitters<>(MOST_CALLERS);
  private final @Nullable History history;
  private long uncompared;

  Differences(@Nullable History history) {
    this.history = history;
  }

  void underSubject(Judgement judged) {
    Said after = new Said(judged);
    Said before = pair(judged.entry(), after);
    if (before != null) {
      compare(judged.entry(), before, after);
    }
  }

  void underOther(Judgement judged) {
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
    RoutePlan route = after.route != null ? after.route : before.route;
    if (route == null) {
      return;
    }
    Tally tally = routes.computeIfAbsent(route.route().name(), name -> new Tally());
    boolean was = before.ruling == Ruling.ALLOWED;
    boolean is = after.ruling == Ruling.ALLOWED;
    tally.allowedBefore += was ? 1 : 0;
    if (was != is) {
      tally.gained += is ? 1 : 0;
      tally.lost += was ? 1 : 0;
      (is ? gains : losses).add(after.caller, 1);
      if (history != null) {
        history.add(is ? Kind.GAINED : Kind.LOST, History.ALL, entry.epochMillis());
      }
    }
  }

  Comparison comparison(Report other) {
    Map<Sender, CallerChange> callers = new HashMap<>();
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
              .formatted(Words.count(uncompared, "request")));
    }
    if (!gains.isExact() || !losses.isExact()) {
      notes.add("so many callers gain or lose that the figures by caller are minimums");
    }
    return new Comparison(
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

  private static Comparison.Callers side(Collection<CallerChange> all, int sign) {
    List<CallerChange> side =
        all.stream()
            .filter(change -> Long.signum(change.net()) == sign)
            .sorted(
                Comparator.comparingLong((CallerChange change) -> -Math.abs(change.net()))
                    .thenComparing(CallerChange::caller))
            .toList();
    return new Comparison.Callers(side.size(), side.stream().limit(CALLERS_SHOWN).toList());
  }
}
