package dev.weir.bench;

import dev.weir.bench.SelectorLoop.MessageConnection;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;

/** A backend with so many workers, and a queue without end before them. */
final class WorkerPoolBackend {
  private static final String ANSWER = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";

  /** Of the logarithm of a call's time, which makes the 99th percentile 1.7 times the mean. */
  private static final double SPREAD = 0.25;

  private final SelectorLoop board;
  private final double meanNanos;
  private final int port;
  private final Random random = new Random(1);
  private final Queue<MessageConnection> queue = new ArrayDeque<>();
  private int count;
  private int busy;

  WorkerPoolBackend(SelectorLoop board, int meanMillis) throws IOException {
    this.board = board;
    this.meanNanos = meanMillis * 1e6;
    this.port =
        board.listen(
            (line, request) -> {
              queue.add(line);
              work(System.nanoTime());
            });
  }

  int port() {
    return port;
  }

  void resize(int count) {
    this.count = count;
  }

  /**
   * A worker's next call starts when its last was due to end, so a late timer costs no capacity.
   */
  private void work(long from) {
    while (busy < count && !queue.isEmpty()) {
      busy++;
      MessageConnection line = queue.remove();
      long end =
          from + (long) (meanNanos * Math.exp(SPREAD * (random.nextGaussian() - SPREAD / 2)));
      board.at(
          end,
          () -> {
            if (line.isOpen()) {
              line.send(ANSWER);
            }
            busy--;
            work(end);
          });
    }
  }
}
