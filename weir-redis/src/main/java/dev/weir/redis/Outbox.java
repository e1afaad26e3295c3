package dev.weir.redis;

import dev.weir.redis.link.Link;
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
 * What this node has to say to one server, or to one slot of a Cluster, in order.
 *
 * <p>Orders leave at the end of the turn of the lane that brought them or, while a call is out,
 * when it answers. So an idle node waits for nothing, and a busy one makes few, large calls. A full
 * batch is not held, nor is any while round trips use up much of the timeout.
 *
 * <p>An outbox for each lane was rejected: batches are smaller, and a refund made on one lane could
 * be overtaken by the same caller's next request on another.
 */
final class Outbox {
  private static final int BATCH_LINES = 256;
  private static final int MOST_CALLS = 16;
  private static final int MOST_WAITING = 65_536;

  /** A calendar misses when the server's clock is not what was thought. The miss tells the time. */
  private static final int TRIES = 3;

  private final Link link;
  private final Link.Script script;
  private final byte[][] slot;
  private final long quickNanos;
  private final Consumer<String> log;
  private final Runnable flush = this::flush;

  private final ArrayDeque<Order> waiting = new ArrayDeque<>();

  /** Refunds and renewals that wait for the server to come back. */
  private final ArrayDeque<Order> kept = new ArrayDeque<>();

  private int pauses;
  private int waitingLines;
  private int calls;
  private boolean quick = true;
  private @Nullable Executor flushingLane;

  /** The server's clock less {@link System#nanoTime}. This node's own is only the first guess. */
  private volatile long offsetMillis = System.currentTimeMillis() - System.nanoTime() / 1_000_000;

  Outbox(Link link, Link.Script script, String tag, Duration timeout, Consumer<String> log) {
    this.link = link;
    this.script = script;
    this.slot = new byte[][] {tag.getBytes(StandardCharsets.UTF_8)};
    this.quickNanos = timeout.toNanos() / 8;
    this.log = log;
  }

  void add(Order order) {
    add(order, false);
  }

  /** Adds an order ahead of those that wait, or behind them. */
  void add(Order order, boolean ahead) {
    Executor lane = order.lane == null ? link.timer() : order.lane;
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
      deliver(List.of(order), false);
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
    List<Order> orders = new ArrayList<>(Math.min(waiting.size(), BATCH_LINES));
    int lines = 0;
    while (lines < BATCH_LINES && !waiting.isEmpty()) {
      Order order = waiting.removeFirst();
      order.leaving();
      orders.add(order);
      lines += order.lines.length;
    }
    waitingLines -= lines;
    calls++;
    return new Call(orders, lines, 1);
  }

  /** Takes out the requests, and puts the rest aside. */
  private List<Order> clearWaiting() {
    List<Order> requests = new ArrayList<>();
    for (Order order : waiting) {
      (order.lane == null ? kept : requests).add(order);
    }
    waiting.clear();
    waitingLines = 0;
    return requests;
  }

  /** Wakes each lane once. */
  private void deliver(List<Order> orders, boolean decided) {
    IdentityHashMap<Executor, List<Order>> byLane = new IdentityHashMap<>(4);
    for (Order order : orders) {
      if (order.lane == null) {
        order.answered(decided);
      } else {
        byLane.computeIfAbsent(order.lane, lane -> new ArrayList<>()).add(order);
      }
    }
    byLane.forEach(
        (lane, own) -> {
          if (!offer(lane, () -> tell(own, decided)) && decided) {
            own.forEach(Order::abandon);
          }
        });
  }

  private void tell(List<Order> orders, boolean decided) {
    for (Order order : orders) {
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
    private final Batch batch;
    private final int lines;
    private final int attempt;
    private final long sentAt = System.nanoTime();
    private final CompletionStage<byte[]> answer;

    Call(List<Order> orders, int lines, int attempt) {
      this.batch = new Batch(orders, lines, sentAt / 1_000_000 + offsetMillis);
      this.lines = lines;
      this.attempt = attempt;
      this.answer = link.run(script, batch.keys, this::answeredLate, batch.argument);
    }

    void listen() {
      answer.whenComplete((bytes, failure) -> ended(bytes));
    }

    private void ended(byte @Nullable [] bytes) {
      long now = System.nanoTime();
      boolean decided = bytes != null && batch.read(bytes);
      if (bytes != null) {
        offsetMillis = Batch.millisOf(bytes) - now / 1_000_000;
        if (!decided && attempt < TRIES) {
          new Call(batch.orders, lines, attempt + 1).listen();
          return;
        }
      }
      deliver(batch.orders, decided);
      List<Order> givenUp = List.of();
      synchronized (Outbox.this) {
        calls--;
        quick = now - sentAt < quickNanos;
        if (bytes == null && (!quick || isAway())) {
          // Those held behind this call have used up part of their timeout already.
          givenUp = clearWaiting();
        }
        Outbox.this.notifyAll();
      }
      if (!givenUp.isEmpty()) {
        deliver(givenUp, false);
      }
      flush();
    }

    private void answeredLate(byte[] bytes) {
      if (batch.read(bytes)) {
        batch.orders.forEach(Order::abandon);
      }
    }
  }
}
