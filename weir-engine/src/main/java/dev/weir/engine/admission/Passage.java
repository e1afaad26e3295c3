package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.BreakerState;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.admission.Ticket.RefusalReason;
import dev.weir.engine.limit.WholeSeconds;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.engine.route.RouteConcurrencyGate;
import dev.weir.limit.CounterStore;
import dev.weir.request.IpAddress;
import dev.weir.schedule.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Ticket} that holds what a call to the upstream needs: its breaker's permit
 * and its slot.
 */
public abstract sealed class Passage extends Verdict permits Ticket {
  /** Nothing says when a route will be on again. */
  private static final long OFF_RETRY_SECONDS = 60;

  final Scheduler scheduler;

  private boolean calling;
  private long permit;
  private @Nullable UpstreamAdmission admission;

  Passage(
      @Nullable RequestContext context,
      IpAddress clientAddress,
      boolean peerTrusted,
      CounterStore store,
      Scheduler scheduler) {
    super(context, clientAddress, peerTrusted, store);
    this.scheduler = scheduler;
  }

  /** How the route judges an attempt: for its breaker, its retries and its fallbacks. */
  public CallOutcome outcomeOf(AttemptResult result) {
    return route == null ? CallOutcome.IGNORED : route.outcomeOf(result);
  }

  /** Whether the request is one of the few that a half-open breaker lets through. */
  public boolean isProbe() {
    BreakerStateMachine breaker = calling && route != null ? route.breaker() : null;
    return breaker != null && breaker.isProbe(permit);
  }

  /** Lets another request probe, since this one now waits for its client. Its result counts. */
  public void releaseProbe() {
    if (isProbe()) {
      requireNonNull(requireNonNull(route).breaker()).releaseProbe(permit, clientId());
    }
  }

  /** The request's slot at its route's own upstream, if that has a {@code concurrency}. */
  public @Nullable UpstreamAdmission admission() {
    return admission;
  }

  /**
   * Starts asking for a slot at a fallback's upstream. Whoever asks must end it.
   *
   * @return null if that upstream has no {@code concurrency}
   */
  public @Nullable UpstreamAdmission admissionTo(String upstream, Runnable resume) {
    RouteConcurrencyGate routeGate = requireNonNull(route).gates.get(upstream);
    return routeGate == null
        ? null
        : new UpstreamAdmission(routeGate, context(), scheduler, resume);
  }

  /** Ends a forwarded request's call: for its slot, its breaker and those that watch its group. */
  public void attemptEnded(AttemptResult result, long now) {
    if (admission != null) {
      boolean failed = outcomeOf(result) != CallOutcome.SUCCESS;
      admission.ended(failed, result.status(), result.latencyNanos(), now);
    }
    if (calling && route != null) {
      calling = false;
      route.callEnded(
          permit, route.hasBreakers() ? clientId() : BreakerStateMachine.ANY_CLIENT, result, now);
    }
  }

  /** Takes the permit and starts asking for the slot, or says what is in the way. */
  final @Nullable RefusalReason beginCall(CompiledRoute route, Runnable resume, long now) {
    RefusalReason obstacle = obstacle(route, now);
    calling = obstacle == null && !preflight();
    if (obstacle == null && needsSlot(route)) {
      admission = admissionTo(upstream(route), resume);
    }
    return obstacle;
  }

  /** Whether another proxy asks about the request, and makes the call itself. */
  final boolean isDecisionOnly() {
    return context != null && context.query != null;
  }

  /** It takes no permit, since nobody would say how a probe ended. So half-open lets it pass. */
  final @Nullable RefusalReason obstacleToInquiry(long now) {
    if (route == null) {
      return null;
    }
    if (!route.route().enabled()) {
      return RefusalReason.ROUTE_OFF;
    }
    BreakerStateMachine breaker = route.breaker();
    return breaker != null && breaker.state(clientId(), now) == BreakerState.OPEN
        ? RefusalReason.BREAKER_OPEN
        : null;
  }

  /** Gives back whatever is still held, with no word on the upstream's health. */
  final void abandonCall(long now) {
    if (admission != null) {
      admission.abandon(now);
    }
    attemptEnded(AttemptResult.NONE, now);
  }

  /** A preflight needs one too, unless Weir answers it. */
  final boolean needsSlot(CompiledRoute route) {
    return !route.gates.isEmpty()
        && !route.route().to().isEmpty()
        && !(preflight() && route.route().cors() != null)
        && route.gates.containsKey(upstream(route));
  }

  /** Whether the route is off or open. It takes no permit. */
  final boolean isBarred(CompiledRoute route, long now) {
    BreakerStateMachine breaker = route.breaker();
    return !route.route().enabled() || (breaker != null && !breaker.admits(clientId(), now));
  }

  /** Why a route that {@link #isBarred} turns the request away, counted as a rejection. */
  final @Nullable RefusalReason bar(CompiledRoute route, long now) {
    RefusalReason obstacle = obstacle(route, now);
    if (obstacle == null && !preflight()) {
      // A probe's place has just come free. None is kept through a wait.
      requireNonNull(route.breaker())
          .record(permit, BreakerStateMachine.ANY_CLIENT, CallOutcome.IGNORED, 0, now);
    }
    return obstacle;
  }

  /** The hint for a request that is turned away: at least 1. */
  final long retrySecondsFor(RefusalReason why, long now) {
    long seconds =
        switch (why) {
          case BREAKER_OPEN ->
              WholeSeconds.roundUp(
                  requireNonNull(requireNonNull(route).breaker()).retryAfterNanos(clientId(), now));
          case SHED -> requireNonNull(admission).retrySeconds();
          default -> OFF_RETRY_SECONDS;
        };
    return Math.max(1, seconds);
  }

  private String upstream(CompiledRoute route) {
    return route.route().to().get(splitIndex()).upstream();
  }

  /** What keeps the request from the upstream. If nothing does, a call has its breaker's permit. */
  private @Nullable RefusalReason obstacle(CompiledRoute route, long now) {
    BreakerStateMachine breaker = route.breaker();
    if (!route.route().enabled()) {
      return RefusalReason.ROUTE_OFF;
    }
    if (breaker == null) {
      return null;
    }
    if (preflight()) {
      return breaker.state(clientId(), now) == BreakerState.CLOSED
          ? null
          : RefusalReason.BREAKER_OPEN;
    }
    permit = breaker.acquire(clientId(), now);
    return permit < 0 ? RefusalReason.BREAKER_OPEN : null;
  }
}
