package dev.weir.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Callers under one key. Each asks one gateway at a steady pace, and may be refused. */
final class ClientGroup {
  /** What was sent and admitted, from the first request to the last answer. */
  record AdmissionTotals(long sent, long admitted, long firstNanos, long lastNanos) {
    AdmissionTotals plus(AdmissionTotals other) {
      return new AdmissionTotals(
          sent + other.sent,
          admitted + other.admitted,
          Math.min(firstNanos, other.firstNanos),
          Math.max(lastNanos, other.lastNanos));
    }

    /** What one bucket would admit, if it starts full and is always asked for more than it has. */
    long exact(int perSecond, int burst) {
      return burst + (lastNanos - firstNanos) * perSecond / TimeUnit.SECONDS.toNanos(1);
    }
  }

  private static final int PATIENCE_MILLIS = 30_000;

  private ClientGroup() {}

  /** Runs one caller for each of the targets, and sends this many a second over all of them. */
  static AdmissionTotals run(List<ServerProcess> targets, String key, int perSecond, int seconds)
      throws InterruptedException {
    long gapNanos = TimeUnit.SECONDS.toNanos(targets.size()) / perSecond;
    int each = perSecond * seconds / targets.size();
    // Far enough ahead for every caller to connect.
    long start = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(100);
    List<Callable<AdmissionTotals>> callers = new ArrayList<>();
    for (ServerProcess target : targets) {
      long due = start + gapNanos * callers.size() / targets.size();
      callers.add(() -> call(target, key, due, gapNanos, each));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      AdmissionTotals total = new AdmissionTotals(0, 0, Long.MAX_VALUE, Long.MIN_VALUE);
      for (Future<AdmissionTotals> tally : threads.invokeAll(callers)) {
        total = total.plus(tally.get());
      }
      return total;
    } catch (ExecutionException failed) {
      throw new BenchException(String.valueOf(failed.getMessage()));
    } finally {
      threads.shutdown();
    }
  }

  /** Asks with HEAD, so that every answer ends at its first empty line. */
  private static AdmissionTotals call(
      ServerProcess target, String key, long dueNanos, long gapNanos, int count)
      throws IOException {
    byte[] request =
        "HEAD %s HTTP/1.1\r\nHost: shop.example\r\nX-Key: %s\r\n\r\n"
            .formatted(target.entry().work().path(0), key)
            .getBytes(ISO_8859_1);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), target.port())) {
      socket.setSoTimeout(PATIENCE_MILLIS);
      BufferedReader answers =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
      LockSupport.parkNanos(dueNanos - System.nanoTime());
      long first = System.nanoTime();
      long admitted = 0;
      for (int i = 0; i < count; i++) {
        LockSupport.parkNanos(dueNanos + i * gapNanos - System.nanoTime());
        socket.getOutputStream().write(request);
        String status = String.valueOf(answers.readLine());
        if (status.startsWith("HTTP/1.1 200")) {
          admitted++;
        } else if (!status.startsWith("HTTP/1.1 429")) {
          throw target.failure("should have answered 200 or 429: " + status);
        }
        skipHeaders(answers);
      }
      return new AdmissionTotals(count, admitted, first, System.nanoTime());
    }
  }

  private static void skipHeaders(BufferedReader answers) throws IOException {
    String line;
    do {
      line = answers.readLine();
    } while (line != null && !line.isEmpty());
  }
}
