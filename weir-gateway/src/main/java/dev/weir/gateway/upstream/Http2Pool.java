package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http2.Http2UpstreamConnection;
import dev.weir.gateway.transport.Deadline;
import io.netty.channel.Channel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One loop's HTTP/2 connections to one server. Requests share the oldest that has room; when none
 * has, they all wait for one new connection.
 */
final class Http2Pool {
  /**
   * New requests keep a shared connect attempt wanted, so one that hangs is begun again after this
   * long.
   */
  private static final long RECONNECT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final ConnectionPool pool;
  private final List<SharedConnection> ready = new ArrayList<>();
  private final Set<StreamReservation> waiting = new LinkedHashSet<>();
  private @Nullable SharedConnection opening;

  Http2Pool(ConnectionPool pool) {
    this.pool = pool;
  }

  /** A claim that is yet to be {@linkplain StreamReservation#take taken}. */
  StreamReservation seat(UpstreamServerLease.ConnectionCallback borrower) {
    return new StreamReservation(borrower);
  }

  boolean closeOneIdle() {
    for (SharedConnection shared : ready) {
      if (shared.seated == 0) {
        shared.close();
        return true;
      }
    }
    return false;
  }

  private @Nullable SharedConnection withRoom() {
    for (int i = 0; i < ready.size(); i++) {
      if (ready.get(i).hasRoom()) {
        return ready.get(i);
      }
    }
    return null;
  }

  /** Seats those who stand, and sees to it that a connection is on its way just if some remain. */
  private void settle() {
    SharedConnection shared;
    while (!waiting.isEmpty() && (shared = withRoom()) != null) {
      StreamReservation first = waiting.iterator().next();
      waiting.remove(first);
      first.sitIn(shared);
    }
    if (waiting.isEmpty() && opening != null) {
      opening.close();
    } else if (!waiting.isEmpty() && opening == null) {
      SharedConnection next = new SharedConnection();
      opening = next;
      // Another loop's connection may never fall idle, so a loop's first one does not wait for it.
      if (!next.order.place(ready.isEmpty())) {
        next.close();
        reject(borrower -> borrower.onNoStream(ProblemResponse.BUSY));
      }
    }
  }

  private void reject(Consumer<UpstreamServerLease.ConnectionCallback> news) {
    for (StreamReservation seat : List.copyOf(waiting)) {
      if (waiting.remove(seat)) {
        news.accept(seat.borrower);
      }
    }
  }

  /** One request's place on a connection. */
  final class StreamReservation implements PendingUpstreamStream {
    private final UpstreamServerLease.ConnectionCallback borrower;
    private @Nullable SharedConnection shared;

    private StreamReservation(UpstreamServerLease.ConnectionCallback borrower) {
      this.borrower = borrower;
    }

    void take() {
      SharedConnection free = waiting.isEmpty() ? withRoom() : null;
      if (free != null) {
        sitIn(free);
      } else if (isQueued() && waiting.size() >= pool.connections.cap.maxWaiting()) {
        borrower.onNoStream(ProblemResponse.BUSY);
      } else {
        waiting.add(this);
        settle();
      }
    }

    private void sitIn(SharedConnection free) {
      shared = free;
      free.seated++;
      borrower.onStream(requireNonNull(free.client).openStream());
    }

    private boolean isQueued() {
      return opening != null && opening.order.isWaiting();
    }

    @Override
    public boolean isWaiting() {
      return isQueued() && waiting.contains(this);
    }

    @Override
    public boolean isConnecting() {
      return !isQueued() && waiting.contains(this);
    }

    @Override
    public void cancel() {
      if (shared != null) {
        if (--shared.seated == 0) {
          pool.offerSpares();
        }
        shared = null;
      } else if (waiting.remove(this) && waiting.isEmpty() && opening != null) {
        opening.close();
      }
    }
  }

  /** One connection, from the order for it to its end. */
  private final class SharedConnection
      implements ConnectAttempt.ConnectListener, Http2UpstreamConnection.ConnectionOwner {
    private final ConnectionRequest order = new ConnectionRequest(pool, true, this, null);
    private final Deadline reconnectDeadline = pool.loop.deadline(this::reconnect);
    private @Nullable Http2UpstreamConnection client;
    private int seated;

    SharedConnection() {
      reconnectDeadline.set(pool.loop.now() + RECONNECT_NANOS);
    }

    boolean hasRoom() {
      return requireNonNull(client).hasRoom();
    }

    void close() {
      forget();
      order.cancel();
      if (client != null) {
        client.close();
      }
    }

    private void forget() {
      reconnectDeadline.cancel();
      ready.remove(this);
      if (opening == this) {
        opening = null;
      }
    }

    private void reconnect() {
      if (order.isWaiting()) {
        reconnectDeadline.set(pool.loop.now() + RECONNECT_NANOS);
      } else {
        close();
        settle();
      }
    }

    @Override
    public void onConnected(Channel channel) {
      boolean secure = pool.connections.target().url().secure();
      client = Http2UpstreamConnection.install(channel.pipeline(), pool.loop, secure, this);
      channel.closeFuture().addListener(closed -> pool.loop.execute(this::onGone));
    }

    @Override
    public void onFailed(ProblemResponse why) {
      close();
      reject(borrower -> borrower.onNoStream(why));
    }

    @Override
    public void onError(Throwable cause) {
      close();
      reject(borrower -> borrower.onError(cause));
    }

    @Override
    public void onReady(Http2UpstreamConnection connection) {
      if (opening != this) {
        return;
      }
      if (connection.hasRoom()) {
        forget();
        ready.add(this);
        settle();
      }
    }

    @Override
    public void onRoom(Http2UpstreamConnection connection) {
      if (opening == this) {
        onReady(connection);
      } else {
        settle();
      }
    }

    @Override
    public void onClosed(Http2UpstreamConnection connection) {}

    private void onGone() {
      pool.loop.nanos();
      if (opening == this) {
        pool.connections.target().faults().accept(ConnectionErrors.NO_HTTP2);
        onFailed(ProblemResponse.UNREACHABLE);
      } else {
        forget();
      }
    }
  }
}
