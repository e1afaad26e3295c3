package dev.weir.suggest;

import static dev.weir.report.ReportValueFormatter.count;

import dev.weir.suggest.ClientPeakRates.ScopePeaks;
import dev.weir.suggest.PeakRateHistogram.OrdinaryPeaks;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets each limit well above the busiest ordinary client. A limit that would add little to a wider
 * one is left out, since each is one more thing to read and one more way to refuse a customer.
 */
final class SuggestedLimitChooser {
  private static final int LEAST_CLIENTS = 20;

  /** Among fewer clients, the busiest says less about the next one to come. */
  private static final int MANY_CLIENTS = 100;

  /** An hourly limit must allow no more than this many minutes at the other's full rate. */
  private static final int MINUTES_IN_HOURLY = 20;

  private static final int[] ROUND = {10, 15, 20, 30, 40, 50, 60, 80};

  record ChosenLimit(
      SuggestedLimitScope scope,
      SuggestedPeriod period,
      long count,
      OrdinaryPeaks ordinary,
      ScopePeaks tally) {
    String name() {
      return scope.limitName + (period == SuggestedPeriod.HOUR ? "-hourly" : "");
    }

    String rate() {
      return count + "/" + period.unit;
    }
  }

  /** The limits of the site or of a route, and what to say of those that it lacks. */
  record ChosenLimits(List<ChosenLimit> limits, List<String> notes) {}

  private final ClientPeakRates habits;
  private final long logSeconds;
  private final ChosenLimits site = new ChosenLimits(new ArrayList<>(), new ArrayList<>());

  SuggestedLimitChooser(ClientPeakRates habits, long logSeconds) {
    this.habits = habits;
    this.logSeconds = logSeconds;
    if (logSeconds < SuggestedPeriod.MINUTE.leastLogSeconds) {
      site.notes.add(
          "No limits: the log covers %s, and a limit needs %d minutes as evidence."
              .formatted(count(logSeconds, "second"), SuggestedPeriod.MINUTE.leastLogSeconds / 60));
      return;
    }
    ChosenLimit minute = fit(habits.site(), SuggestedLimitScope.ALL, SuggestedPeriod.MINUTE);
    if (minute == null) {
      site.notes.add(
          "No limits: "
              + tooFew(habits.site(), SuggestedLimitScope.ALL)
              + " If these are proxies, log X-Forwarded-For too.");
      return;
    }
    site.limits.add(minute);
    ChosenLimit hour = fit(habits.site(), SuggestedLimitScope.ALL, SuggestedPeriod.HOUR);
    if (hour != null && hour.count <= MINUTES_IN_HOURLY * minute.count) {
      site.limits.add(hour);
    }
  }

  ChosenLimits site() {
    return site;
  }

  ChosenLimits route(int route, SuggestedRouteChooser.RouteKind kind) {
    ChosenLimits level = new ChosenLimits(new ArrayList<>(), new ArrayList<>());
    if (site.limits.isEmpty() || kind == SuggestedRouteChooser.RouteKind.STATIC) {
      return level;
    }
    ScopePeaks all = habits.of(route, SuggestedLimitScope.ALL);
    ScopePeaks writes = habits.of(route, SuggestedLimitScope.WRITES);
    boolean isForWrites = writes.requests >= 0.9 * all.requests;
    if (!isForWrites) {
      add(all, SuggestedLimitScope.ALL, level);
    }
    boolean limitsFailures =
        kind == SuggestedRouteChooser.RouteKind.LOGIN
            && addFailures(habits.of(route, SuggestedLimitScope.FAILURES), writes, level);
    if (!limitsFailures) {
      add(writes, SuggestedLimitScope.WRITES, level);
    }
    if (level.limits.isEmpty() && all.requests > 0) {
      SuggestedLimitScope scope =
          isForWrites ? SuggestedLimitScope.WRITES : SuggestedLimitScope.ALL;
      ScopePeaks tally = habits.of(route, scope);
      level.notes.add(
          0,
          fit(tally, scope, SuggestedPeriod.MINUTE) == null
              ? "No limit of its own: " + tooFew(tally, scope)
              : "No limit of its own: it would be little tighter than the top level's.");
    }
    return level;
  }

  /** Says whether there was the evidence for it. */
  private boolean addFailures(ScopePeaks failures, ScopePeaks writes, ChosenLimits level) {
    if (failures.requests == 0) {
      level.notes.add(
          "It looks like a login, but the log shows no 401 or 403 here, so charge_on could not tell a failure from a success.");
      return false;
    }
    // An attempt is charged until it succeeds, so there must be room for those still open.
    int open = ordinary(writes, SuggestedLimitScope.WRITES, SuggestedPeriod.MINUTE).busiest();
    List<ChosenLimit> limits =
        Stream.of(SuggestedPeriod.values())
            .flatMap(
                period ->
                    Stream.ofNullable(fit(failures, SuggestedLimitScope.FAILURES, period, open)))
            .toList();
    if (limits.isEmpty()) {
      level.notes.add("It looks like a login: consider a limit with charge_on: [401, 403].");
    }
    level.limits.addAll(limits);
    return !limits.isEmpty();
  }

  private void add(ScopePeaks tally, SuggestedLimitScope scope, ChosenLimits level) {
    ChosenLimit minute = fit(tally, scope, SuggestedPeriod.MINUTE);
    if (minute != null && 2 * minute.count <= tightest(level, SuggestedPeriod.MINUTE)) {
      level.limits.add(minute);
    }
    ChosenLimit hour = fit(tally, scope, SuggestedPeriod.HOUR);
    if (hour != null
        && 2 * hour.count <= tightest(level, SuggestedPeriod.HOUR)
        && hour.count <= MINUTES_IN_HOURLY * tightest(level, SuggestedPeriod.MINUTE)
        && tally.peaks(SuggestedPeriod.HOUR).highest() > hour.count) {
      level.limits.add(hour);
    }
  }

  /**
   * Scopes are added from the widest down, so every limit so far counts the next one's requests.
   */
  private long tightest(ChosenLimits level, SuggestedPeriod period) {
    return Stream.of(site, level)
        .flatMap(wider -> wider.limits.stream())
        .filter(limit -> limit.period == period)
        .mapToLong(ChosenLimit::count)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private @Nullable ChosenLimit fit(
      ScopePeaks tally, SuggestedLimitScope scope, SuggestedPeriod period) {
    return fit(tally, scope, period, 0);
  }

  /** Null with too little evidence. */
  private @Nullable ChosenLimit fit(
      ScopePeaks tally, SuggestedLimitScope scope, SuggestedPeriod period, int leastSpare) {
    OrdinaryPeaks ordinary = ordinary(tally, scope, period);
    if (ordinary.clients() < LEAST_CLIENTS || logSeconds < period.leastLogSeconds) {
      return null;
    }
    long headroom = ordinary.clients() < MANY_CLIENTS ? 3 : 2;
    long wanted = Math.max(headroom * ordinary.busiest(), ordinary.busiest() + leastSpare);
    int least = scope.least(period);
    return new ChosenLimit(
        scope, period, wanted <= least ? least : roundUp(wanted), ordinary, tally);
  }

  private static OrdinaryPeaks ordinary(
      ScopePeaks tally, SuggestedLimitScope scope, SuggestedPeriod period) {
    return tally.peaks(period).ordinary(scope.least(SuggestedPeriod.MINUTE) / 2);
  }

  private static String tooFew(ScopePeaks tally, SuggestedLimitScope scope) {
    return "%s, and a limit needs %d as evidence."
        .formatted(
            count(ordinary(tally, scope, SuggestedPeriod.MINUTE).clients(), "ordinary client"),
            LEAST_CLIENTS);
  }

  private static long roundUp(long count) {
    for (long scale = 1; ; scale *= 10) {
      for (int round : ROUND) {
        if (round * scale >= count) {
          return round * scale;
        }
      }
    }
  }
}
