package dev.weir.engine;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.BreakerState;
import dev.weir.breaker.Outcome;
import dev.weir.engine.Ticket.Reason;
import dev.weir.limit.Store;
import dev.weir.request.Address;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Ticket} that holds what a call to the upstream needs: its breaker's permit
 * and its slot.
 */
public abstract sealed class Passage extends Verdict permits Ticket {
  /** Nothing says when a route will be on again. */
  private static final long OFF_RETRY_SECONDS = 60;

  final Lane lane;

  private boolean calling;
  private long permit;
  private int upstreamStatus;
  private @Nullable Admission admission;

  Passage(@Nullable Facts facts, Address caller, boolean peerTrusted, Store store, Lane lane) {
    super(facts, caller, peerTrusted, store);
    this.lane = lane;
  }

  /** How the route's {@code failure_on} judges the status that the upstream answered with. */
  public Outcome outcomeOf(int status) {
    upstreamStatus = status;
    return route == null ? Outcome.IGNORED : route.outcomeOf(status);
  }

  /** The request's slot at its route's own upstream, if that has a {@code concurrency}. */
  public @Nullable Admission admission() {
    return admission;
  }

  /**
   * Starts asking for a slot at a fallback's upstream. Whoever asks must end it.
   *
   * @return null if that upstream has no {@code concurrency}
   */
  public @Nullable Admission admissionTo(String upstream, Runnable resume) {
    Inlet inlet = requireNonNull(route).inlets.get(upstream);
    return inlet == null ? null : new Admission(inlet, facts(), lane, resume);
  }

  /** Ends a forwarded request's call: for its slot, its breaker and those that watch its group. */
  public void attemptEnded(Outcome outcome, long latencyNanos, long now) {
    if (admission != null) {
      admission.ended(outcome != Outcome.SUCCESS, upstreamStatus, latencyNanos, now);
    }
    if (calling && route != null) {
      calling = false;
      route.callEnded(permit, outcome, upstreamStatus, latencyNanos, now);
    }
  }

  /** Takes the permit and starts asking for the slot, or says what is in the way. */
  final @Nullable Reason beginCall(RoutePlan route, Runnable resume, long now) {
    Reason obstacle = obstacle(route, now);
    calling = obstacle == null && !preflight();
    if (obstacle == null && needsSlot(route)) {
      admission = admissionTo(upstream(route), resume);
    }
    return obstacle;
  }

  /** Whether another proxy asks about the request, and makes the call itself. */
  final boolean isInquiry() {
    return facts != null && facts.inquiry != null;
  }

  /** It takes no permit, since nobody would say how a probe ended. So half-open lets it pass. */
  final @Nullable Reason obstacleToInquiry(long now) {
    if (route == null) {
      return null;
    }
    if (!route.route().enabled()) {
      return Reason.ROUTE_OFF;
    }
    Breaker breaker = route.breaker();
    return breaker != null && breaker.state(now) == BreakerState.OPEN ? Reason.BREAKER_OPEN : null;
  }

  /** Gives back whatever is still held, with no word on the upstream's health. */
  final void abandonCall(long now) {
    if (admission != null) {
      admission.abandon(now);
    }
    attemptEnded(Outcome.IGNORED, 0, now);
  }

  /** A preflight needs one too, unless Weir answers it. */
  final boolean needsSlot(RoutePlan route) {
    return !route.inlets.isEmpty()
        && !route.route().to().isEmpty()
        && !(preflight() && route.route().cors() != null)
        && route.inlets.containsKey(upstream(route));
  }

  /** Whether the route is off or open. It takes no permit. */
  final boolean isBarred(RoutePlan route, long now) {
    Breaker breaker = route.breaker();
    return !route.route().enabled() || (breaker != null && !breaker.admits(now));
  }

  /** Why a route that {@link #isBarred} turns the request away, counted as a rejection. */
  final @Nullable Reason bar(RoutePlan route, long now) {
    Reason obstacle = obstacle(route, now);
    if (obstacle == null && !preflight()) {
      // A probe's place has just come free. None is kept through a wait.
      requireNonNull(route.breaker()).record(permit, Outcome.IGNORED, 0, now);
    }
    return obstacle;
  }

  /** The hint for a request that is turned away: at least 1. */
  final long retrySecondsFor(Reason why, long now) {
    long seconds =
        switch (why) {
          case BREAKER_OPEN ->
              Ticket.wholeSeconds(
                  requireNonNull(requireNonNull(route).breaker()).retryAfterNanos(now));
          case SHED -> requireNonNull(admission).retrySeconds();
          default -> OFF_RETRY_SECONDS;
        };
    return Math.max(1, seconds);
  }

  private String upstream(RoutePlan route) {
    return route.route().to().get(splitIndex()).upstream();
  }

  /** What keeps the request from the upstream. If nothing does, a call has its breaker's permit. */
  private @Nullable Reason obstacle(RoutePlan route, long now) {
    Breaker breaker = route.breaker();
    if (!route.route().enabled()) {
      return Reason.ROUTE_OFF;
    }
    if (breaker == null) {
      return null;
    }
    if (preflight()) {
      return breaker.state(now) == BreakerState.CLOSED ? null : Reason.BREAKER_OPEN;
    }
    permit = breaker.acquire(now);
    return permit < 0 ? Reason.BREAKER_OPEN : null;
  }
}
