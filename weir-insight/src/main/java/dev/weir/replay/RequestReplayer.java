package dev.weir.replay;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.CallOutcome;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.event.StateChangeEvent;
import dev.weir.limit.KeyHashSeed;
import dev.weir.live.LearningLoop;
import dev.weir.log.LogEntry;
import dev.weir.log.LogField;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends logged requests through the engine that the gateway uses, on the log's clock. A request
 * that is let through holds its permits for its logged duration, and then ends with its logged
 * status. The same policy and entries always give the same judgements. One thread.
 */
public final class RequestReplayer {
  private static final KeyHashSeed SEED = new KeyHashSeed(0x5765697220726570L, 0x6c61792073656564L);
  private static final int NOT_FOUND = 404;
  private static final int TOO_MANY_REQUESTS = 429;
  private static final int UNAVAILABLE = 503;

  /** About 30,000 requests of the usual size. */
  private static final long MOST_OPEN_BYTES = 32L << 20;

  private static final long OPEN_REQUEST_BYTES = 700;

  private final Consumer<ReplayedRequest> listener;
  private final LogClock time = new LogClock();
  private final ReplayCaveats doubts;
  private final Engine engine;
  private final CompiledPolicy compiled;
  private final RouteLogRequirements needs;
  private final LearningLoop live;
  private final FlaggedClients flagged;
  private long openBytes;

  /**
   * A judge of the part of a policy that these logs can honour. It neither reads nor changes them.
   *
   * @param listener hears of each entry once: on its arrival or, if it is held, when that ends
   */
  public RequestReplayer(Policy policy, MergedLogs logs, Consumer<ReplayedRequest> listener) {
    this.listener = listener;
    AvailableLogFields logged = AvailableLogFields.of(logs);
    ReplayablePolicy replayable = new ReplayablePolicy(policy, logged);
    doubts = new ReplayCaveats(replayable, logged.durations());
    engine = new Engine(time, doubts::engineSaid, SEED);
    compiled = engine.apply(replayable.policy());
    live = new LearningLoop(engine);
    flagged = new FlaggedClients(engine);
    needs = new RouteLogRequirements(compiled, replayable, logged.durations());
  }

  /** The headers that logs must keep for this policy. */
  public static Set<LogField> fieldsWanted(Policy policy) {
    return ReplayablePolicy.fieldsWanted(policy);
  }

  /** Takes the next entry, which is no earlier than the one before. */
  public void arrive(LogEntry entry) {
    time.advanceTo(entry.epochMillis());
    live.tick(time.nanos());
    RequestInFlight call = new RequestInFlight(entry);
    if (needs.areMetBy(entry, call.route())) {
      doubts.arrived(entry);
      flagged.arrived(entry);
      call.run();
    } else {
      call.rule(ReplayDecision.INCOMPLETE);
    }
  }

  /** Ends the log: lets time run on until every request has been judged and has ended. */
  public void drain() {
    time.drain();
    for (CompiledRoute route : compiled.routes()) {
      if (route.breaker() != null) {
        // A breaker has no timers, and tells of a change only when it is asked.
        route.breaker().state(time.nanos());
      }
    }
  }

  /** The routes and limits that are judged, with their counts so far. */
  public CompiledPolicy compiled() {
    return compiled;
  }

  /** Whom {@code abuse} has flagged so far. */
  public FlaggedClients flagged() {
    return flagged;
  }

  /** What the judgements so far leave out or may get wrong. */
  public List<String> notes() {
    return doubts.notes(compiled);
  }

  /** Tells of each change of state, with its time in milliseconds since the epoch. */
  void listen(ObjLongConsumer<StateChangeEvent> changes) {
    engine.events().listen(event -> changes.accept(event, time.epochMillisAt(event.atNanos())));
  }

  /** One request, from its arrival to its end. The ticket runs it again after a wait. */
  private final class RequestInFlight implements Runnable, ReplayedRequest {
    private final LogEntry entry;
    private final Ticket ticket;
    private ReplayDecision decision = ReplayDecision.INCOMPLETE;
    private boolean delayed;
    private boolean failed;
    private boolean metFallback;

    RequestInFlight(LogEntry entry) {
      this.entry = entry;
      this.ticket = compiled.admission().open(entry, time, this);
    }

    @Override
    public void run() {
      Ticket.NextAction step = ticket.advance(time.nanos());
      if (route() == null
          && step != Ticket.NextAction.PENDING
          && ticket.context().keyInputs() != null) {
        // It has met the top level's limits, and keeps its charge if they passed it.
        rule(ReplayDecision.UNROUTED);
        ticket.finish(NOT_FOUND, time.nanos());
        return;
      }
      switch (step) {
        case PENDING -> delayed = true;
        case FORWARD -> forward(requireNonNull(route()));
        case FALL_BACK -> fallBack(requireNonNull(route()));
        case REFUSE -> refuse();
      }
    }

    private void refuse() {
      rule(
          switch (ticket.decision().reason()) {
            case FORBIDDEN -> ReplayDecision.DENIED;
            case BAD_TARGET -> ReplayDecision.BAD_TARGET;
            case BREAKER_OPEN -> ReplayDecision.BREAKER_OPEN;
            default -> ReplayDecision.OVER_LIMIT;
          });
      ticket.finish(
          decision == ReplayDecision.OVER_LIMIT ? TOO_MANY_REQUESTS : UNAVAILABLE, time.nanos());
    }

    private void fallBack(CompiledRoute route) {
      var fallback = LoggedResponses.firstFallback(route.route(), entry.method(), false);
      metFallback = fallback != null;
      if (fallback == null) {
        ticket.noFallbackResponded(time.nanos());
        refuse();
        return;
      }
      doubts.fellBack(route, fallback);
      rule(ReplayDecision.BREAKER_OPEN);
      ticket.finish(LoggedResponses.statusOf(fallback), time.nanos());
    }

    private void forward(CompiledRoute route) {
      long nanos =
          needs.isTimed(route) && LoggedResponses.isUpstreams(entry)
              ? LoggedResponses.durationNanos(entry)
              : 0;
      AttemptResult result = LoggedResponses.result(entry, route.route(), nanos);
      failed =
          entry.status() != LogEntry.NO_RESPONSE && ticket.outcomeOf(result) == CallOutcome.FAILURE;
      metFallback =
          failed
              && entry.status() != TOO_MANY_REQUESTS
              && LoggedResponses.firstFallback(route.route(), entry.method(), true) != null;
      rule(ReplayDecision.ALLOWED);
      if (!needs.endMatters(route)) {
        end(result);
      } else if (LoggedResponses.isUpstreams(entry)) {
        hold(result);
      } else {
        doubts.withoutResponse++;
        end(result);
      }
    }

    private void hold(AttemptResult result) {
      long nanos = result.latencyNanos();
      long bytes = OPEN_REQUEST_BYTES + entry.bytes();
      if (nanos == 0 || openBytes + bytes > MOST_OPEN_BYTES) {
        doubts.endedEarly += nanos == 0 ? 0 : 1;
        end(result);
        return;
      }
      openBytes += bytes;
      Runnable ending =
          () -> {
            openBytes -= bytes;
            end(result);
          };
      time.schedule(ending, time.nanos() + nanos);
    }

    private void end(AttemptResult result) {
      ticket.attemptEnded(result, time.nanos());
      ticket.finish(entry.status(), time.nanos());
    }

    void rule(ReplayDecision decided) {
      decision = decided;
      listener.accept(this);
    }

    @Override
    public LogEntry entry() {
      return entry;
    }

    @Override
    public LoggedClient client() {
      boolean isPeer = ticket.context().address().equals(entry.peer());
      return new LoggedClient(ticket.context().address(), isPeer ? entry.peerName() : null);
    }

    @Override
    public @Nullable CompiledRoute route() {
      return ticket.route();
    }

    @Override
    public ReplayDecision decision() {
      return decision;
    }

    @Override
    public long epochMillis() {
      return time.epochMillisAt(time.nanos());
    }

    @Override
    public boolean delayed() {
      return delayed;
    }

    @Override
    public boolean failed() {
      return failed;
    }

    @Override
    public boolean metFallback() {
      return metFallback;
    }

    @Override
    public void forEachRefuser(Consumer<CompiledLimit> action) {
      ticket.decision().forEachViolatedLimit(action);
    }
  }
}
