package dev.weir.gateway.proxy;

import dev.weir.breaker.CallOutcome;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.AttemptResult.AttemptEnd;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.upstream.UpstreamServerLease;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Tells the server's health, the upstream's concurrency limit and the route's breaker how one
 * attempt went. The first result stands.
 */
final class AttemptReporter {
  private final Exchange exchange;
  private final @Nullable UpstreamServerLease lease;
  private final @Nullable UpstreamConcurrencySlot slot;
  private final boolean primary;
  private long latencyNanos;
  private int status;
  private @Nullable AttemptResult result;

  AttemptReporter(
      Exchange exchange,
      @Nullable UpstreamServerLease lease,
      @Nullable UpstreamConcurrencySlot slot,
      boolean primary) {
    this.exchange = exchange;
    this.lease = lease;
    this.slot = slot;
    this.primary = primary;
  }

  /** The response's status or, for gRPC, the status that its code stands for. */
  int status() {
    return status;
  }

  void setLatency(long nanos) {
    latencyNanos = nanos;
  }

  /** Takes in the status of the headers or of gRPC's trailers, and says whether it is a failure. */
  boolean onStatus(int httpStatus, HttpHeaders headers) {
    status = exchange.request.isGrpc() ? GrpcStatus.httpStatus(headers, httpStatus) : httpStatus;
    if (slot != null) {
      slot.onResponse(status, headers, latencyNanos);
    }
    AttemptResult response = response();
    boolean failing = isFailure(response);
    if (failing) {
      record(response);
    }
    return failing;
  }

  /** The server has done its part, though an endless response goes on. */
  void onResponded() {
    record(response());
  }

  void onFailed(ProblemResponse why, AttemptEnd cause) {
    record(AttemptResult.of(cause, latencyNanos));
    if (slot != null) {
      slot.failed(why, latencyNanos);
    }
  }

  /** The client left after waiting so long for the server, which counts if that is unusual. */
  void onClientLeft(long waitedNanos) {
    AttemptResult left = AttemptResult.of(AttemptEnd.CLIENT_LEFT, waitedNanos);
    if (isFailure(left)) {
      record(left);
      reportToBreaker();
    }
  }

  boolean hasFailed() {
    return result != null && isFailure(result);
  }

  /** The breaker counts a request once, so by its last attempt. */
  void reportToBreaker() {
    if (primary && result != null) {
      exchange.ticket.attemptEnded(result, exchange.loop.now());
    }
  }

  void freeSlot() {
    if (slot != null) {
      slot.end();
    }
  }

  private AttemptResult response() {
    return GrpcStatus.isUnimplemented(status) && exchange.request.isGrpc()
        ? AttemptResult.NONE
        : AttemptResult.response(status, latencyNanos);
  }

  private boolean isFailure(AttemptResult ended) {
    return exchange.ticket.outcomeOf(ended) == CallOutcome.FAILURE;
  }

  private void record(AttemptResult ended) {
    if (result == null) {
      result = ended;
      if (lease != null) {
        lease.recordOutcome(ended, exchange.ticket);
      }
    }
  }
}
