package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.admission.UpstreamSlotRequest;
import dev.weir.gateway.pipeline.FilterChain;
import dev.weir.gateway.upstream.UpstreamServerLease;
import dev.weir.plugin.Failure;
import org.jspecify.annotations.Nullable;

/**
 * An exchange's attempts: at its route's upstream, with any retries, and then at each fallback's.
 * While it waits for a slot at a fallback's upstream, it is the exchange's response source.
 */
final class UpstreamCall implements ResponseSource {
  private final Exchange exchange;
  private @Nullable UpstreamTarget target;
  private @Nullable OutgoingRequest outgoing;

  /** The slot at the upstream that is being tried, which its retries share. */
  private @Nullable UpstreamConcurrencySlot slot;

  /** How the route's own upstream failed, which is the response if no fallback gives another. */
  private @Nullable UpstreamAttempt failure;

  private @Nullable UpstreamSlotRequest waiting;
  private boolean diverted;
  private boolean reachedServer;

  UpstreamCall(Exchange exchange) {
    this.exchange = exchange;
  }

  /** Names the upstream to call, which has admitted the request if it has a {@code concurrency}. */
  void prepare(UpstreamTarget to, @Nullable UpstreamSlotRequest admitted) {
    target = to;
    outgoing = null;
    slot = admitted == null ? null : new UpstreamConcurrencySlot(admitted, exchange.loop);
  }

  boolean isDiverted() {
    return diverted;
  }

  boolean hasTarget() {
    return target != null;
  }

  OutgoingRequest outgoing() {
    if (outgoing == null) {
      outgoing = new OutgoingRequest(exchange);
    }
    return outgoing;
  }

  void start() {
    UpstreamTarget to = requireNonNull(target);
    tryServer(to, to.servers().lease(exchange.loop, NtlmConnectionLogins.pinFor(exchange, to)));
  }

  private void tryServer(UpstreamTarget to, @Nullable UpstreamServerLease lease) {
    UpstreamAttempt attempt = new UpstreamAttempt(exchange, to, lease, slot, !diverted);
    exchange.await(attempt);
    attempt.start();
  }

  /**
   * Takes the request to a fallback's upstream, through that upstream's own queue if it has one.
   */
  void divertTo(String name, UpstreamTarget to) {
    diverted = true;
    waiting =
        exchange.ticket.permits().requestSlotAt(name, () -> exchange.guard(() -> awaitSlot(to)));
    if (waiting == null) {
      exchange.forward(to, null);
    } else {
      exchange.await(this);
      awaitSlot(to);
    }
  }

  private void awaitSlot(UpstreamTarget to) {
    UpstreamSlotRequest admission = waiting;
    if (admission == null) {
      return;
    }
    switch (admission.advance(exchange.loop.nanos())) {
      case WAITING -> {}
      case ADMITTED -> {
        waiting = null;
        exchange.forward(to, admission);
      }
      default -> {
        waiting = null;
        exchange.fallBack();
      }
    }
  }

  /** Whether the request does no harm if it arrives twice. */
  boolean isRepeatable() {
    return exchange.route.idempotent
        || (exchange.request.isSafe() && (outgoing == null || outgoing.head().isSafe()));
  }

  /** Whether the request may still be sent, queued or sent again. */
  boolean maySend() {
    return exchange.body.isWhole() && (!reachedServer || isRepeatable());
  }

  boolean hasReachedServer() {
    return reachedServer;
  }

  /** Whether anything else could respond if an attempt that has reached this upstream fails. */
  boolean hasRecourse(UpstreamTarget to) {
    FilterChain filters = exchange.route.filters;
    return exchange.mode.triesAgain()
        && ((filters != null && filters.onFailure().length > 0)
            || (to.servers().maxRetries() > 0 && isRepeatable()));
  }

  /** An attempt has failed, and the client has been sent nothing of it. */
  void onFailed(UpstreamAttempt failed) {
    exchange.await(null);
    exchange.client.setReading(false);
    reachedServer |= failed.reachedServer();
    UpstreamServerLease next = exchange.mode.triesAgain() && maySend() ? failed.nextServer() : null;
    if (next != null) {
      failed.cancel();
      if (slot != null) {
        slot.retried();
      }
      tryServer(failed.to, next);
      return;
    }
    if (slot != null) {
      slot.end();
    }
    if (failed.primary) {
      failure = failed;
      failed.reporter.reportToBreaker();
    } else {
      failed.cancel();
    }
    exchange.fallBack();
  }

  Failure describeFailure() {
    if (failure != null) {
      return new Failure(Failure.Cause.UPSTREAM_FAILED, failure.failureStatus(), maySend());
    }
    Failure.Cause cause =
        switch (exchange.ticket.decision().reason()) {
          case BREAKER_OPEN -> Failure.Cause.BREAKER_OPEN;
          case SHED -> Failure.Cause.SHED;
          default -> Failure.Cause.ROUTE_DISABLED;
        };
    return new Failure(cause, 503, maySend());
  }

  boolean hasFailure() {
    return failure != null;
  }

  /** Gives the client the failure of the route's own upstream. */
  void relayFailure() {
    UpstreamAttempt failed = requireNonNull(failure);
    failure = null;
    exchange.await(failed);
    failed.respondWithFailure();
  }

  void dropFailure() {
    if (failure != null) {
      failure.cancel();
      failure = null;
    }
  }

  /** Gives back all that is still held. */
  void end() {
    dropFailure();
    if (slot != null) {
      slot.abandon();
    }
  }

  long failureBytes() {
    return failure == null ? 0 : failure.heldBytes();
  }

  @Override
  public boolean isWaiting() {
    return waiting != null;
  }

  @Override
  public void cancel() {
    if (waiting != null) {
      waiting.abandon(exchange.loop.now());
    }
  }
}
