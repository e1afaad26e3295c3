package dev.weir.redis.link;

import dev.weir.share.RedisUrl.Address;
import dev.weir.share.RedisUrl.Login;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One Redis or Sentinel process, and a connection to it that is made when it is needed. */
final class Server {
  final Address address;
  final Health health = new Health();

  /** The scripts that were sent whole on this connection. */
  final Set<Link.Script> scripts = new HashSet<>();

  private final Dialer dialer;
  private final Login login;
  private final int database;
  private final Queue<AsyncCommand<byte[], byte[], ?>> unsent = new ArrayDeque<>();
  private @Nullable StatefulRedisConnection<byte[], byte[]> connection;
  private boolean dialing;

  Server(Dialer dialer, Address address, Login login, int database) {
    this.dialer = dialer;
    this.address = address;
    this.login = login;
    this.database = database;
  }

  /** Sends the command at most once, in its turn, unless it is withdrawn first. */
  void send(AsyncCommand<byte[], byte[], ?> command) {
    if (connection != null && connection.isOpen()) {
      connection.dispatch(command);
      return;
    }
    unsent.add(command);
    if (!dialing) {
      hangUp();
      dialing = true;
      dialer.dial(address, login, database).whenCompleteAsync(this::dialed, dialer.loop);
    }
  }

  /** Drops the command if it is still waiting for a connection. */
  void withdraw(AsyncCommand<byte[], byte[], ?> command) {
    unsent.remove(command);
  }

  /** Asks about the topology, which no caller waits for. */
  CompletableFuture<List<Object>> ask(CommandType type, String... words) {
    CommandArgs<byte[], byte[]> args = new CommandArgs<>(ByteArrayCodec.INSTANCE);
    for (String word : words) {
      args.add(word.getBytes(StandardCharsets.UTF_8));
    }
    AsyncCommand<byte[], byte[], List<Object>> command =
        new AsyncCommand<>(
            new Command<>(type, new NestedMultiOutput<>(ByteArrayCodec.INSTANCE), args));
    send(command);
    // A connection that is being made has its own time limits.
    long patience = Dialer.PATIENCE.toNanos() * (dialing ? 3 : 1);
    dialer.loop.schedule(
        () -> {
          if (!command.isDone()) {
            command.completeExceptionally(new Trouble("it does not answer"));
            hangUp();
          }
        },
        patience,
        TimeUnit.NANOSECONDS);
    return command;
  }

  /** The next command connects again, and resolves the name again. */
  void hangUp() {
    StatefulRedisConnection<byte[], byte[]> old = connection;
    connection = null;
    if (old != null) {
      scripts.clear();
      old.closeAsync();
    }
  }

  private void dialed(
      @Nullable StatefulRedisConnection<byte[], byte[]> made, @Nullable Throwable failure) {
    dialing = false;
    connection = made;
    List<AsyncCommand<byte[], byte[], ?>> waiting = List.copyOf(unsent);
    unsent.clear();
    if (failure == null) {
      waiting.forEach(this::send);
    } else {
      Trouble trouble = Trouble.of(failure);
      scripts.clear();
      health.lost(trouble);
      waiting.forEach(command -> command.completeExceptionally(trouble));
    }
  }
}
