package dev.weir.replay;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.Outcome;
import dev.weir.caller.KeySeed;
import dev.weir.engine.Engine;
import dev.weir.engine.LimitPlan;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.engine.Ticket;
import dev.weir.event.Event;
import dev.weir.live.LiveLoop;
import dev.weir.log.LogEntry;
import dev.weir.log.LogField;
import dev.weir.log.Logs;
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
public final class Judge {
  private static final KeySeed SEED = new KeySeed(0x5765697220726570L, 0x6c61792073656564L);
  private static final int NOT_FOUND = 404;
  private static final int TOO_MANY_REQUESTS = 429;
  private static final int UNAVAILABLE = 503;

  /** About 30,000 requests of the usual size. */
  private static final long MOST_OPEN_BYTES = 32L << 20;

  private static final long OPEN_REQUEST_BYTES = 700;

  private final Consumer<Judgement> listener;
  private final LogTime time = new LogTime();
  private final Doubts doubts;
  private final Engine engine;
  private final Plan plan;
  private final Needs needs;
  private final LiveLoop live;
  private final FlaggedCallers flagged;
  private long openBytes;

  /**
   * A judge of the part of a policy that these logs can honour. It neither reads nor changes them.
   *
   * @param listener hears of each entry once: on its arrival or, if it is held, when that ends
   */
  public Judge(Policy policy, Logs logs, Consumer<Judgement> listener) {
    this.listener = listener;
    Coverage logged = Coverage.of(logs);
    Replayable replayable = new Replayable(policy, logged);
    doubts = new Doubts(replayable, logged.durations());
    engine = new Engine(time, doubts::engineSaid, SEED);
    plan = engine.apply(replayable.policy());
    live = new LiveLoop(engine);
    flagged = new FlaggedCallers(engine);
    needs = new Needs(plan, replayable, logged.durations());
  }

  /** The headers that logs must keep for this policy. */
  public static Set<LogField> fieldsWanted(Policy policy) {
    return Replayable.fieldsWanted(policy);
  }

  /** Takes the next entry, which is no earlier than the one before. */
  public void arrive(LogEntry entry) {
    time.advanceTo(entry.epochMillis());
    live.tick(time.nanos());
    Call call = new Call(entry);
    if (needs.areMetBy(entry, call.route())) {
      doubts.arrived(entry);
      flagged.arrived(entry);
      call.run();
    } else {
      call.rule(Ruling.INCOMPLETE);
    }
  }

  /** Ends the log: lets time run on until every request has been judged and has ended. */
  public void drain() {
    time.drain();
    for (RoutePlan route : plan.routes()) {
      if (route.breaker() != null) {
        // A breaker has no timers, and tells of a change only when it is asked.
        route.breaker().state(time.nanos());
      }
    }
  }

  /** The routes and limits that are judged, with their counts so far. */
  public Plan plan() {
    return plan;
  }

  /** Whom {@code abuse} has flagged so far. */
  public FlaggedCallers flagged() {
    return flagged;
  }

  /** What the judgements so far leave out or may get wrong. */
  public List<String> notes() {
    return doubts.notes(plan);
  }

  /** Tells of each change of state, with its time in milliseconds since the epoch. */
  void listen(ObjLongConsumer<Event> changes) {
    engine.events().listen(event -> changes.accept(event, time.epochMillisAt(event.atNanos())));
  }

  /** One request, from its arrival to its end. The ticket runs it again after a wait. */
  private final class Call implements Runnable, Judgement {
    private final LogEntry entry;
    private final Ticket ticket;
    private Ruling ruling = Ruling.INCOMPLETE;
    private boolean delayed;
    private boolean failed;
    private boolean metFallback;

    Call(LogEntry entry) {
      this.entry = entry;
      this.ticket = plan.open(entry, time, this);
    }

    @Override
    public void run() {
      Ticket.Step step = ticket.advance(time.nanos());
      if (route() == null && step != Ticket.Step.PENDING && ticket.keyFacts() != null) {
        // It has met the top level's limits, and keeps its charge if they passed it.
        rule(Ruling.UNROUTED);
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
          switch (ticket.reason()) {
            case BAD_TARGET -> Ruling.BAD_TARGET;
            case BREAKER_OPEN -> Ruling.BREAKER_OPEN;
            default -> Ruling.OVER_LIMIT;
          });
      ticket.finish(ruling == Ruling.OVER_LIMIT ? TOO_MANY_REQUESTS : UNAVAILABLE, time.nanos());
    }

    private void fallBack(RoutePlan route) {
      var fallback = LoggedAnswers.firstFallback(route.route(), entry.method(), false);
      metFallback = fallback != null;
      if (fallback == null) {
        ticket.noFallbackAnswered(time.nanos());
        refuse();
        return;
      }
      doubts.fellBack(route, fallback);
      rule(Ruling.BREAKER_OPEN);
      ticket.finish(LoggedAnswers.statusOf(fallback), time.nanos());
    }

    private void forward(RoutePlan route) {
      Outcome outcome = LoggedAnswers.outcome(entry, ticket, route.route());
      failed = outcome == Outcome.FAILURE;
      metFallback =
          failed
              && entry.status() != TOO_MANY_REQUESTS
              && LoggedAnswers.firstFallback(route.route(), entry.method(), true) != null;
      rule(Ruling.ALLOWED);
      if (!needs.endMatters(route)) {
        end(outcome, 0);
      } else if (LoggedAnswers.isUpstreams(entry)) {
        hold(outcome, needs.isTimed(route) ? LoggedAnswers.durationNanos(entry) : 0);
      } else {
        doubts.unanswered++;
        end(outcome, 0);
      }
    }

    private void hold(Outcome outcome, long nanos) {
      long bytes = OPEN_REQUEST_BYTES + entry.bytes();
      if (nanos == 0 || openBytes + bytes > MOST_OPEN_BYTES) {
        doubts.endedEarly += nanos == 0 ? 0 : 1;
        end(outcome, nanos);
        return;
      }
      openBytes += bytes;
      Runnable ending =
          () -> {
            openBytes -= bytes;
            end(outcome, nanos);
          };
      time.schedule(ending, time.nanos() + nanos);
    }

    private void end(Outcome outcome, long latencyNanos) {
      ticket.attemptEnded(outcome, latencyNanos, time.nanos());
      ticket.finish(entry.status(), time.nanos());
    }

    void rule(Ruling decided) {
      ruling = decided;
      listener.accept(this);
    }

    @Override
    public LogEntry entry() {
      return entry;
    }

    @Override
    public Sender caller() {
      boolean isPeer = ticket.caller().equals(entry.peer());
      return new Sender(ticket.caller(), isPeer ? entry.peerName() : null);
    }

    @Override
    public @Nullable RoutePlan route() {
      return ticket.route();
    }

    @Override
    public Ruling ruling() {
      return ruling;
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
    public void forEachRefuser(Consumer<LimitPlan> action) {
      ticket.forEachRefuser(action);
    }
  }
}
