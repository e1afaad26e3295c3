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
final class ScriptCall implements Runnable {
  private static final int MOST_REDIRECTS = 5;
  private static final long TRY_AGAIN_MILLIS = 5;

  final CompletableFuture<byte[]> answer = new CompletableFuture<>();
  private final RedisHealthMonitor watch;
  private final RedisClient.Script script;
  private final byte[][] keys;
  private final byte[][] args;
  private final Consumer<byte[]> late;
  private RedisServer server;
  private @Nullable RedisCommand command;
  private @Nullable Future<?> timeout;
  private long sentNanos;
  private int redirects;

  ScriptCall(
      RedisHealthMonitor watch,
      RedisServer server,
      RedisClient.Script script,
      byte[][] keys,
      byte[][] args,
      Consumer<byte[]> late) {
    this.watch = watch;
    this.server = server;
    this.script = script;
    this.keys = keys;
    this.args = args;
    this.late = late;
  }

  @Override
  public void run() {
    send(false);
    timeout = watch.loop.schedule(this::timedOut, watch.timeoutNanos, TimeUnit.NANOSECONDS);
  }

  private void send(boolean whole) {
    if (answer.isDone()) {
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
    } else if (answer.isDone()) {
      late.accept(value);
    } else {
      server.health.answeredInTime();
      stopClock();
      answer.complete(value);
    }
  }

  private void failed(Throwable failure) {
    String reply = RedisCallException.reply(failure);
    boolean moved = reply.startsWith("MOVED ");
    if (reply.startsWith("NOSCRIPT")) {
      send(true);
    } else if (reply.startsWith("TRYAGAIN")) {
      server.health.answeredInTime();
      command = null;
      watch.loop.schedule(this::tryAgain, TRY_AGAIN_MILLIS, TimeUnit.MILLISECONDS);
    } else if ((moved || reply.startsWith("ASK ")) && redirects++ < MOST_REDIRECTS) {
      server = watch.topology.redirect(reply, server);
      if (moved) {
        watch.topology.moved(reply, server);
      } else if (!answer.isDone()) {
        server.send(RedisCommand.of("ASKING"));
      }
      // ASKING covers one command, so it must not be spent on a NOSCRIPT.
      send(!moved);
    } else {
      RedisCallException trouble = RedisCallException.of(failure);
      watch.failed(server, reply, trouble);
      stopClock();
      answer.completeExceptionally(trouble);
    }
  }

  /** Starts over at the slot's owner, which redirects again if it must. */
  private void tryAgain() {
    RedisServer owner = watch.topology.owner(keys);
    server = owner == null ? server : owner;
    redirects = 0;
    send(false);
  }

  private void timedOut() {
    if (!answer.isDone()) {
      if (command != null) {
        server.withdraw(command);
        watch.timedOut(server, sentNanos);
      }
      answer.completeExceptionally(watch.silence);
    }
  }

  private void stopClock() {
    if (timeout != null) {
      timeout.cancel(false);
    }
  }
}
