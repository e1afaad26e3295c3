package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http1.Http1UpstreamConnection;
import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.request.IpAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One client's own connection to one upstream. A server that has seen a login on a connection may
 * serve every later request on it as that user, so it never returns to a pool.
 *
 * <p>It stands for the place rather than the socket: when the server closes that, the client's next
 * login brings another. Only the client's loop may call it.
 */
public final class PinnedConnection implements Http1UpstreamConnection.IdlePool {
  /** How long a client has to answer a challenge before its connection may give way to others. */
  private static final long CHALLENGE_RESPONSE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final WorkerEventLoop loop;
  private final IpAddress client;
  private final boolean handshakeOnly;
  private final Deadline responseDue;

  private @Nullable UpstreamServer server;
  private @Nullable ConnectionPool pool;
  private @Nullable Http1UpstreamConnection connection;
  private boolean idle;
  private boolean challenged;
  private boolean closed;

  /** With {@code handshakeOnly}, a connection is kept only while a challenge awaits its answer. */
  public PinnedConnection(WorkerEventLoop loop, IpAddress client, boolean handshakeOnly) {
    this.loop = loop;
    this.client = client;
    this.handshakeOnly = handshakeOnly;
    this.responseDue = loop.deadline(this::offerToPool);
  }

  public boolean isFor(IpAddress client, boolean handshakeOnly) {
    return this.client.equals(client) && this.handshakeOnly == handshakeOnly;
  }

  /** Whether it has a connection that waits for the client's next request. */
  public boolean isIdle() {
    return idle && requireNonNull(connection).isOpen();
  }

  /** Notes whether the response that is arriving asks for another step of the login. */
  public void onResponse(boolean isChallenge) {
    challenged = isChallenge;
  }

  /** Keeps no connection from now on. One that is in use is closed after its response. */
  public void close() {
    closed = true;
    drop();
  }

  /** The server of the idle connection, if there is one. */
  @Nullable UpstreamServer server() {
    return isIdle() ? server : null;
  }

  /**
   * The idle connection, if it belongs to this pool's server. Any other would lose the login, so
   * even a write takes it unless the server has said that it is about to close.
   */
  @Nullable Http1UpstreamConnection take(ConnectionPool from, boolean repeatable) {
    Http1UpstreamConnection kept = connection;
    if (kept == null || !isIdle() || from != pool) {
      return null;
    }
    long idleNanos = loop.now() - kept.idleSince();
    return !repeatable && IdleTimeoutEstimate.isAnnouncedToClose(idleNanos, kept.keepAliveHeader())
        ? null
        : kept;
  }

  /** A request is about to be sent on this connection, which takes the place of any other. */
  void use(Http1UpstreamConnection next, UpstreamServer server, ConnectionPool pool) {
    if (next != connection) {
      drop();
    }
    endIdling();
    this.server = server;
    this.pool = pool;
    connection = next;
    next.pin(this, client);
  }

  @Override
  public void onIdle(Http1UpstreamConnection done) {
    if (done != connection || closed || (handshakeOnly && !challenged)) {
      done.abort();
      return;
    }
    idle = true;
    if (challenged) {
      responseDue.set(loop.now() + CHALLENGE_RESPONSE_NANOS);
    } else {
      offerToPool();
    }
  }

  @Override
  public void onClosed(Http1UpstreamConnection gone) {
    if (gone == connection) {
      endIdling();
      connection = null;
    }
  }

  private void offerToPool() {
    requireNonNull(pool).addPinned(requireNonNull(connection));
  }

  private void endIdling() {
    if (idle) {
      idle = false;
      responseDue.cancel();
      requireNonNull(pool).removePinned(requireNonNull(connection));
    }
  }

  private void drop() {
    Http1UpstreamConnection unused = idle ? connection : null;
    endIdling();
    connection = null;
    if (unused != null) {
      unused.abort();
    }
  }
}
