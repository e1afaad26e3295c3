package dev.weir.redis.link;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ByteArrayOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a script. It is sent again only after a reply that says that it did not run. Its time
 * counts from when the I/O thread takes it up, so a stall of that thread is not held against Redis.
 */
final class Call implements Runnable {
  private static final int MOST_REDIRECTS = 5;
  private static final long TRY_AGAIN_MILLIS = 5;

  final CompletableFuture<byte[]> answer = new CompletableFuture<>();
  private final Watch watch;
  private final Link.Script script;
  private final byte[][] keys;
  private final byte[][] args;
  private final Consumer<byte[]> late;
  private Server server;
  private @Nullable AsyncCommand<byte[], byte[], byte[]> command;
  private @Nullable Future<?> timeout;
  private long sentNanos;
  private int redirects;

  Call(
      Watch watch,
      Server server,
      Link.Script script,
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
    boolean eval = server.scripts.add(script) || whole;
    CommandArgs<byte[], byte[]> words = new CommandArgs<>(ByteArrayCodec.INSTANCE);
    words.add(eval ? script.lua : script.sha).add(keys.length);
    for (byte[] key : keys) {
      words.add(key);
    }
    for (byte[] arg : args) {
      words.add(arg);
    }
    command = command(eval ? CommandType.EVAL : CommandType.EVALSHA, words);
    command.whenComplete(this::replied);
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
    String reply = Trouble.reply(failure);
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
        watch.topology.refresh();
      } else if (!answer.isDone()) {
        server.send(command(CommandType.ASKING, new CommandArgs<>(ByteArrayCodec.INSTANCE)));
      }
      // ASKING covers one command, so it must not be spent on a NOSCRIPT.
      send(!moved);
    } else {
      Trouble trouble = Trouble.of(failure);
      watch.failed(server, reply, trouble);
      stopClock();
      answer.completeExceptionally(trouble);
    }
  }

  /** Starts over at the slot's owner, which redirects again if it must. */
  private void tryAgain() {
    Server owner = watch.topology.owner(keys);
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

  private static AsyncCommand<byte[], byte[], byte[]> command(
      CommandType type, CommandArgs<byte[], byte[]> words) {
    return new AsyncCommand<>(
        new Command<>(type, new ByteArrayOutput<>(ByteArrayCodec.INSTANCE), words));
  }
}
