package dev.weir.redis.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a script. It is sent again only after a reply that says that it did not run. Its time
 * counts from when the I/O thread takes it up, so a stall of that thread is not held against Redis.
 */
final class RedisScriptCall implements Runnable {
  private static final int MAX_REDIRECTS = 5;
  private static final long TRY_AGAIN_MILLIS = 5;

  final CompletableFuture<byte[]> result = new CompletableFuture<>();
  private final RedisHealthMonitor monitor;
  private final RedisClient.LuaScript script;
  private final byte[][] keys;
  private final byte[][] args;
  private final Consumer<byte[]> late;
  private RedisServer server;
  private @Nullable RedisCommand command;
  private @Nullable Future<?> timeout;
  private long sentNanos;
  private int redirects;

  RedisScriptCall(
      RedisHealthMonitor monitor,
      RedisServer server,
      RedisClient.LuaScript script,
      byte[][] keys,
      byte[][] args,
      Consumer<byte[]> late) {
    this.monitor = monitor;
    this.server = server;
    this.script = script;
    this.keys = keys;
    this.args = args;
    this.late = late;
  }

  @Override
  public void run() {
    send(false);
    timeout = monitor.loop.schedule(this::timedOut, monitor.timeoutNanos, TimeUnit.NANOSECONDS);
  }

  private void send(boolean whole) {
    if (result.isDone()) {
      return;
    }
    command = script.command(server.lacks(script) || whole, keys, args);
    command.whenComplete((reply, failure) -> replied((byte[]) reply, failure));
    sentNanos = System.nanoTime();
    server.send(command);
  }

  private void replied(byte[] value, @Nullable Throwable failure) {
    if (failure != null) {
      failed(failure);
    } else if (result.isDone()) {
      late.accept(value);
    } else {
      server.health.repliedInTime();
      stopClock();
      result.complete(value);
    }
  }

  private void failed(Throwable failure) {
    String reply = RedisCallException.reply(failure);
    boolean moved = reply.startsWith("MOVED ");
    if (reply.startsWith("NOSCRIPT")) {
      send(true);
    } else if (reply.startsWith("TRYAGAIN")) {
      server.health.repliedInTime();
      command = null;
      monitor.loop.schedule(this::tryAgain, TRY_AGAIN_MILLIS, TimeUnit.MILLISECONDS);
    } else if ((moved || reply.startsWith("ASK ")) && redirects++ < MAX_REDIRECTS) {
      server = monitor.topology.redirect(reply, server);
      if (moved) {
        monitor.topology.moved(reply, server);
      } else if (!result.isDone()) {
        server.send(RedisCommand.of("ASKING"));
      }
      // ASKING covers one command, so it must not be spent on a NOSCRIPT.
      send(!moved);
    } else {
      RedisCallException error = RedisCallException.of(failure);
      monitor.failed(server, reply, error);
      stopClock();
      result.completeExceptionally(error);
    }
  }

  /** Starts over at the slot's owner, which redirects again if it must. */
  private void tryAgain() {
    RedisServer owner = monitor.topology.owner(keys);
    server = owner == null ? server : owner;
    redirects = 0;
    send(false);
  }

  private void timedOut() {
    if (!result.isDone()) {
      if (command != null) {
        server.withdraw(command);
        monitor.timedOut(server, sentNanos);
      }
      result.completeExceptionally(monitor.timeoutError);
    }
  }

  private void stopClock() {
    if (timeout != null) {
      timeout.cancel(false);
    }
  }
}
