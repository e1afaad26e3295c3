package dev.weir.gateway.upstream;

import dev.weir.gateway.http1.Http1Client;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One loop's idle connections to one server. The newest goes out first, so spare ones expire. */
final class Pool implements Http1Client.Home {
  /**
   * Common servers close a connection after 2 to 5 idle seconds, and a request that crosses that
   * close is lost. One that cannot be sent again takes only a connection that is well short of it.
   */
  private static final long SURELY_OPEN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final ArrayDeque<Http1Client> idle = new ArrayDeque<>();

  @Nullable Http1Client take(long now, boolean repeatable) {
    Http1Client connection = idle.pollLast();
    while (connection != null && !connection.isOpen()) {
      connection = idle.pollLast();
    }
    if (connection != null && !repeatable && now - connection.idleSince() > SURELY_OPEN_NANOS) {
      connection.abort();
      return null;
    }
    return connection;
  }

  @Override
  public void onIdle(Http1Client connection) {
    idle.addLast(connection);
  }

  @Override
  public void onClosed(Http1Client connection) {
    idle.removeFirstOccurrence(connection);
  }
}
