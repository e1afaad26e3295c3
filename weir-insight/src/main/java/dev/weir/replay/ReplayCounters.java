package dev.weir.replay;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.CompiledLimit.Result;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.log.LogEntry;
import dev.weir.log.MergedLogs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts what one policy's {@link RequestReplayer} decides. */
final class ReplayCounters {
  private static final int FALLBACK_EXAMPLES = 3;

  private static final class Tally {
    long allowed;
    long delayed;
    long refused;
    long shadowRefused;
    long turnedAway;
    long fallbacksWhileOpen;
    long fallbacksAfterFailure;
    final List<String> fallbackLines = new ArrayList<>(0);
  }

  final RequestReplayer judge;
  private final String name;
  private final MergedLogs logs;
  private final Tally[] tallies;
  private final RefusedClients refusedCallers = new RefusedClients();
  private final BreakerOpenings openings = new BreakerOpenings();
  private final List<CompiledLimit> refusers = new ArrayList<>();
  private final Consumer<CompiledLimit> addRefuser = refusers::add;
  private long unrouted;
  private long firstMillis = Long.MAX_VALUE;
  private long lastMillis = Long.MIN_VALUE;

  /** It passes each judgement on to {@code next}. */
  ReplayCounters(Replay.Named policy, MergedLogs logs, Consumer<ReplayedRequest> next) {
    this.name = policy.name();
    this.logs = logs;
    judge =
        new RequestReplayer(
            policy.policy(),
            logs,
            judged -> {
              count(judged);
              next.accept(judged);
            });
    judge.listen(openings::add);
    tallies = judge.plan().routes().stream().map(route -> new Tally()).toArray(Tally[]::new);
  }

  private void count(ReplayedRequest judged) {
    ReplayDecision ruling = judged.ruling();
    if (!ruling.isJudged()) {
      return;
    }
    firstMillis = Math.min(firstMillis, judged.entry().epochMillis());
    lastMillis = Math.max(lastMillis, judged.entry().epochMillis());
    judged.forEachRefuser(addRefuser);
    if (ruling == ReplayDecision.UNROUTED) {
      unrouted++;
    } else {
      count(judged, ruling, tallies[requireNonNull(judged.route()).index()]);
    }
    while (!refusers.isEmpty()) {
      refusedCallers.add(refusers.remove(refusers.size() - 1), judged.caller());
    }
  }

  private void count(ReplayedRequest judged, ReplayDecision ruling, Tally tally) {
    if (ruling == ReplayDecision.ALLOWED) {
      tally.allowed++;
      tally.delayed += judged.delayed() ? 1 : 0;
      tally.shadowRefused += refusers.isEmpty() ? 0 : 1;
    } else {
      tally.refused++;
      tally.turnedAway += ruling == ReplayDecision.BREAKER_OPEN ? 1 : 0;
    }
    if (judged.metFallback()) {
      countFallback(tally, judged.entry(), ruling);
    }
  }

  private static void countFallback(Tally tally, LogEntry entry, ReplayDecision ruling) {
    tally.fallbacksAfterFailure += ruling == ReplayDecision.ALLOWED ? 1 : 0;
    tally.fallbacksWhileOpen += ruling == ReplayDecision.ALLOWED ? 0 : 1;
    if (tally.fallbackLines.size() < FALLBACK_EXAMPLES) {
      tally.fallbackLines.add(entry.file().name() + ":" + entry.line());
    }
  }

  ReplayReport report(@Nullable PolicyComparison comparison, @Nullable ReplayTimeline history) {
    CompiledPolicy plan = judge.plan();
    List<String> notes = new ArrayList<>(judge.notes());
    if (!refusedCallers.isExact()) {
      notes.add("so many callers were refused that the counts for the most refused are minimums");
    }
    if (!judge.flagged().isWhole()) {
      notes.add("so many callers were flagged that the later ones are not counted");
    }
    return new ReplayReport(
        name,
        logs.lines(),
        logs.skipped(),
        unrouted,
        firstMillis > lastMillis
            ? null
            : new ReplayReport.Span(
                Instant.ofEpochMilli(firstMillis), Instant.ofEpochMilli(lastMillis)),
        plan.routes().stream().map(this::row).toList(),
        // A log has no Origin header, so it shows no preflights.
        plan.limits().stream()
            .filter(limit -> !limit.limit().equals(plan.policy().preflights()))
            .map(ReplayCounters::row)
            .toList(),
        plan.routes().stream()
            .filter(route -> route.breaker() != null)
            .map(route -> openings.row(route.route().name(), tallies[route.index()].turnedAway))
            .toList(),
        plan.routes().stream()
            .filter(route -> !route.route().fallbacks().isEmpty())
            .map(this::fallbacks)
            .toList(),
        refusedCallers.top(),
        judge.flagged().rows(),
        List.copyOf(notes),
        logs.damage(),
        comparison,
        history);
  }

  private ReplayReport.RouteRow row(CompiledRoute route) {
    Tally tally = tallies[route.index()];
    return new ReplayReport.RouteRow(
        route.route().name(), tally.allowed, tally.delayed, tally.refused, tally.shadowRefused);
  }

  private static ReplayReport.LimitRow row(CompiledLimit limit) {
    long delayed = limit.decisions(Result.DELAYED);
    return new ReplayReport.LimitRow(
        limit.limit().fullName(),
        limit.limit().shadow(),
        limit.decisions(Result.ALLOWED) + delayed,
        delayed,
        limit.decisions(Result.REFUSED) + limit.decisions(Result.SHADOW_REFUSED));
  }

  private ReplayReport.FallbackRow fallbacks(CompiledRoute route) {
    Tally tally = tallies[route.index()];
    return new ReplayReport.FallbackRow(
        route.route().name(),
        tally.fallbacksWhileOpen,
        tally.fallbacksAfterFailure,
        List.copyOf(tally.fallbackLines));
  }
}
