package dev.weir.redis.client;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.IoThread;
import dev.weir.share.RedisUrl.RedisAddress;
import dev.weir.share.RedisUrl.RedisCredentials;
import io.netty.bootstrap.Bootstrap;
import java.net.SocketAddress;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One Redis or Sentinel process, and the client's own connection to it, which is made when it is
 * needed. Only the client's loop may use it, but for {@link #directFrom} and its final fields.
 */
final class RedisServer {
  final RedisAddress address;
  final RedisServerHealth health = new RedisServerHealth();

  private final RedisConnector connector;
  private final RedisCredentials login;
  private final int database;
  private final Queue<RedisCommand> unsent = new ArrayDeque<>();
  private final Map<IoThread, EventLoopRedisConnection> direct = new ConcurrentHashMap<>();
  private volatile @Nullable RedisConnection connection;
  private boolean connecting;

  RedisServer(
      RedisConnector connector, RedisAddress address, RedisCredentials login, int database) {
    this.connector = connector;
    this.address = address;
    this.login = login;
    this.database = database;
  }

  /** Sends the command at most once, in its turn, unless it is withdrawn first. */
  void send(RedisCommand command) {
    RedisConnection open = connection;
    if (open != null && open.isOpen()) {
      open.send(command);
      return;
    }
    unsent.add(command);
    if (!connecting) {
      connection = null;
      connecting = true;
      connector
          .connect(address, login, database)
          .whenCompleteAsync(this::connected, connector.loop);
    }
  }

  /** Whether the script must be sent whole. From then on it need not, on this connection. */
  boolean lacks(RedisClient.LuaScript script) {
    RedisConnection open = connection;
    return open == null || !open.isOpen() || open.scripts.add(script);
  }

  /** Drops the command if it is still waiting for a connection. */
  void withdraw(RedisCommand command) {
    unsent.remove(command);
  }

  /** Asks about the topology, which no request waits for. */
  RedisCommand ask(String... words) {
    RedisCommand command = RedisCommand.of(words);
    send(command);
    // A connection that is being made has its own time limits.
    long patience = RedisConnector.CONNECTION_TIMEOUT.toNanos() * (connecting ? 3 : 1);
    connector.loop.schedule(
        () -> {
          if (!command.isDone()) {
            command.completeExceptionally(new RedisCallException("it does not respond"));
            disconnect();
          }
        },
        patience,
        TimeUnit.NANOSECONDS);
    return command;
  }

  /** This thread's own connection, which only that thread may ask for. */
  EventLoopRedisConnection directFrom(IoThread thread, RedisHealthMonitor monitor) {
    EventLoopRedisConnection known = direct.get(thread);
    return known != null
        ? known
        : direct.computeIfAbsent(thread, t -> new EventLoopRedisConnection(this, t, monitor));
  }

  Collection<EventLoopRedisConnection> directConnections() {
    return direct.values();
  }

  /** Connects another loop to where the client's own connection leads, with no name to resolve. */
  CompletableFuture<RedisConnection> connectFromLoop(@Nullable Bootstrap bootstrap) {
    RedisConnection own = connection;
    SocketAddress socket = own == null ? null : own.channel.remoteAddress();
    return bootstrap == null || socket == null
        ? CompletableFuture.failedFuture(new RedisCallException("the link has no connection"))
        : connector.connect(bootstrap, socket, address, login, database);
  }

  /** The next command connects again, and resolves the name again. */
  void disconnect() {
    RedisConnection old = connection;
    connection = null;
    if (old != null) {
      old.channel.close();
    }
    direct.values().forEach(EventLoopRedisConnection::close);
  }

  private void connected(@Nullable RedisConnection made, @Nullable Throwable failure) {
    connecting = false;
    connection = made;
    List<RedisCommand> waiting = List.copyOf(unsent);
    unsent.clear();
    if (made != null) {
      waiting.forEach(made::send);
    } else {
      RedisCallException error = RedisCallException.of(requireNonNull(failure));
      health.lost(error);
      waiting.forEach(command -> command.completeExceptionally(error));
    }
  }
}
