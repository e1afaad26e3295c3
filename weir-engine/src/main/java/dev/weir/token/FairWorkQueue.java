package dev.weir.token;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs work for clients in turn, so that one who floods it delays another by one job at most. A
 * crowded queue takes work only from clients that have little in it. Thread-safe.
 */
public final class FairWorkQueue {
  private static final int LITTLE = 8;
  private static final int IDLE_SECONDS = 10;

  private final Executor workers;
  private final Map<Object, ClientQueue> queues = new HashMap<>();
  private final Queue<ClientQueue> turns = new ArrayDeque<>();
  private final int capacity;
  private int places;

  /** A queue with threads of its own. It is crowded from a quarter of its capacity. */
  public FairWorkQueue(String threadName, int capacity) {
    this(workers(threadName), capacity);
  }

  FairWorkQueue(Executor workers, int capacity) {
    this.capacity = capacity;
    this.workers = workers;
  }

  /** Takes a place, which lasts until {@link #leave}. False if there is none for this client. */
  public synchronized boolean enter(Object client) {
    ClientQueue line = queues.get(client);
    if (places >= (line == null || line.places < LITTLE ? capacity : capacity / 4)) {
      return false;
    }
    places++;
    queues.computeIfAbsent(client, key -> new ClientQueue()).places++;
    return true;
  }

  /** Queues a job of a client that holds a place for it. */
  public void run(Object client, Runnable job) {
    synchronized (this) {
      ClientQueue line = Objects.requireNonNull(queues.get(client));
      if (line.jobs.isEmpty()) {
        turns.add(line);
      }
      line.jobs.add(job);
    }
    workers.execute(() -> next().run());
  }

  public synchronized void leave(Object client) {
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

  /** Half of the cores at most, which bounds what a flood can take. Idle threads end. */
  private static ThreadPoolExecutor workers(String name) {
    int count = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    ThreadPoolExecutor workers =
        new ThreadPoolExecutor(
            count,
            count,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            threads(name));
    workers.allowCoreThreadTimeOut(true);
    return workers;
  }

  static ThreadFactory threads(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  private static final class ClientQueue {
    final Queue<Runnable> jobs = new ArrayDeque<>(1);
    int places;
  }
}
