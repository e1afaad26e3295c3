package dev.weir.replay;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.LimitPlan;
import dev.weir.engine.LimitPlan.Result;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.log.LogException;
import dev.weir.log.LogSource;
import dev.weir.log.Logs;
import dev.weir.log.Skip;
import dev.weir.policy.Policy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what a {@link Judge} makes of logs. */
public final class Replay {
  private static final class Tally {
    long allowed;
    long delayed;
    long refused;
    long shadowRefused;
  }

  private final Logs logs;
  private final Judge judge;
  private final Tally[] tallies;
  private final RefusedCallers refusedCallers = new RefusedCallers();
  private long unrouted;
  private long firstMillis = Long.MAX_VALUE;
  private long lastMillis;
  private boolean hasRefuser;

  private Replay(Policy policy, Logs logs) {
    this.logs = logs;
    judge = new Judge(policy, logs, this::count);
    tallies = judge.plan().routes().stream().map(route -> new Tally()).toArray(Tally[]::new);
  }

  /**
   * Replays logs, given in any order.
   *
   * @param host the host of each line that names none
   * @throws LogException if one of them is no log at all
   */
  public static Report run(Policy policy, List<LogSource> sources, @Nullable String host)
      throws LogException {
    return run(policy, new Logs(sources, Judge.fieldsWanted(policy), host));
  }

  /** Reads logs that keep the {@link Judge#fieldsWanted} to their ends. */
  public static Report run(Policy policy, Logs logs) {
    Replay replay = new Replay(policy, logs);
    logs.forEach(replay.judge::arrive);
    replay.judge.drain();
    return replay.report();
  }

  private void count(Judgement judged) {
    if (judged.ruling() == Ruling.INCOMPLETE) {
      logs.skipped().add(judged.entry(), Skip.NO_FIELD);
      return;
    }
    firstMillis = Math.min(firstMillis, judged.entry().epochMillis());
    lastMillis = Math.max(lastMillis, judged.entry().epochMillis());
    if (judged.ruling() == Ruling.BAD_TARGET) {
      logs.skipped().add(judged.entry(), Skip.BAD_TARGET);
    } else if (judged.ruling() == Ruling.UNROUTED) {
      unrouted++;
    } else {
      Tally tally = tallies[requireNonNull(judged.route()).index()];
      hasRefuser = false;
      judged.forEachRefuser(
          limit -> {
            hasRefuser = true;
            refusedCallers.add(limit, judged.caller());
          });
      if (judged.ruling() == Ruling.ALLOWED) {
        tally.allowed++;
        tally.delayed += judged.delayed() ? 1 : 0;
        tally.shadowRefused += hasRefuser ? 1 : 0;
      } else {
        tally.refused++;
      }
    }
  }

  private Report report() {
    Plan plan = judge.plan();
    List<String> notes = new ArrayList<>(judge.notes());
    if (!refusedCallers.isExact()) {
      notes.add("so many callers were refused that the counts for the most refused are minimums");
    }
    return new Report(
        logs.lines(),
        logs.skipped(),
        unrouted,
        firstMillis > lastMillis
            ? null
            : new Report.Span(Instant.ofEpochMilli(firstMillis), Instant.ofEpochMilli(lastMillis)),
        plan.routes().stream().map(this::row).toList(),
        // A log has no Origin header, so it shows no preflights.
        plan.limits().stream()
            .filter(limit -> !limit.limit().equals(plan.policy().preflights()))
            .map(Replay::row)
            .toList(),
        refusedCallers.top(),
        List.copyOf(notes),
        logs.damage());
  }

  private Report.RouteRow row(RoutePlan route) {
    Tally tally = tallies[route.index()];
    return new Report.RouteRow(
        route.route().name(), tally.allowed, tally.delayed, tally.refused, tally.shadowRefused);
  }

  private static Report.LimitRow row(LimitPlan limit) {
    long delayed = limit.decisions(Result.DELAYED);
    return new Report.LimitRow(
        limit.limit().fullName(),
        limit.limit().shadow(),
        limit.decisions(Result.ALLOWED) + delayed,
        delayed,
        limit.decisions(Result.REFUSED) + limit.decisions(Result.SHADOW_REFUSED));
  }
}
