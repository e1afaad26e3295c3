package dev.weir.token;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * Runs work for clients in turn, so that one who floods it delays another by one job at most. A
 * crowded queue takes work only from clients that have little in it. Thread-safe.
 */
final class FairWorkQueue {
  static final int CROWDED = 2048;
  private static final int FULL = 8192;
  private static final int LITTLE = 8;

  private final Executor workers;
  private final Map<Object, ClientQueue> queues = new HashMap<>();
  private final Queue<ClientQueue> turns = new ArrayDeque<>();
  private int places;

  FairWorkQueue(Executor workers) {
    this.workers = workers;
  }

  /** Takes a place, which lasts until {@link #leave}. False if there is none for this client. */
  synchronized boolean enter(Object client) {
    ClientQueue line = queues.get(client);
    if (places >= (line == null || line.places < LITTLE ? FULL : CROWDED)) {
      return false;
    }
    places++;
    queues.computeIfAbsent(client, key -> new ClientQueue()).places++;
    return true;
  }

  /** Queues a job of a client that holds a place for it. */
  void run(Object client, Runnable job) {
    synchronized (this) {
      ClientQueue line = Objects.requireNonNull(queues.get(client));
      if (line.jobs.isEmpty()) {
        turns.add(line);
      }
      line.jobs.add(job);
    }
    workers.execute(() -> next().run());
  }

  synchronized void leave(Object client) {
    places--;
    queues.computeIfPresent(client, (key, line) -> --line.places == 0 ? null : line);
  }

  private synchronized Runnable next() {
    ClientQueue line = turns.remove();
    Runnable job = line.jobs.remove();
    if (!line.jobs.isEmpty()) {
      turns.add(line);
    }
    return job;
  }

  private static final class ClientQueue {
    final Queue<Runnable> jobs = new ArrayDeque<>(1);
    int places;
  }
}
