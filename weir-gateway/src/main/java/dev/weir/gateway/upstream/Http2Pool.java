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
  /** New requests keep a shared dial wanted, so one that hangs is begun again after this long. */
  private static final long REDIAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final ConnectionPool pool;
  private final List<Shared> ready = new ArrayList<>();
  private final Set<Seat> standing = new LinkedHashSet<>();
  private @Nullable Shared opening;

  Http2Pool(ConnectionPool pool) {
    this.pool = pool;
  }

  /** A claim that is yet to be {@linkplain Seat#take taken}. */
  Seat seat(ServerLease.Borrower borrower) {
    return new Seat(borrower);
  }

  boolean closeOneIdle() {
    for (Shared shared : ready) {
      if (shared.seated == 0) {
        shared.close();
        return true;
      }
    }
    return false;
  }

  private @Nullable Shared withRoom() {
    for (int i = 0; i < ready.size(); i++) {
      if (ready.get(i).hasRoom()) {
        return ready.get(i);
      }
    }
    return null;
  }

  /** Seats those who stand, and sees to it that a connection is on its way just if some remain. */
  private void settle() {
    Shared shared;
    while (!standing.isEmpty() && (shared = withRoom()) != null) {
      Seat first = standing.iterator().next();
      standing.remove(first);
      first.sitIn(shared);
    }
    if (standing.isEmpty() && opening != null) {
      opening.close();
    } else if (!standing.isEmpty() && opening == null) {
      Shared next = new Shared();
      opening = next;
      // Another loop's connection may never fall idle, so a loop's first one does not wait for it.
      if (!next.order.place(ready.isEmpty())) {
        next.close();
        turnAway(borrower -> borrower.onNoStream(ProblemResponse.BUSY));
      }
    }
  }

  private void turnAway(Consumer<ServerLease.Borrower> news) {
    for (Seat seat : List.copyOf(standing)) {
      if (standing.remove(seat)) {
        news.accept(seat.borrower);
      }
    }
  }

  /** One request's place on a connection. */
  final class Seat implements PendingStream {
    private final ServerLease.Borrower borrower;
    private @Nullable Shared shared;

    private Seat(ServerLease.Borrower borrower) {
      this.borrower = borrower;
    }

    void take() {
      Shared free = standing.isEmpty() ? withRoom() : null;
      if (free != null) {
        sitIn(free);
      } else if (isInLine() && standing.size() >= pool.connections.cap.maxWaiting()) {
        borrower.onNoStream(ProblemResponse.BUSY);
      } else {
        standing.add(this);
        settle();
      }
    }

    private void sitIn(Shared free) {
      shared = free;
      free.seated++;
      borrower.onStream(requireNonNull(free.client).openStream());
    }

    private boolean isInLine() {
      return opening != null && opening.order.isWaiting();
    }

    @Override
    public boolean isWaiting() {
      return isInLine() && standing.contains(this);
    }

    @Override
    public boolean isDialling() {
      return !isInLine() && standing.contains(this);
    }

    @Override
    public void cancel() {
      if (shared != null) {
        if (--shared.seated == 0) {
          pool.offerSpares();
        }
        shared = null;
      } else if (standing.remove(this) && standing.isEmpty() && opening != null) {
        opening.close();
      }
    }
  }

  /** One connection, from the order for it to its end. */
  private final class Shared implements ConnectAttempt.Listener, Http2UpstreamConnection.Home {
    private final ConnectionRequest order = new ConnectionRequest(pool, true, this, null);
    private final Deadline patience = pool.loop.deadline(this::redial);
    private @Nullable Http2UpstreamConnection client;
    private int seated;

    Shared() {
      patience.set(pool.loop.now() + REDIAL_NANOS);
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
      patience.cancel();
      ready.remove(this);
      if (opening == this) {
        opening = null;
      }
    }

    private void redial() {
      if (order.isWaiting()) {
        patience.set(pool.loop.now() + REDIAL_NANOS);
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
      turnAway(borrower -> borrower.onNoStream(why));
    }

    @Override
    public void onError(Throwable cause) {
      close();
      turnAway(borrower -> borrower.onError(cause));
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
