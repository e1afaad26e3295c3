package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.BreakerState;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.limit.RetryAfterSeconds;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.engine.route.RouteConcurrencyGate;
import dev.weir.schedule.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * What a request holds in order to call its upstream: its breaker's permit and its concurrency
 * slot.
 */
public final class UpstreamPermits {
  /** Nothing says when a route will be on again. */
  private static final long OFF_RETRY_SECONDS = 60;

  private final RequestContext context;
  private final Scheduler scheduler;

  private boolean calling;
  private long permit;
  private @Nullable UpstreamSlotRequest slot;

  UpstreamPermits(RequestContext context, Scheduler scheduler) {
    this.context = context;
    this.scheduler = scheduler;
  }

  /** Whether the request is one of the few that a half-open breaker lets through. */
  public boolean isProbe() {
    BreakerStateMachine breaker = calling ? route().breaker() : null;
    return breaker != null && breaker.isProbe(permit);
  }

  /** Lets another request probe, since this one now waits for its client. Its result counts. */
  public void releaseProbe() {
    if (isProbe()) {
      requireNonNull(route().breaker()).releaseProbe(permit, context.clientId());
    }
  }

  /** The request's slot at its route's own upstream, if that has a {@code concurrency}. */
  public @Nullable UpstreamSlotRequest slot() {
    return slot;
  }

  /**
   * Starts asking for a slot at a fallback's upstream. Whoever asks must end it.
   *
   * @return null if that upstream has no {@code concurrency}
   */
  public @Nullable UpstreamSlotRequest requestSlotAt(String upstream, Runnable resume) {
    RouteConcurrencyGate gate = route().gates.get(upstream);
    return gate == null ? null : new UpstreamSlotRequest(gate, context, scheduler, resume);
  }

  /** Takes the permit and starts asking for the slot, or says what is in the way. */
  @Nullable RefusalReason acquire(Runnable resume, long now) {
    RefusalReason obstacle = acquirePermit(now);
    calling = obstacle == null && context.rules().countsAsCall();
    if (obstacle == null && needsSlot()) {
      slot = requestSlotAt(upstream(), resume);
    }
    return obstacle;
  }

  /**
   * Releases the slot and the permit, and reports the result to them. Only the first call counts.
   */
  void release(AttemptResult result, long now) {
    if (slot != null) {
      boolean failed = route().outcomeOf(result) != CallOutcome.SUCCESS;
      slot.ended(failed, result.status(), result.latencyNanos(), now);
    }
    if (calling) {
      calling = false;
      CompiledRoute route = route();
      long client = route.hasBreakers() ? context.clientId() : BreakerStateMachine.ANY_CLIENT;
      route.callEnded(permit, client, result, now);
    }
  }

  /** Releases whatever is still held, and reports nothing of the upstream's health. */
  void abandon(long now) {
    if (slot != null) {
      slot.abandon(now);
    }
    release(AttemptResult.NONE, now);
  }

  /**
   * What is in the way of a request that Weir does not forward itself. It takes no permit, since
   * nobody would report how a probe ended, so a half-open breaker lets it pass.
   */
  @Nullable RefusalReason checkWithoutPermit(long now) {
    CompiledRoute route = context.route();
    if (route == null) {
      return null;
    }
    if (!route.route().enabled()) {
      return RefusalReason.ROUTE_OFF;
    }
    BreakerStateMachine breaker = route.breaker();
    return breaker != null && breaker.state(context.clientId(), now) == BreakerState.OPEN
        ? RefusalReason.BREAKER_OPEN
        : null;
  }

  boolean needsSlot() {
    CompiledRoute route = route();
    return !route.gates.isEmpty()
        && !route.route().to().isEmpty()
        && context.rules().reachesUpstream(route)
        && route.gates.containsKey(upstream());
  }

  /** Whether the route is off or its breaker is open. It takes no permit. */
  boolean isRouteUnavailable(long now) {
    BreakerStateMachine breaker = route().breaker();
    return !route().route().enabled()
        || (breaker != null && !breaker.admits(context.clientId(), now));
  }

  /**
   * Has an {@linkplain #isRouteUnavailable unavailable} route count a rejection, and gives its
   * reason.
   */
  @Nullable RefusalReason reject(long now) {
    RefusalReason obstacle = acquirePermit(now);
    if (obstacle == null && context.rules().countsAsCall()) {
      // A probe's place has just come free. None is kept through a wait.
      requireNonNull(route().breaker())
          .record(permit, BreakerStateMachine.ANY_CLIENT, CallOutcome.IGNORED, 0, now);
    }
    return obstacle;
  }

  /** The {@code Retry-After} for a request that cannot reach its upstream: at least 1. */
  long retrySecondsFor(RefusalReason why, long now) {
    long seconds =
        switch (why) {
          case BREAKER_OPEN ->
              RetryAfterSeconds.roundUp(
                  requireNonNull(route().breaker()).retryAfterNanos(context.clientId(), now));
          case SHED -> requireNonNull(slot).retrySeconds();
          default -> OFF_RETRY_SECONDS;
        };
    return Math.max(1, seconds);
  }

  /**
   * Null if nothing is in the way. A request that counts as a call then has its breaker's permit.
   */
  private @Nullable RefusalReason acquirePermit(long now) {
    if (!route().route().enabled()) {
      return RefusalReason.ROUTE_OFF;
    }
    BreakerStateMachine breaker = route().breaker();
    if (breaker == null) {
      return null;
    }
    if (!context.rules().countsAsCall()) {
      return breaker.state(context.clientId(), now) == BreakerState.CLOSED
          ? null
          : RefusalReason.BREAKER_OPEN;
    }
    permit = breaker.acquire(context.clientId(), now);
    return permit < 0 ? RefusalReason.BREAKER_OPEN : null;
  }

  private String upstream() {
    return route().route().to().get(context.splitIndex()).upstream();
  }

  private CompiledRoute route() {
    return requireNonNull(context.route());
  }
}
