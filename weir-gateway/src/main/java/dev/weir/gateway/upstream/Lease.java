package dev.weir.gateway.upstream;

import dev.weir.breaker.Outcome;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ServerStream;
import dev.weir.policy.Upstream;
import org.jspecify.annotations.Nullable;

/** One request's hold on one server. Only the request's loop may call it. */
public final class Lease {
  /** Hears exactly one of these for each {@link #connect}, perhaps before that returns. */
  public interface Borrower {
    void onStream(ServerStream stream);

    void onUnreachable();

    /** The server has all the connections that it may have, and the line for one is full. */
    void onBusy();
  }

  private final ServerGroup group;
  private final Loop loop;
  private final @Nullable Lease failed;

  // Both are null while the first lookup of a name is awaited.
  private @Nullable Server server;
  private @Nullable Pool pool;

  private @Nullable StreamClaim claim;
  private boolean rivalled;
  private boolean lastResort;
  private boolean released;

  /** {@code failed} is the same request's lease before this one. */
  Lease(ServerGroup group, Loop loop, @Nullable Lease failed) {
    this.group = group;
    this.loop = loop;
    this.failed = failed;
  }

  /** Takes the server, if there is one yet. */
  Lease hold(@Nullable Server server, Roster roster) {
    if (server != null) {
      this.server = server;
      pool = server.connections().pool(loop);
      pool.countLeases(1);
      rivalled = roster.size > 1;
      if (rivalled) {
        server.standing.inFlight.incrementAndGet();
      }
      lastResort = server.standing.isEjected();
    }
    return this;
  }

  /** How many leases the request had before this one. */
  int retries() {
    return failed == null ? 0 : failed.retries() + 1;
  }

  boolean hasTried(Server other) {
    return server == other || (failed != null && failed.hasTried(other));
  }

  /** The host and port, as a {@code Host} header spells them. It is sure once there is a stream. */
  public String authority() {
    return server != null ? server.authority : group.settings().servers().get(0).url().authority();
  }

  /**
   * Finds a stream for the request. It may be called again once a stream has proved stale.
   *
   * @param repeatable whether the request could be sent again if the server closes just then
   * @param fresh whether to pass over the HTTP/1.1 connections that are idle
   */
  public void connect(RequestHead request, boolean repeatable, boolean fresh, Borrower borrower) {
    dropClaim();
    if (pool == null) {
      connectOnceNamed(request, repeatable, borrower);
    } else if (wantsHttp2(request)) {
      Http2Pool.Seat seat = pool.http2().seat(borrower);
      claim = seat;
      seat.take();
    } else {
      ServerStream idle = fresh ? null : pool.take(repeatable);
      if (idle != null) {
        borrower.onStream(idle);
        return;
      }
      Order order = pool.order(fresh, borrower);
      claim = order;
      if (!order.place(false)) {
        borrower.onBusy();
      }
    }
  }

  private boolean wantsHttp2(RequestHead request) {
    Upstream.Protocol protocol = group.settings().protocol();
    return protocol == Upstream.Protocol.AUTO
        ? request.isGrpc()
        : protocol == Upstream.Protocol.HTTP2 && !request.isWebSocket();
  }

  private void connectOnceNamed(RequestHead request, boolean repeatable, Borrower borrower) {
    if (released) {
      return;
    }
    Roster roster = group.roster(loop.nanos());
    hold(roster.pick(loop.now()), roster);
    if (pool != null) {
      connect(request, repeatable, false, borrower);
    } else if (roster.growing) {
      roster.whenReplaced(loop, () -> connectOnceNamed(request, repeatable, borrower));
    } else {
      borrower.onUnreachable();
    }
  }

  /** Whether it is in line for a connection, which is no fault of the server's. */
  public boolean isWaiting() {
    return claim != null && claim.isWaiting();
  }

  /** Says how the server did, at most once. */
  public void judge(Outcome outcome) {
    if (server == null) {
      return;
    }
    if (outcome == Outcome.FAILURE) {
      if (claim != null && claim.isDialling()) {
        server.log().fault(Faults.TOO_SLOW);
      }
      group.onFailure(server, loop.now());
    } else if (outcome == Outcome.SUCCESS && server.standing.isInDoubt()) {
      group.onSuccess(server, lastResort, loop.now());
    }
  }

  /** Ends the hold, and any dial or wait. Call it exactly once. */
  public void release() {
    released = true;
    dropClaim();
    if (server != null && pool != null) {
      pool.countLeases(-1);
      if (rivalled) {
        server.standing.inFlight.decrementAndGet();
      }
    }
  }

  private void dropClaim() {
    if (claim != null) {
      claim.cancel();
      claim = null;
    }
  }
}
