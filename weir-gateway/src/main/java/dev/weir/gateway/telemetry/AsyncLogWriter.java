package dev.weir.gateway.telemetry;

import dev.weir.memory.HeapBudget;
import dev.weir.policy.TelemetrySettings;
import io.netty.util.AsciiString;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lines on their way to a log. Any thread adds one for the price of a copy, and a thread of the
 * spool's own writes them. A line that finds no room, or that cannot be written, is counted and
 * dropped, so a slow or full disk never reaches a request.
 */
final class AsyncLogWriter {
  static final int MAX_BYTES = (int) HeapBudget.cap(16 << 20, 16);

  private static final Logger LOG = LoggerFactory.getLogger(AsyncLogWriter.class);
  private static final int PAGE_BYTES = 64 << 10;
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long CLOSING_MILLIS = 2000;

  /** Whole lines, for one write. */
  private static final class LineBatch {
    final byte[] bytes;
    int length;
    int lines;

    LineBatch(int capacity) {
      bytes = new byte[capacity];
    }
  }

  final TelemetrySettings.LogOutput output;
  private final String key;
  private final TelemetryExportCounters tally;
  private final LogDestination outlet;
  private final Thread writer;
  private final Deque<LineBatch> waiting = new ArrayDeque<>();
  private final Deque<LineBatch> spare = new ArrayDeque<>();

  /** The size of the pages that wait or are being written. */
  private int heldBytes;

  private volatile boolean closed;
  private boolean failing;

  /** {@code key} is the log's name in the policy. */
  AsyncLogWriter(String key, TelemetrySettings.LogOutput output, TelemetryExportCounters tally) {
    this.key = key;
    this.output = output;
    this.tally = tally;
    outlet = new LogDestination(output);
    writer = new Thread(this::writeUntilClosed, "weir-" + key);
    writer.setDaemon(true);
    writer.start();
  }

  synchronized void add(AsciiString line) {
    LineBatch page = waiting.peekLast();
    if (page == null || page.bytes.length - page.length < line.length()) {
      int size = Math.max(PAGE_BYTES, line.length());
      if (closed || heldBytes + size > MAX_BYTES) {
        tally.dropped().increment();
        return;
      }
      page = size > PAGE_BYTES || spare.isEmpty() ? new LineBatch(size) : spare.pop();
      heldBytes += size;
      waiting.add(page);
    }
    line.copy(0, page.bytes, page.length, line.length());
    page.length += line.length();
    page.lines++;
  }

  /** Writes what waits, unless the disk keeps it for over two seconds. */
  void close() {
    synchronized (this) {
      closed = true;
    }
    LockSupport.unpark(writer);
    try {
      writer.join(CLOSING_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void writeUntilClosed() {
    while (!closed) {
      LockSupport.parkNanos(PAUSE_NANOS);
      attempt(outlet::followRotation);
      take().forEach(this::write);
    }
    take().forEach(this::write);
    attempt(outlet::close);
  }

  private synchronized List<LineBatch> take() {
    List<LineBatch> pages = new ArrayList<>(waiting);
    waiting.clear();
    return pages;
  }

  private void write(LineBatch page) {
    boolean written = attempt(() -> outlet.write(page.bytes, page.length));
    (written ? tally.written() : tally.dropped()).add(page.lines);
    if (written && failing) {
      failing = false;
      LOG.info("{} is being written again", key);
    }
    recycle(page);
  }

  private synchronized void recycle(LineBatch page) {
    heldBytes -= page.bytes.length;
    if (page.bytes.length == PAGE_BYTES) {
      page.length = 0;
      page.lines = 0;
      spare.push(page);
    }
  }

  private interface IoAction {
    void run() throws IOException;
  }

  private boolean attempt(IoAction step) {
    try {
      step.run();
      return true;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn("{} cannot be written, so its lines are dropped: {}", key, e.getMessage());
      }
      failing = true;
      return false;
    }
  }
}
