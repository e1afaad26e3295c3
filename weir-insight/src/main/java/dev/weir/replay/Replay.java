package dev.weir.replay;

import dev.weir.breaker.Outcome;
import dev.weir.engine.Engine;
import dev.weir.engine.LimitPlan;
import dev.weir.engine.LimitPlan.Result;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.engine.Ticket;
import dev.weir.log.Detail;
import dev.weir.log.LogEntry;
import dev.weir.log.LogException;
import dev.weir.log.LogField;
import dev.weir.log.LogSource;
import dev.weir.log.Logs;
import dev.weir.log.Recorded;
import dev.weir.log.Skip;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends logged requests through the engine that the gateway uses. A request that is let through is
 * answered at once, with its logged status.
 */
public final class Replay {
  private static final int TOO_MANY_REQUESTS = 429;
  private static final double NANOS_IN_SECOND = 1e9;

  private static final class Tally {
    long allowed;
    long delayed;
    long refused;
    long shadowRefused;
  }

  private final Logs logs;
  private final LogField[] fieldsRead;

  /** What each route needs of a line, and last what finding a route does. */
  private final Detail[][] detailsRead;

  private final boolean readsKeys;
  private final Set<String> seeds = new HashSet<>();
  private final LogTime time = new LogTime();
  private final Plan plan;
  private final Tally[] tallies;
  private final RefusedCallers refusedCallers = new RefusedCallers();
  private final List<String> notes = new ArrayList<>();
  private long unrouted;
  private long firstMillis = -1;
  private long lastMillis;
  private boolean hasFractions;
  private boolean hasNames;

  private Replay(Logs logs, Replayable replayable) {
    this.logs = logs;
    fieldsRead = replayable.fieldsRead().toArray(LogField[]::new);
    notes.addAll(replayable.notes());
    plan = new Engine(time, notes::add).apply(replayable.policy());
    detailsRead =
        Stream.concat(
                plan.routes().stream().map(route -> replayable.detailsRead(route.route())),
                Stream.of(replayable.detailsRead(null)))
            .map(details -> details.toArray(Detail[]::new))
            .toArray(Detail[][]::new);
    readsKeys = Stream.of(detailsRead).flatMap(Stream::of).anyMatch(detail -> !detail.asSent());
    tallies = plan.routes().stream().map(route -> new Tally()).toArray(Tally[]::new);
  }

  /**
   * Replays logs, given in any order.
   *
   * @param host the host of each line that names none
   * @throws LogException if one of them is no log at all
   */
  public static Report run(Policy policy, List<LogSource> sources, @Nullable String host)
      throws LogException {

    Logs logs = new Logs(sources, Replayable.fieldsWanted(policy), host);

    Replay replay = new Replay(logs, new Replayable(policy, Coverage.of(logs)));
    logs.forEach(replay::arrive);
    replay.time.drain();
    return replay.report();
  }

  private void arrive(LogEntry entry) {
    for (LogField field : fieldsRead) {
      if (!entry.has(field)) {
        logs.skipped().add(entry, Skip.NO_FIELD);
        return;
      }
    }
    lastMillis = entry.epochMillis();
    firstMillis = firstMillis < 0 ? lastMillis : firstMillis;
    hasFractions |= lastMillis % 1000 != 0;
    hasNames |= entry.peerName() != null;
    time.advanceTo(lastMillis);
    Call call = new Call(entry);
    RoutePlan route = call.ticket.route();
    for (Detail detail : detailsRead[route == null ? tallies.length : route.index()]) {
      if (!entry.has(detail)) {
        logs.skipped().add(entry, Skip.NO_FIELD);
        return;
      }
    }
    if (readsKeys && seeds.size() < 2) {
      noteSeed(entry.recorded());
    }
    call.run();
  }

  private void noteSeed(@Nullable Recorded recorded) {
    String seed = recorded == null ? "" : recorded.seed();
    if (seed != null) {
      seeds.add(seed);
    }
  }

  /** One request, from its arrival to its verdict. The ticket runs it again after a wait. */
  private final class Call implements Runnable, Consumer<LimitPlan> {
    private final LogEntry entry;
    private final Ticket ticket;
    private boolean held;
    private boolean hasRefuser;

    Call(LogEntry entry) {
      this.entry = entry;
      this.ticket = plan.open(entry, time, this);
    }

    @Override
    public void run() {
      Ticket.Step step = ticket.advance(time.nanos());
      RoutePlan route = ticket.route();
      if (step == Ticket.Step.PENDING) {
        held = true;
      } else if (step == Ticket.Step.REFUSE && ticket.reason() == Ticket.Reason.BAD_TARGET) {
        logs.skipped().add(entry, Skip.BAD_TARGET);
      } else if (route == null) {
        unrouted++;
      } else {
        decided(tallies[route.index()], step == Ticket.Step.FORWARD);
      }
    }

    private void decided(Tally tally, boolean allowed) {
      ticket.forEachRefuser(this);
      if (allowed) {
        // A logged 429 is more likely the old limit's than the upstream's, so only 5xx fails.
        ticket.attemptEnded(
            entry.status() >= 500 ? Outcome.FAILURE : Outcome.SUCCESS, 0, time.nanos());
        tally.allowed++;
        tally.delayed += held ? 1 : 0;
        tally.shadowRefused += hasRefuser ? 1 : 0;
      } else {
        tally.refused++;
      }
      ticket.finish(allowed ? entry.status() : TOO_MANY_REQUESTS, time.nanos());
    }

    @Override
    public void accept(LimitPlan refuser) {
      hasRefuser = true;
      boolean isPeer = ticket.caller().equals(entry.peer());
      refusedCallers.add(refuser, ticket.caller(), isPeer ? entry.peerName() : null);
    }
  }

  private Report report() {
    plan.limits().forEach(this::noteDoubts);
    if (seeds.size() > 1) {
      notes.add(
          "keys are not all hashed under one secret, so a caller counts apart under each; access_log.secret keeps them the same across restarts and nodes");
    }
    if (hasNames) {
      notes.add("some callers are logged by name: each name is one ip, and satisfies no ips");
    }
    if (!refusedCallers.isExact()) {
      notes.add("so many callers were refused that the counts for the most refused are minimums");
    }
    return new Report(
        logs.lines(),
        logs.skipped(),
        unrouted,
        firstMillis < 0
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

  private void noteDoubts(LimitPlan limit) {
    String name = limit.limit().fullName();
    if (limit.limit().surge() != null) {
      notes.add("the surge of limit " + name + " judges the upstream by the logged statuses alone");
    }
    if (limit.overflowed() > 0) {
      notes.add("limit " + name + " met more keys than max_keys, so some shared counters");
    }
    if (!hasFractions && row(limit).refused() > 0 && isFinerThanASecond(limit.limit())) {
      notes.add(
          "limit "
              + name
              + " may refuse less than shown: the log has whole seconds, so each"
              + " second's requests seem to come at once");
    }
  }

  /** Whether it passes more in a second, evenly spread, than it does at one instant. */
  private static boolean isFinerThanASecond(Limit limit) {
    double perNano = (double) limit.rate().count() / limit.rate().period().nanos();
    return limit.rate().burst() + perNano * limit.maxWait().toNanos() + 1
        <= perNano * NANOS_IN_SECOND;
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
