package dev.weir.gateway.upstream;

import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http1.Http1UpstreamConnection;
import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.channel.Channel;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One loop's connections to one server. The newest idle one goes out first, so spares expire. */
final class ConnectionPool implements Http1UpstreamConnection.IdlePool {
  private static final AtomicIntegerFieldUpdater<ConnectionPool> LEASES =
      AtomicIntegerFieldUpdater.newUpdater(ConnectionPool.class, "leases");

  final UpstreamServerConnections connections;
  final WorkerEventLoop loop;
  private final ArrayDeque<Http1UpstreamConnection> idle = new ArrayDeque<>();

  /** Idle connections that belong to one client each, oldest first. They are only ever closed. */
  private final Set<Http1UpstreamConnection> pinned = new LinkedHashSet<>();

  private final AtomicBoolean offering = new AtomicBoolean();
  private @Nullable Http2Pool http2;
  private volatile int leases;

  ConnectionPool(UpstreamServerConnections connections, WorkerEventLoop loop) {
    this.connections = connections;
    this.loop = loop;
  }

  int leases() {
    return leases;
  }

  void countLeases(int change) {
    LEASES.lazySet(this, leases + change);
  }

  Http2Pool http2() {
    if (http2 == null) {
      http2 = new Http2Pool(this);
    }
    return http2;
  }

  /** An idle connection, unless there is none or others are queued for it. */
  @Nullable Http1UpstreamConnection take(boolean repeatable) {
    Http1UpstreamConnection connection = connections.cap.waiting() == 0 ? newest() : null;
    if (connection != null && !repeatable && !isSurelyOpen(connection)) {
      if (idle.isEmpty()) {
        // Left idle, it shows how long the server keeps a connection.
        idle.addLast(connection);
      } else {
        connection.abort();
      }
      return null;
    }
    return connection;
  }

  /** An order, yet to be placed, for an HTTP/1.1 connection that will come home to this pool. */
  ConnectionRequest order(
      boolean fresh,
      Consumer<Http1UpstreamConnection> user,
      UpstreamServerLease.ConnectionCallback borrower) {
    ConnectAttempt.ConnectListener installer =
        new ConnectAttempt.ConnectListener() {
          @Override
          public void onConnected(Channel channel) {
            Http1UpstreamConnection connection =
                new Http1UpstreamConnection(loop, ConnectionPool.this);
            channel.pipeline().addLast(connection);
            user.accept(connection);
          }

          @Override
          public void onFailed(ProblemResponse why) {
            borrower.onNoStream(why);
          }

          @Override
          public void onError(Throwable cause) {
            borrower.onError(cause);
          }
        };
    return new ConnectionRequest(this, false, installer, fresh ? null : user);
  }

  private @Nullable Http1UpstreamConnection newest() {
    Http1UpstreamConnection connection = idle.pollLast();
    while (connection != null && !connection.isOpen()) {
      connection = idle.pollLast();
    }
    return connection;
  }

  private boolean isSurelyOpen(Http1UpstreamConnection connection) {
    Http1UpstreamConnection oldest = idle.isEmpty() ? connection : idle.getFirst();
    long idleNanos = loop.now() - connection.idleSince();
    IdleTimeoutEstimate timeout = connections.idleTimeout;
    if (oldest.isOpen()) {
      timeout.onStillOpen(loop.now() - oldest.idleSince());
    }
    return timeout.isSafe(idleNanos, connection.keepAliveHeader());
  }

  /**
   * Lets an idle pinned connection be closed, if it retires or its place under the cap is wanted.
   */
  void addPinned(Http1UpstreamConnection connection) {
    pinned.add(connection);
    offerSpares();
  }

  void removePinned(Http1UpstreamConnection connection) {
    pinned.remove(connection);
  }

  private boolean closeOnePinned() {
    Iterator<Http1UpstreamConnection> oldest = pinned.iterator();
    if (!oldest.hasNext()) {
      return false;
    }
    Http1UpstreamConnection connection = oldest.next();
    oldest.remove();
    connection.abort();
    return true;
  }

  @Override
  public void onIdle(Http1UpstreamConnection connection) {
    idle.addLast(connection);
    offerSpares();
  }

  @Override
  public void onClosed(Http1UpstreamConnection connection) {
    if (idle.removeFirstOccurrence(connection) && connection.wasClosedByWeir()) {
      connections.idleTimeout.onStillOpen(loop.now() - connection.idleSince());
    }
  }

  @Override
  public void onIdleClosedByServer(long idleNanos) {
    connections.idleTimeout.onClosedByServer(idleNanos);
  }

  /** Gives up idle connections in a later step, if they are wanted. Any thread may call this. */
  void offerSpares() {
    if (sparesWanted() > 0 && offering.compareAndSet(false, true)) {
      loop.execute(this::giveUpSpares);
    }
  }

  private int sparesWanted() {
    return connections.isRetired() ? Integer.MAX_VALUE : connections.cap.waiting();
  }

  private void giveUpSpares() {
    offering.set(false);
    loop.nanos();
    for (int wanted = sparesWanted(); wanted > 0; wanted--) {
      Http1UpstreamConnection spare = newest();
      if (spare != null) {
        ConnectionRequest heir = isSurelyOpen(spare) ? connections.cap.heirOf(this) : null;
        if (heir == null) {
          spare.abort();
        } else {
          heir.inherit(spare);
        }
      } else if ((http2 == null || !http2.closeOneIdle()) && !closeOnePinned()) {
        return;
      }
    }
  }
}
