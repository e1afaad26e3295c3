package dev.weir.gateway.upstream;

import dev.weir.gateway.http1.Http1Client;
import dev.weir.gateway.loop.Loop;
import io.netty.channel.Channel;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** One loop's connections to one server. The newest idle one goes out first, so spares expire. */
final class Pool implements Http1Client.Home {
  /**
   * Common servers close a connection after 2 to 5 idle seconds, and a request that crosses that
   * close is lost. One that cannot be sent again takes only a connection that is well short of it.
   */
  private static final long SURELY_OPEN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final AtomicIntegerFieldUpdater<Pool> LEASES =
      AtomicIntegerFieldUpdater.newUpdater(Pool.class, "leases");

  final Connections connections;
  final Loop loop;
  private final ArrayDeque<Http1Client> idle = new ArrayDeque<>();
  private final AtomicBoolean offering = new AtomicBoolean();
  private @Nullable Http2Pool http2;
  private volatile int leases;

  Pool(Connections connections, Loop loop) {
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

  /** An idle connection, unless there is none or others are in line for it. */
  @Nullable Http1Client take(boolean repeatable) {
    Http1Client connection = connections.cap.waiting() == 0 ? newest() : null;
    if (connection != null && !repeatable && !isSurelyOpen(connection)) {
      connection.abort();
      return null;
    }
    return connection;
  }

  /** An order, yet to be placed, for an HTTP/1.1 connection that will come home to this pool. */
  Order order(boolean fresh, Lease.Borrower borrower) {
    Dial.Listener installer =
        new Dial.Listener() {
          @Override
          public void onConnected(Channel channel) {
            Http1Client connection = new Http1Client(loop, Pool.this);
            channel.pipeline().addLast(connection);
            borrower.onStream(connection);
          }

          @Override
          public void onFailed() {
            borrower.onUnreachable();
          }
        };
    return new Order(this, false, installer, fresh ? null : borrower::onStream);
  }

  private @Nullable Http1Client newest() {
    Http1Client connection = idle.pollLast();
    while (connection != null && !connection.isOpen()) {
      connection = idle.pollLast();
    }
    return connection;
  }

  private boolean isSurelyOpen(Http1Client connection) {
    return loop.now() - connection.idleSince() <= SURELY_OPEN_NANOS;
  }

  @Override
  public void onIdle(Http1Client connection) {
    idle.addLast(connection);
    offerSpares();
  }

  @Override
  public void onClosed(Http1Client connection) {
    idle.removeFirstOccurrence(connection);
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
      Http1Client spare = newest();
      if (spare != null) {
        Order heir = isSurelyOpen(spare) ? connections.cap.heirOf(this) : null;
        if (heir == null) {
          spare.abort();
        } else {
          heir.inherit(spare);
        }
      } else if (http2 == null || !http2.closeOneIdle()) {
        return;
      }
    }
  }
}
