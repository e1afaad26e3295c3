package dev.weir.gateway.upstream;

import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Callers that each send one GET after another on a connection of their own. */
final class Load implements AutoCloseable {
  private final Map<Integer, Integer> statuses = new ConcurrentHashMap<>();
  private final List<AtomicInteger> answered = new ArrayList<>();
  private final List<CompletableFuture<Void>> callers = new ArrayList<>();
  private volatile boolean stopped;

  Load(int port, int count) {
    for (int i = 0; i < count; i++) {
      AtomicInteger own = new AtomicInteger();
      answered.add(own);
      callers.add(
          CompletableFuture.runAsync(() -> call(port, own), work -> new Thread(work).start()));
    }
  }

  private void call(int port, AtomicInteger own) {
    try (Wire wire = Wire.to(port)) {
      while (!stopped) {
        statuses.merge(wire.ask("GET /").status(), 1, Integer::sum);
        own.incrementAndGet();
      }
    }
  }

  /** Waits until every caller has had so many more answers. */
  void awaitEachCaller(int more) {
    List<Integer> before = answered.stream().map(AtomicInteger::get).toList();
    for (int i = 0; i < callers.size(); i++) {
      int own = i;
      Await.until(
          "a client is served",
          () -> callers.get(own).isDone() || answered.get(own).get() >= before.get(own) + more);
    }
  }

  /** How often each status came. It throws if a connection broke. */
  Map<Integer, Integer> stop() {
    close();
    callers.forEach(CompletableFuture::join);
    return statuses;
  }

  @Override
  public void close() {
    stopped = true;
  }
}
