package dev.weir.redis;

import dev.weir.limit.IoThread;
import dev.weir.redis.client.RedisClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What this node, or one of its threads, has to say to one server, or to one slot of a Cluster, in
 * order.
 *
 * <p>Requests leave at the end of the turn of the scheduler that brought them or, while a call is
 * out, when it replies. So an idle node waits for nothing, and a busy one makes few, large calls. A
 * full batch is not held, nor is any while round trips use up much of the timeout.
 */
final class RedisScriptBatcher {
  private static final int BATCH_OPERATIONS = 256;
  private static final int MAX_CALLS = 16;
  private static final int MAX_WAITING = 65_536;

  /** A calendar misses when the server's clock is not what was thought. The miss tells the time. */
  private static final int TRIES = 3;

  /** How long calls assume that a server which has refused a write is still full. */
  private static final long FULL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final RedisClient client;
  private final RedisClient.LuaScript script;
  private final byte[][] slot;

  /** The thread that makes its calls itself, and alone adds to it; null if it is shared. */
  private final @Nullable IoThread thread;

  private final PendingRedisRefunds changes;
  private final long quickNanos;
  private final Consumer<String> log;
  private final Runnable flush = this::flush;

  private final ArrayDeque<RedisScriptRequest> waiting = new ArrayDeque<>();

  /** Refunds and renewals that wait for the server to come back. */
  private final ArrayDeque<RedisScriptRequest> deferred = new ArrayDeque<>();

  private int pauses;
  private int waitingOperations;
  private int calls;
  private boolean quick = true;
  private @Nullable Executor flushScheduler;

  /** The server's clock less {@link System#nanoTime}. This node's own is only the first guess. */
  private volatile long offsetMillis = System.currentTimeMillis() - System.nanoTime() / 1_000_000;

  private volatile long fullUntil = System.nanoTime();

  RedisScriptBatcher(
      RedisClient client,
      RedisClient.LuaScript script,
      String tag,
      @Nullable IoThread thread,
      PendingRedisRefunds changes,
      Duration timeout,
      Consumer<String> log) {
    this.thread = thread;
    this.changes = changes;
    this.client = client;
    this.script = script;
    this.slot = new byte[][] {tag.getBytes(StandardCharsets.UTF_8)};
    this.quickNanos = timeout.toNanos() / 8;
    this.log = log;
  }

  void add(RedisScriptRequest request) {
    add(request, false);
  }

  /** Adds a request ahead of those that wait, or behind them. */
  void add(RedisScriptRequest request, boolean ahead) {
    Executor scheduler = request.scheduler == null ? client.timer() : request.scheduler;
    if (request.scheduler == null) {
      changes.add(request.operations, 1);
    }
    boolean full;
    synchronized (this) {
      boolean keep = request.scheduler == null && isUnavailable();
      full = (keep ? deferred.size() : waitingOperations) >= MAX_WAITING;
      if (!full) {
        if (keep) {
          deferred.add(request);
          return;
        }
        if (ahead) {
          waiting.addFirst(request);
        } else {
          waiting.addLast(request);
        }
        waitingOperations += request.operations.length;
        if (!maySend() || flushScheduler == scheduler) {
          return;
        }
        flushScheduler = scheduler;
      }
    }
    if (full) {
      deliver(List.of(request), false, false);
    } else if (!offer(scheduler, flush)) {
      flush();
    }
  }

  /** Sends what may go now. */
  void flush() {
    while (true) {
      InFlightBatch call;
      synchronized (this) {
        flushScheduler = null;
        while (!deferred.isEmpty() && !isUnavailable()) {
          waitingOperations += deferred.getLast().operations.length;
          waiting.addFirst(deferred.removeLast());
        }
        if (waiting.isEmpty() || !maySend()) {
          return;
        }
        call = nextCall();
      }
      call.listen();
    }
  }

  /** Waits until every call has ended, or until {@link System#nanoTime} reads the deadline. */
  synchronized void drain(long deadline) throws InterruptedException {
    while ((calls > 0 || !waiting.isEmpty()) && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** Holds back all that waits until {@link #resume}, which may come first. */
  synchronized void pause() {
    pauses++;
  }

  /** For a request whose reply is being delivered: the end of its call sends what was held back. */
  synchronized void resume() {
    pauses--;
  }

  private boolean isUnavailable() {
    return !client.reaches(slot);
  }

  private boolean maySend() {
    return calls == 0
        || (pauses <= 0 && calls < MAX_CALLS && (!quick || waitingOperations >= BATCH_OPERATIONS));
  }

  private InFlightBatch nextCall() {
    List<RedisScriptRequest> requests = new ArrayList<>(Math.min(waiting.size(), BATCH_OPERATIONS));
    int operations = 0;
    while (operations < BATCH_OPERATIONS && !waiting.isEmpty()) {
      RedisScriptRequest request = waiting.removeFirst();
      request.beforeSend();
      requests.add(request);
      operations += request.operations.length;
    }
    waitingOperations -= operations;
    calls++;
    return new InFlightBatch(requests, operations, 1);
  }

  /** Takes out the requests, and puts the rest aside. */
  private List<RedisScriptRequest> clearWaiting() {
    List<RedisScriptRequest> requests = new ArrayList<>();
    for (RedisScriptRequest request : waiting) {
      (request.scheduler == null ? deferred : requests).add(request);
    }
    waiting.clear();
    waitingOperations = 0;
    return requests;
  }

  /** Wakes each scheduler once. */
  private void deliver(List<RedisScriptRequest> requests, boolean decided, boolean onOwnThread) {
    if (onOwnThread) {
      notifyRequests(requests, decided);
      return;
    }
    IdentityHashMap<Executor, List<RedisScriptRequest>> byScheduler = new IdentityHashMap<>(4);
    for (RedisScriptRequest request : requests) {
      if (request.scheduler == null) {
        request.completed(decided);
        changes.add(request.operations, -1);
      } else {
        byScheduler.computeIfAbsent(request.scheduler, scheduler -> new ArrayList<>()).add(request);
      }
    }
    byScheduler.forEach(
        (scheduler, own) -> {
          if (!offer(scheduler, () -> notifyRequests(own, decided)) && decided) {
            own.forEach(RedisScriptRequest::abandon);
          }
        });
  }

  private void notifyRequests(List<RedisScriptRequest> requests, boolean decided) {
    for (RedisScriptRequest request : requests) {
      try {
        request.completed(decided);
      } catch (RuntimeException e) {
        // The requests behind it in the batch would otherwise wait for ever.
        log.accept("A request failed on the store's reply: " + e);
      }
    }
  }

  /** False if the scheduler has shut down. */
  private static boolean offer(Executor scheduler, Runnable step) {
    try {
      scheduler.execute(step);
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  /**
   * A batch in flight. It is sent under the batcher's lock, for order, and completed outside it.
   */
  private final class InFlightBatch {
    private final RedisScriptBatch batch;
    private final int operations;
    private final int attempt;
    private final long sentAt = System.nanoTime();
    private final CompletionStage<byte[]> reply;

    InFlightBatch(List<RedisScriptRequest> requests, int operations, int attempt) {
      this.batch =
          new RedisScriptBatch(
              requests, operations, sentAt / 1_000_000 + offsetMillis, sentAt - fullUntil < 0);
      this.operations = operations;
      this.attempt = attempt;
      this.reply = client.run(script, batch.keys, this::onLateReply, thread, batch.argument);
    }

    void listen() {
      reply.whenComplete(this::onReply);
    }

    /**
     * A thread's call may have taken the client's connection, and complete on the client's loop.
     */
    private void onReply(byte @Nullable [] bytes, @Nullable Throwable failure) {
      if (thread == null || thread.isCurrent()) {
        ended(bytes, failure);
      } else if (!offer(thread, () -> ended(bytes, failure)) && bytes != null) {
        onLateReply(bytes);
      }
    }

    private void ended(byte @Nullable [] bytes, @Nullable Throwable failure) {
      long now = System.nanoTime();
      if (failure != null && RedisClient.isOutOfMemory(failure) && !batch.serverFull) {
        fullUntil = now + FULL_NANOS;
        new InFlightBatch(batch.requests, operations, attempt).listen();
        return;
      }
      boolean decided = bytes != null && batch.read(bytes);
      if (bytes != null) {
        offsetMillis = RedisScriptBatch.millisOf(bytes) - now / 1_000_000;
        if (!decided && attempt < TRIES) {
          new InFlightBatch(batch.requests, operations, attempt + 1).listen();
          return;
        }
      }
      deliver(batch.requests, decided, thread != null);
      List<RedisScriptRequest> failed = List.of();
      synchronized (RedisScriptBatcher.this) {
        calls--;
        quick = now - sentAt < quickNanos;
        if (bytes == null && (!quick || isUnavailable())) {
          // Those held behind this call have used up part of their timeout already.
          failed = clearWaiting();
        }
        RedisScriptBatcher.this.notifyAll();
      }
      if (!failed.isEmpty()) {
        deliver(failed, false, thread != null);
      }
      flush();
    }

    private void onLateReply(byte[] bytes) {
      if (batch.read(bytes)) {
        batch.requests.forEach(RedisScriptRequest::abandon);
      }
    }
  }
}
