package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.CallOutcome;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.http1.Http1UpstreamConnection;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.Upstream;
import org.jspecify.annotations.Nullable;

/** One request's hold on one server. Only the request's loop may call it. */
public final class UpstreamServerLease {
  /** Receives exactly one of these for each {@link #connect}, perhaps before that returns. */
  public interface ConnectionCallback {
    void onStream(UpstreamStream stream);

    /** Only {@link ProblemResponse#UNREACHABLE} is the server's fault. */
    void onNoStream(ProblemResponse why);

    /** Weir itself has failed, which may also come after one of the others. */
    void onError(Throwable cause);
  }

  private final ServerGroup group;
  private final WorkerEventLoop loop;
  private final @Nullable UpstreamServerLease failed;
  private final @Nullable PinnedConnection pin;
  // Both are null while the first lookup of a name is awaited.
  private @Nullable UpstreamServer server;
  private @Nullable ConnectionPool pool;

  private @Nullable PendingUpstreamStream connectionRequest;
  private boolean rivalled;
  private boolean lastResort;
  private boolean serverFailed;
  private boolean released;

  /** {@code failed} is the same request's lease before this one. */
  UpstreamServerLease(
      ServerGroup group,
      WorkerEventLoop loop,
      @Nullable UpstreamServerLease failed,
      @Nullable PinnedConnection pin) {
    this.pin = pin;
    this.group = group;
    this.loop = loop;
    this.failed = failed;
  }

  /** Takes the server, if there is one yet. */
  UpstreamServerLease hold(@Nullable UpstreamServer server, ServerListSnapshot roster) {
    if (server != null) {
      this.server = server;
      pool = server.connections().pool(loop);
      pool.countLeases(1);
      rivalled = roster.size > 1;
      if (rivalled) {
        server.health.inFlight.incrementAndGet();
      }
      lastResort = server.health.isEjected();
    }
    return this;
  }

  /** The client's own connection, if the request must not use one that others will. */
  public @Nullable PinnedConnection pin() {
    return pin;
  }

  /** Whether the server is one that takes TLS. It is sure once there is a stream. */
  public boolean isSecure() {
    return server != null && server.entry().url().secure();
  }

  /** How many leases the request had before this one. */
  int retries() {
    return failed == null ? 0 : failed.retries() + 1;
  }

  boolean hasTried(UpstreamServer other) {
    return server == other || (failed != null && failed.hasTried(other));
  }

  /** The host and port, as a {@code Host} header spells them, once there is a stream. */
  public String authority() {
    return requireNonNull(server).authority;
  }

  /**
   * Finds a stream for the request. It may be called again once a stream has proved stale.
   *
   * @param repeatable whether the request could be sent again if the server closes just then
   * @param fresh whether to pass over the HTTP/1.1 connections that are idle
   */
  public void connect(
      RequestHead request, boolean repeatable, boolean fresh, ConnectionCallback borrower) {
    dropConnectionRequest();
    if (pool == null) {
      connectOnceNamed(request, repeatable, borrower);
    } else if (wantsHttp2(request)) {
      Http2Pool.StreamReservation seat = pool.http2().seat(borrower);
      connectionRequest = seat;
      seat.take();
    } else {
      Http1UpstreamConnection idle = fresh ? null : takeIdle(pool, repeatable);
      if (idle != null) {
        lend(idle, borrower);
        return;
      }
      ConnectionRequest order =
          pool.order(fresh, connection -> lend(connection, borrower), borrower);
      connectionRequest = order;
      if (!order.place(false)) {
        borrower.onNoStream(ProblemResponse.BUSY);
      }
    }
  }

  private @Nullable Http1UpstreamConnection takeIdle(ConnectionPool from, boolean repeatable) {
    Http1UpstreamConnection own = pin == null ? null : pin.take(from, repeatable);
    return own != null ? own : from.take(repeatable);
  }

  private void lend(Http1UpstreamConnection connection, ConnectionCallback borrower) {
    if (pin != null) {
      pin.use(connection, requireNonNull(server), requireNonNull(pool));
    }
    borrower.onStream(connection);
  }

  /** A connection's login needs HTTP/1.1. In gRPC, credentials are always one call's. */
  private boolean wantsHttp2(RequestHead request) {
    Upstream.HttpVersionChoice protocol = group.settings().protocol();
    if (protocol == Upstream.HttpVersionChoice.HTTP1) {
      return false;
    }
    return request.isGrpc()
        || (protocol == Upstream.HttpVersionChoice.HTTP2 && pin == null && !request.isWebSocket());
  }

  private void connectOnceNamed(
      RequestHead request, boolean repeatable, ConnectionCallback borrower) {
    if (released) {
      return;
    }
    ServerListSnapshot roster = group.roster(loop.nanos());
    hold(roster.pick(loop.now()), roster);
    if (pool != null) {
      connect(request, repeatable, false, borrower);
    } else if (roster.growing) {
      roster.whenReplaced(
          loop,
          () ->
              UnexpectedErrorLog.run(
                  () -> connectOnceNamed(request, repeatable, borrower), borrower::onError));
    } else {
      borrower.onNoStream(ProblemResponse.UNREACHABLE);
    }
  }

  /** Whether it is queued for a connection, which is no fault of the server's. */
  public boolean isWaiting() {
    return connectionRequest != null && connectionRequest.isWaiting();
  }

  /** Whether a connection is being opened for it. */
  public boolean isConnecting() {
    return connectionRequest != null && connectionRequest.isConnecting();
  }

  /** Logs that the time to find a connection has run out. */
  public void onConnectTimedOut() {
    if (server == null) {
      group.onLookupTimedOut();
    } else {
      server.log().fault(ConnectionErrors.TOO_SLOW);
    }
  }

  /** Logs why a request failed once it had a stream. {@code cause} must be a fixed text. */
  public void logFailure(String cause) {
    requireNonNull(server).log().requestFailed(cause);
  }

  /**
   * Says how the server did, at most once. Routes share a server, so a status below 500 never
   * counts against it, whatever one route's {@code failure_on} lists.
   */
  public void recordOutcome(AttemptResult result, Ticket ticket) {
    CallOutcome outcome = ticket.outcomeOf(result);
    if (server == null || outcome == CallOutcome.IGNORED) {
      return;
    }
    long now = loop.now();
    boolean responded = result.cause() == AttemptResult.AttemptEnd.RESPONDED;
    if (outcome == CallOutcome.FAILURE && (!responded || result.status() >= 500)) {
      serverFailed = true;
      boolean isConnectFailure = result.cause() == AttemptResult.AttemptEnd.CONNECT_FAILED;
      group.onFailure(server, ticket.context().clientId(), isConnectFailure, now);
      return;
    }
    if (rivalled) {
      server.health.failures.served(ticket.context().clientId(), now);
    }
    if (server.health.isInDoubt()) {
      group.onSuccess(server, lastResort, now);
    }
    for (UpstreamServerLease earlier = failed; earlier != null; earlier = earlier.failed) {
      if (earlier.serverFailed) {
        group.onRetrySucceeded(requireNonNull(earlier.server), now);
      }
    }
  }

  /** Ends the hold, and any connect attempt or wait. Call it exactly once. */
  public void release() {
    released = true;
    dropConnectionRequest();
    if (server != null && pool != null) {
      pool.countLeases(-1);
      if (rivalled) {
        server.health.inFlight.decrementAndGet();
      }
    }
  }

  private void dropConnectionRequest() {
    if (connectionRequest != null) {
      connectionRequest.cancel();
      connectionRequest = null;
    }
  }
}
