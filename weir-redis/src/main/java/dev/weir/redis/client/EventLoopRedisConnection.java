package dev.weir.redis.client;

import dev.weir.limit.IoThread;
import io.netty.bootstrap.Bootstrap;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one server from the thread that serves requests, so that a call crosses to no
 * other. It carries only calls that go well: while it is closed or behind, and after a redirect,
 * calls take the link's own connection. Only its thread may use it, but for {@link #checkDeadline}
 * and {@link #close}.
 */
final class EventLoopRedisConnection {
  private static final long NONE = Long.MIN_VALUE;
  private static final long REDIAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A firewall may have dropped a connection that has been quiet for longer, without a word. */
  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(60);

  private record Pending(long sentAt, CompletableFuture<byte[]> answer) {}

  private final RedisServer server;
  private final IoThread thread;
  private final RedisHealthMonitor watch;
  private final ArrayDeque<Pending> pending = new ArrayDeque<>();
  private volatile @Nullable RedisConnection connection;
  private volatile long oldestSentAt = NONE;
  private boolean dialing;
  private long usedAt = System.nanoTime() - REDIAL_NANOS;

  EventLoopRedisConnection(RedisServer server, IoThread thread, RedisHealthMonitor watch) {
    this.server = server;
    this.thread = thread;
    this.watch = watch;
  }

  /**
   * Runs the script, as {@link RedisClient#run} does.
   *
   * @param elsewhere runs it on the link's own connection
   */
  CompletableFuture<byte[]> call(
      RedisClient.Script script,
      byte[][] keys,
      byte[][] args,
      Consumer<byte[]> late,
      Supplier<CompletableFuture<byte[]>> elsewhere) {
    long now = System.nanoTime();
    RedisConnection open = connection;
    if (open == null || !open.isOpen() || now - usedAt > MAX_IDLE_NANOS) {
      redial(now);
      return elsewhere.get();
    }
    if (!pending.isEmpty() && pending.getFirst().answer.isDone()) {
      return elsewhere.get();
    }
    usedAt = now;
    Pending call = new Pending(now, new CompletableFuture<>());
    pending.add(call);
    oldestSentAt = pending.getFirst().sentAt;
    open.send(script.command(open.scripts.add(script), keys, args))
        .whenComplete((reply, failure) -> replied(call, (byte[]) reply, failure, late, elsewhere));
    return call.answer;
  }

  private void replied(
      Pending call,
      byte[] value,
      @Nullable Throwable failure,
      Consumer<byte[]> late,
      Supplier<CompletableFuture<byte[]>> elsewhere) {
    pending.remove(call);
    oldestSentAt = pending.isEmpty() ? NONE : pending.getFirst().sentAt;
    if (failure == null) {
      if (call.answer.isDone()) {
        late.accept(value);
      } else {
        server.health.answeredInTime();
        call.answer.complete(value);
      }
    } else if (!call.answer.isDone()) {
      failed(call, failure, elsewhere);
    }
  }

  private void failed(
      Pending call, Throwable failure, Supplier<CompletableFuture<byte[]>> elsewhere) {
    String reply = RedisCallException.reply(failure);
    if (RedisCallException.isRedirect(reply)) {
      elsewhere
          .get()
          .whenComplete(
              (value, again) -> {
                if (again != null) {
                  call.answer.completeExceptionally(again);
                } else {
                  call.answer.complete(value);
                }
              });
    } else {
      RedisCallException trouble = RedisCallException.of(failure);
      watch.tell(() -> watch.failed(server, reply, trouble));
      call.answer.completeExceptionally(trouble);
    }
  }

  /**
   * Has the thread fail the calls that are overdue. The link's loop keeps the time, since a timer
   * on this thread would cost a system call on each of its turns.
   *
   * @return when to check again, at the latest
   */
  long checkDeadline(long now) {
    long sentAt = oldestSentAt;
    if (sentAt != NONE && now - sentAt < watch.timeoutNanos) {
      return sentAt + watch.timeoutNanos;
    }
    if (sentAt == NONE) {
      return now + watch.timeoutNanos;
    }
    try {
      thread.execute(this::expire);
    } catch (RejectedExecutionException ended) {
      oldestSentAt = NONE;
    }
    return now + watch.timeoutNanos / 8;
  }

  /** It runs after the thread has read its sockets, so its own stall is not held against Redis. */
  private void expire() {
    long now = System.nanoTime();
    for (Pending call : List.copyOf(pending)) {
      if (now - call.sentAt >= watch.timeoutNanos && !call.answer.isDone()) {
        watch.tell(() -> watch.timedOut(server, call.sentAt));
        call.answer.completeExceptionally(watch.silence);
      }
      if (now - call.sentAt >= watch.timeoutNanos + RedisConnector.PATIENCE.toNanos()) {
        close();
      }
    }
  }

  private void redial(long now) {
    if (dialing || now - usedAt < REDIAL_NANOS) {
      return;
    }
    close();
    dialing = true;
    usedAt = now;
    server
        .dialBeside(thread.connector(Bootstrap.class))
        .whenCompleteAsync(
            (made, failure) -> {
              dialing = false;
              connection = made;
              if (watch.isStopped()) {
                close();
              }
            },
            thread);
  }

  void close() {
    RedisConnection open = connection;
    connection = null;
    if (open != null && open.isOpen()) {
      open.channel.close();
    }
  }
}
