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
 * <p>Orders leave at the end of the turn of the lane that brought them or, while a call is out,
 * when it answers. So an idle node waits for nothing, and a busy one makes few, large calls. A full
 * batch is not held, nor is any while round trips use up much of the timeout.
 */
final class ScriptBatcher {
  private static final int BATCH_LINES = 256;
  private static final int MOST_CALLS = 16;
  private static final int MOST_WAITING = 65_536;

  /** A calendar misses when the server's clock is not what was thought. The miss tells the time. */
  private static final int TRIES = 3;

  /** How long calls assume that a server which has refused a write is still full. */
  private static final long FULL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final RedisClient link;
  private final RedisClient.Script script;
  private final byte[][] slot;

  /** The thread that makes its calls itself, and alone adds to it; null if it is shared. */
  private final @Nullable IoThread thread;

  private final UnconfirmedChanges changes;
  private final long quickNanos;
  private final Consumer<String> log;
  private final Runnable flush = this::flush;

  private final ArrayDeque<ScriptRequest> waiting = new ArrayDeque<>();

  /** Refunds and renewals that wait for the server to come back. */
  private final ArrayDeque<ScriptRequest> kept = new ArrayDeque<>();

  private int pauses;
  private int waitingLines;
  private int calls;
  private boolean quick = true;
  private @Nullable Executor flushingLane;

  /** The server's clock less {@link System#nanoTime}. This node's own is only the first guess. */
  private volatile long offsetMillis = System.currentTimeMillis() - System.nanoTime() / 1_000_000;

  private volatile long fullUntil = System.nanoTime();

  ScriptBatcher(
      RedisClient link,
      RedisClient.Script script,
      String tag,
      @Nullable IoThread thread,
      UnconfirmedChanges changes,
      Duration timeout,
      Consumer<String> log) {
    this.thread = thread;
    this.changes = changes;
    this.link = link;
    this.script = script;
    this.slot = new byte[][] {tag.getBytes(StandardCharsets.UTF_8)};
    this.quickNanos = timeout.toNanos() / 8;
    this.log = log;
  }

  void add(ScriptRequest order) {
    add(order, false);
  }

  /** Adds an order ahead of those that wait, or behind them. */
  void add(ScriptRequest order, boolean ahead) {
    Executor lane = order.lane == null ? link.timer() : order.lane;
    if (order.lane == null) {
      changes.add(order.lines, 1);
    }
    boolean full;
    synchronized (this) {
      boolean keep = order.lane == null && isAway();
      full = (keep ? kept.size() : waitingLines) >= MOST_WAITING;
      if (!full) {
        if (keep) {
          kept.add(order);
          return;
        }
        if (ahead) {
          waiting.addFirst(order);
        } else {
          waiting.addLast(order);
        }
        waitingLines += order.lines.length;
        if (!maySend() || flushingLane == lane) {
          return;
        }
        flushingLane = lane;
      }
    }
    if (full) {
      deliver(List.of(order), false, false);
    } else if (!offer(lane, flush)) {
      flush();
    }
  }

  /** Sends what may go now. */
  void flush() {
    while (true) {
      Call call;
      synchronized (this) {
        flushingLane = null;
        while (!kept.isEmpty() && !isAway()) {
          waitingLines += kept.getLast().lines.length;
          waiting.addFirst(kept.removeLast());
        }
        if (waiting.isEmpty() || !maySend()) {
          return;
        }
        call = nextCall();
      }
      call.listen();
    }
  }

  /** Waits until all has been answered, or until {@link System#nanoTime} reads the deadline. */
  synchronized void drain(long deadline) throws InterruptedException {
    while ((calls > 0 || !waiting.isEmpty()) && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** Holds back all that waits until {@link #resume}, which may come first. */
  synchronized void pause() {
    pauses++;
  }

  /** For an order that is being answered: the end of its call sends what was held back. */
  synchronized void resume() {
    pauses--;
  }

  private boolean isAway() {
    return !link.reaches(slot);
  }

  private boolean maySend() {
    return calls == 0
        || (pauses <= 0 && calls < MOST_CALLS && (!quick || waitingLines >= BATCH_LINES));
  }

  private Call nextCall() {
    List<ScriptRequest> orders = new ArrayList<>(Math.min(waiting.size(), BATCH_LINES));
    int lines = 0;
    while (lines < BATCH_LINES && !waiting.isEmpty()) {
      ScriptRequest order = waiting.removeFirst();
      order.leaving();
      orders.add(order);
      lines += order.lines.length;
    }
    waitingLines -= lines;
    calls++;
    return new Call(orders, lines, 1);
  }

  /** Takes out the requests, and puts the rest aside. */
  private List<ScriptRequest> clearWaiting() {
    List<ScriptRequest> requests = new ArrayList<>();
    for (ScriptRequest order : waiting) {
      (order.lane == null ? kept : requests).add(order);
    }
    waiting.clear();
    waitingLines = 0;
    return requests;
  }

  /** Wakes each lane once. */
  private void deliver(List<ScriptRequest> orders, boolean decided, boolean onOwnThread) {
    if (onOwnThread) {
      tell(orders, decided);
      return;
    }
    IdentityHashMap<Executor, List<ScriptRequest>> byLane = new IdentityHashMap<>(4);
    for (ScriptRequest order : orders) {
      if (order.lane == null) {
        order.answered(decided);
        changes.add(order.lines, -1);
      } else {
        byLane.computeIfAbsent(order.lane, lane -> new ArrayList<>()).add(order);
      }
    }
    byLane.forEach(
        (lane, own) -> {
          if (!offer(lane, () -> tell(own, decided)) && decided) {
            own.forEach(ScriptRequest::abandon);
          }
        });
  }

  private void tell(List<ScriptRequest> orders, boolean decided) {
    for (ScriptRequest order : orders) {
      try {
        order.answered(decided);
      } catch (RuntimeException e) {
        // The requests behind it in the batch would otherwise wait for ever.
        log.accept("A request failed on hearing from the store: " + e);
      }
    }
  }

  /** False if the lane has shut down. */
  private static boolean offer(Executor lane, Runnable step) {
    try {
      lane.execute(step);
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  /** A batch on its way. It is sent under the outbox's lock, for order, and heard outside it. */
  private final class Call {
    private final ScriptBatch batch;
    private final int lines;
    private final int attempt;
    private final long sentAt = System.nanoTime();
    private final CompletionStage<byte[]> answer;

    Call(List<ScriptRequest> orders, int lines, int attempt) {
      this.batch =
          new ScriptBatch(orders, lines, sentAt / 1_000_000 + offsetMillis, sentAt - fullUntil < 0);
      this.lines = lines;
      this.attempt = attempt;
      this.answer = link.run(script, batch.keys, this::answeredLate, thread, batch.argument);
    }

    void listen() {
      answer.whenComplete(this::heard);
    }

    /** A thread's call may have taken the link's connection, and be answered on the link's loop. */
    private void heard(byte @Nullable [] bytes, @Nullable Throwable failure) {
      if (thread == null || thread.isCurrent()) {
        ended(bytes, failure);
      } else if (!offer(thread, () -> ended(bytes, failure)) && bytes != null) {
        answeredLate(bytes);
      }
    }

    private void ended(byte @Nullable [] bytes, @Nullable Throwable failure) {
      long now = System.nanoTime();
      if (failure != null && RedisClient.isOutOfMemory(failure) && !batch.serverFull) {
        fullUntil = now + FULL_NANOS;
        new Call(batch.orders, lines, attempt).listen();
        return;
      }
      boolean decided = bytes != null && batch.read(bytes);
      if (bytes != null) {
        offsetMillis = ScriptBatch.millisOf(bytes) - now / 1_000_000;
        if (!decided && attempt < TRIES) {
          new Call(batch.orders, lines, attempt + 1).listen();
          return;
        }
      }
      deliver(batch.orders, decided, thread != null);
      List<ScriptRequest> givenUp = List.of();
      synchronized (ScriptBatcher.this) {
        calls--;
        quick = now - sentAt < quickNanos;
        if (bytes == null && (!quick || isAway())) {
          // Those held behind this call have used up part of their timeout already.
          givenUp = clearWaiting();
        }
        ScriptBatcher.this.notifyAll();
      }
      if (!givenUp.isEmpty()) {
        deliver(givenUp, false, thread != null);
      }
      flush();
    }

    private void answeredLate(byte[] bytes) {
      if (batch.read(bytes)) {
        batch.orders.forEach(ScriptRequest::abandon);
      }
    }
  }
}
