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
 * other. It carries only calls that succeed: while it is closed or behind, and after a redirect,
 * calls take the client's own connection. Only its thread may use it, but for {@link
 * #checkDeadline} and {@link #close}.
 */
final class EventLoopRedisConnection {
  private static final long NONE = Long.MIN_VALUE;
  private static final long RECONNECT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A firewall may have dropped a connection that has been quiet for longer, without a word. */
  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(60);

  private record PendingReply(long sentAt, CompletableFuture<byte[]> result) {}

  private final RedisServer server;
  private final IoThread thread;
  private final RedisHealthMonitor monitor;
  private final ArrayDeque<PendingReply> pending = new ArrayDeque<>();
  private volatile @Nullable RedisConnection connection;
  private volatile long oldestSentAt = NONE;
  private boolean connecting;
  private long usedAt = System.nanoTime() - RECONNECT_NANOS;

  EventLoopRedisConnection(RedisServer server, IoThread thread, RedisHealthMonitor monitor) {
    this.server = server;
    this.thread = thread;
    this.monitor = monitor;
  }

  /**
   * Runs the script, as {@link RedisClient#run} does.
   *
   * @param viaSharedConnection runs it on the client's own connection
   */
  CompletableFuture<byte[]> call(
      RedisClient.LuaScript script,
      byte[][] keys,
      byte[][] args,
      Consumer<byte[]> late,
      Supplier<CompletableFuture<byte[]>> viaSharedConnection) {
    long now = System.nanoTime();
    RedisConnection open = connection;
    if (open == null || !open.isOpen() || now - usedAt > MAX_IDLE_NANOS) {
      reconnect(now);
      return viaSharedConnection.get();
    }
    if (!pending.isEmpty() && pending.getFirst().result.isDone()) {
      return viaSharedConnection.get();
    }
    usedAt = now;
    PendingReply call = new PendingReply(now, new CompletableFuture<>());
    pending.add(call);
    oldestSentAt = pending.getFirst().sentAt;
    open.send(script.command(open.scripts.add(script), keys, args))
        .whenComplete(
            (reply, failure) -> replied(call, (byte[]) reply, failure, late, viaSharedConnection));
    return call.result;
  }

  private void replied(
      PendingReply call,
      byte[] value,
      @Nullable Throwable failure,
      Consumer<byte[]> late,
      Supplier<CompletableFuture<byte[]>> viaSharedConnection) {
    pending.remove(call);
    oldestSentAt = pending.isEmpty() ? NONE : pending.getFirst().sentAt;
    if (failure == null) {
      if (call.result.isDone()) {
        late.accept(value);
      } else {
        server.health.repliedInTime();
        call.result.complete(value);
      }
    } else if (!call.result.isDone()) {
      failed(call, failure, viaSharedConnection);
    }
  }

  private void failed(
      PendingReply call,
      Throwable failure,
      Supplier<CompletableFuture<byte[]>> viaSharedConnection) {
    String reply = RedisCallException.reply(failure);
    if (RedisCallException.isRedirect(reply)) {
      viaSharedConnection
          .get()
          .whenComplete(
              (value, again) -> {
                if (again != null) {
                  call.result.completeExceptionally(again);
                } else {
                  call.result.complete(value);
                }
              });
    } else {
      RedisCallException error = RedisCallException.of(failure);
      monitor.execute(() -> monitor.failed(server, reply, error));
      call.result.completeExceptionally(error);
    }
  }

  /**
   * Has the thread fail the calls that are overdue. The client's loop keeps the time, since a timer
   * on this thread would cost a system call on each of its turns.
   *
   * @return when to check again, at the latest
   */
  long checkDeadline(long now) {
    long sentAt = oldestSentAt;
    if (sentAt != NONE && now - sentAt < monitor.timeoutNanos) {
      return sentAt + monitor.timeoutNanos;
    }
    if (sentAt == NONE) {
      return now + monitor.timeoutNanos;
    }
    try {
      thread.execute(this::expire);
    } catch (RejectedExecutionException ended) {
      oldestSentAt = NONE;
    }
    return now + monitor.timeoutNanos / 8;
  }

  /** It runs after the thread has read its sockets, so its own stall is not held against Redis. */
  private void expire() {
    long now = System.nanoTime();
    for (PendingReply call : List.copyOf(pending)) {
      if (now - call.sentAt >= monitor.timeoutNanos && !call.result.isDone()) {
        monitor.execute(() -> monitor.timedOut(server, call.sentAt));
        call.result.completeExceptionally(monitor.timeoutError);
      }
      if (now - call.sentAt >= monitor.timeoutNanos + RedisConnector.CONNECTION_TIMEOUT.toNanos()) {
        close();
      }
    }
  }

  private void reconnect(long now) {
    if (connecting || now - usedAt < RECONNECT_NANOS) {
      return;
    }
    close();
    connecting = true;
    usedAt = now;
    server
        .connectFromLoop(thread.connector(Bootstrap.class))
        .whenCompleteAsync(
            (made, failure) -> {
              connecting = false;
              connection = made;
              if (monitor.isStopped()) {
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
