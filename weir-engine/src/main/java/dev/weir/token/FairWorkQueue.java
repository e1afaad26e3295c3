package dev.weir.token;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * Runs work for callers in turn, so that one who floods it delays another by one job at most. A
 * crowded queue takes work only from callers that have little in it. Thread-safe.
 */
final class FairWorkQueue {
  static final int CROWDED = 2048;
  private static final int FULL = 8192;
  private static final int LITTLE = 8;

  private final Executor workers;
  private final Map<Object, Line> lines = new HashMap<>();
  private final Queue<Line> turns = new ArrayDeque<>();
  private int places;

  FairWorkQueue(Executor workers) {
    this.workers = workers;
  }

  /** Takes a place, which lasts until {@link #leave}. False if there is none for this caller. */
  synchronized boolean enter(Object caller) {
    Line line = lines.get(caller);
    if (places >= (line == null || line.places < LITTLE ? FULL : CROWDED)) {
      return false;
    }
    places++;
    lines.computeIfAbsent(caller, key -> new Line()).places++;
    return true;
  }

  /** Queues a job of a caller that holds a place for it. */
  void run(Object caller, Runnable job) {
    synchronized (this) {
      Line line = Objects.requireNonNull(lines.get(caller));
      if (line.jobs.isEmpty()) {
        turns.add(line);
      }
      line.jobs.add(job);
    }
    workers.execute(() -> next().run());
  }

  synchronized void leave(Object caller) {
    places--;
    lines.computeIfPresent(caller, (key, line) -> --line.places == 0 ? null : line);
  }

  private synchronized Runnable next() {
    Line line = turns.remove();
    Runnable job = line.jobs.remove();
    if (!line.jobs.isEmpty()) {
      turns.add(line);
    }
    return job;
  }

  private static final class Line {
    final Queue<Runnable> jobs = new ArrayDeque<>(1);
    int places;
  }
}
