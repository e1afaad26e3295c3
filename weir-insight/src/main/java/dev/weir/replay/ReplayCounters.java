package dev.weir.replay;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.CompiledLimit.LimitOutcome;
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

  private static final class OutcomeCounts {
    long allowed;
    long delayed;
    long refused;
    long shadowRefused;
    long unavailable;
    long fallbacksWhileOpen;
    long fallbacksAfterFailure;
    final List<String> fallbackLines = new ArrayList<>(0);
  }

  final RequestReplayer evaluate;
  private final String name;
  private final MergedLogs logs;
  private final OutcomeCounts[] tallies;
  private final RefusedClients refusedClients = new RefusedClients();
  private final BreakerOpenings openings = new BreakerOpenings();
  private final List<CompiledLimit> refusers = new ArrayList<>();
  private final Consumer<CompiledLimit> addRefuser = refusers::add;
  private long unrouted;
  private long firstMillis = Long.MAX_VALUE;
  private long lastMillis = Long.MIN_VALUE;

  /** It passes each judgement on to {@code next}. */
  ReplayCounters(Replay.NamedPolicy policy, MergedLogs logs, Consumer<ReplayedRequest> next) {
    this.name = policy.name();
    this.logs = logs;
    evaluate =
        new RequestReplayer(
            policy.policy(),
            logs,
            evaluated -> {
              count(evaluated);
              next.accept(evaluated);
            });
    evaluate.listen(openings::add);
    tallies =
        evaluate.compiled().routes().stream()
            .map(route -> new OutcomeCounts())
            .toArray(OutcomeCounts[]::new);
  }

  private void count(ReplayedRequest evaluated) {
    ReplayDecision decision = evaluated.decision();
    if (!decision.isDecided()) {
      return;
    }
    firstMillis = Math.min(firstMillis, evaluated.entry().epochMillis());
    lastMillis = Math.max(lastMillis, evaluated.entry().epochMillis());
    evaluated.forEachRefuser(addRefuser);
    if (decision == ReplayDecision.UNROUTED) {
      unrouted++;
    } else {
      count(evaluated, decision, tallies[requireNonNull(evaluated.route()).index()]);
    }
    while (!refusers.isEmpty()) {
      refusedClients.add(refusers.remove(refusers.size() - 1), evaluated.client());
    }
  }

  private void count(ReplayedRequest evaluated, ReplayDecision decision, OutcomeCounts tally) {
    if (decision == ReplayDecision.ALLOWED) {
      tally.allowed++;
      tally.delayed += evaluated.delayed() ? 1 : 0;
      tally.shadowRefused += refusers.isEmpty() ? 0 : 1;
    } else {
      tally.refused++;
      tally.unavailable += decision == ReplayDecision.BREAKER_OPEN ? 1 : 0;
    }
    if (evaluated.metFallback()) {
      countFallback(tally, evaluated.entry(), decision);
    }
  }

  private static void countFallback(OutcomeCounts tally, LogEntry entry, ReplayDecision decision) {
    tally.fallbacksAfterFailure += decision == ReplayDecision.ALLOWED ? 1 : 0;
    tally.fallbacksWhileOpen += decision == ReplayDecision.ALLOWED ? 0 : 1;
    if (tally.fallbackLines.size() < FALLBACK_EXAMPLES) {
      tally.fallbackLines.add(entry.file().name() + ":" + entry.line());
    }
  }

  ReplayReport report(@Nullable PolicyComparison comparison, @Nullable ReplayTimeline history) {
    CompiledPolicy compiled = evaluate.compiled();
    List<String> notes = new ArrayList<>(evaluate.notes());
    if (!refusedClients.isExact()) {
      notes.add("so many clients were refused that the counts for the most refused are minimums");
    }
    if (!evaluate.flagged().isWhole()) {
      notes.add("so many clients were flagged that the later ones are not counted");
    }
    return new ReplayReport(
        name,
        logs.lines(),
        logs.skipped(),
        unrouted,
        firstMillis > lastMillis
            ? null
            : new ReplayReport.LogTimeRange(
                Instant.ofEpochMilli(firstMillis), Instant.ofEpochMilli(lastMillis)),
        compiled.routes().stream().map(this::row).toList(),
        // A log has no Origin header, so it shows no preflights.
        compiled.limits().stream()
            .filter(limit -> !limit.limit().equals(compiled.policy().preflights()))
            .map(ReplayCounters::row)
            .toList(),
        compiled.routes().stream()
            .filter(route -> route.breaker() != null)
            .map(route -> openings.row(route.route().name(), tallies[route.index()].unavailable))
            .toList(),
        compiled.routes().stream()
            .filter(route -> !route.route().fallbacks().isEmpty())
            .map(this::fallbacks)
            .toList(),
        refusedClients.top(),
        evaluate.flagged().rows(),
        List.copyOf(notes),
        logs.damage(),
        comparison,
        history);
  }

  private ReplayReport.RouteRow row(CompiledRoute route) {
    OutcomeCounts tally = tallies[route.index()];
    return new ReplayReport.RouteRow(
        route.route().name(), tally.allowed, tally.delayed, tally.refused, tally.shadowRefused);
  }

  private static ReplayReport.LimitRow row(CompiledLimit limit) {
    long delayed = limit.decisions(LimitOutcome.DELAYED);
    return new ReplayReport.LimitRow(
        limit.limit().fullName(),
        limit.limit().shadow(),
        limit.decisions(LimitOutcome.ALLOWED) + delayed,
        delayed,
        limit.decisions(LimitOutcome.REFUSED) + limit.decisions(LimitOutcome.SHADOW_REFUSED));
  }

  private ReplayReport.FallbackRow fallbacks(CompiledRoute route) {
    OutcomeCounts tally = tallies[route.index()];
    return new ReplayReport.FallbackRow(
        route.route().name(),
        tally.fallbacksWhileOpen,
        tally.fallbacksAfterFailure,
        List.copyOf(tally.fallbackLines));
  }
}
