package dev.weir.bench;

import dev.weir.bench.SelectorLoop.MessageConnection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Requests that arrive at random, whatever became of the last ones, on as many connections as that
 * takes. One in ten is important. Latency counts from when a request was due.
 */
final class PoissonLoad {
  /** What became of the requests that were due in one span of time. */
  static final class LoadTotals {
    private final List<Long> latencies = new ArrayList<>();
    private int sent;
    private int important;
    private int importantPassed;

    int good() {
      return latencies.size();
    }

    /** Shed, failed or never answered. */
    int lost() {
      return sent - good();
    }

    double importantShare() {
      return (double) importantPassed / important;
    }

    double p99Millis() {
      latencies.sort(null);
      return latencies.isEmpty() ? Double.NaN : latencies.get((int) (0.99 * (good() - 1))) / 1e6;
    }
  }

  private record ScheduledRequest(long dueNanos, boolean important, LoadTotals tally) {}

  private final SelectorLoop board;
  private final int port;
  private final String path;
  private final Random random = new Random(2);
  private final Deque<MessageConnection> idle = new ArrayDeque<>();
  private final Map<MessageConnection, ScheduledRequest> calls = new HashMap<>();

  PoissonLoad(SelectorLoop board, int port, String path) {
    this.board = board;
    this.port = port;
    this.path = path;
  }

  /** Plans a span of load. The tally fills as the board runs. */
  LoadTotals plan(double perSecond, long fromNanos, long toNanos) {
    LoadTotals tally = new LoadTotals();
    planNext(1e9 / perSecond, fromNanos, toNanos, tally);
    return tally;
  }

  private void planNext(double gapNanos, long after, long toNanos, LoadTotals tally) {
    long due = after + (long) (gapNanos * random.nextExponential());
    if (due < toNanos) {
      board.at(
          due,
          () -> {
            send(new ScheduledRequest(due, random.nextInt(10) == 0, tally));
            planNext(gapNanos, due, toNanos, tally);
          });
    }
  }

  private void send(ScheduledRequest call) {
    MessageConnection line = idle.poll();
    while (line == null || !line.isOpen()) {
      line = idle.isEmpty() ? board.connect(port, this::answered) : idle.pop();
    }
    calls.put(line, call);
    call.tally.sent++;
    call.tally.important += call.important ? 1 : 0;
    line.send(
        "GET " + path + (call.important ? "/important" : "") + " HTTP/1.1\r\nHost: shop\r\n\r\n");
  }

  private void answered(MessageConnection line, String answer) {
    ScheduledRequest call = calls.remove(line);
    if (call != null && answer.startsWith("HTTP/1.1 200")) {
      call.tally.latencies.add(System.nanoTime() - call.dueNanos);
      call.tally.importantPassed += call.important ? 1 : 0;
    }
    idle.push(line);
  }
}
