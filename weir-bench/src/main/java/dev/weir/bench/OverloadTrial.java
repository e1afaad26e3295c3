package dev.weir.bench;

import dev.weir.bench.PoissonLoad.LoadTotals;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One Weir with {@code concurrency: adaptive} before two backends at once, as their load and their
 * capacity change. Each stage after the first is measured from ten seconds after its change.
 */
final class OverloadTrial implements Trial {
  private static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final String REHEARSAL = "-rehearsal";
  private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(2);

  private record BackendProfile(String name, int workers, int millis) {
    double perSecond() {
      return workers * 1000.0 / millis;
    }
  }

  /** Both figures are in proportion to the backend's first capacity. */
  private record LoadStage(String name, double load, double capacity) {}

  private record StageResult(BackendProfile shape, LoadStage stage, LoadTotals tally) {}

  private static final List<BackendProfile> SHAPES =
      List.of(new BackendProfile("slow", 8, 50), new BackendProfile("fast", 50, 10));
  private static final List<LoadStage> STAGES =
      List.of(
          new LoadStage("half load", 0.5, 1),
          new LoadStage("3× load", 3, 1),
          new LoadStage("workers halved", 3, 0.5),
          new LoadStage("workers restored", 3, 1));

  /** Weir with the backends as upstreams, beside the usual one that warms it up. */
  private record GatewayUnderLoad(List<WorkerPoolBackend> backends) implements Contender {
    @Override
    public String name() {
      return WeirContender.BEST.name();
    }

    @Override
    public int warmUpSeconds(int forJvm) {
      return forJvm;
    }

    @Override
    public String configuration(Workload work, GatewayPorts ports) {
      StringBuilder upstreams = new StringBuilder("upstreams:\n");
      StringBuilder routes = new StringBuilder("routes:\n");
      for (int turn = 0; turn < 2 * SHAPES.size(); turn++) {
        int i = turn % SHAPES.size();
        String name = SHAPES.get(i).name() + (turn == i ? "" : REHEARSAL);
        upstreams.append(
            "  %s: { servers: 'http://127.0.0.1:%d', concurrency: adaptive }\n"
                .formatted(name, backends.get(i).port()));
        routes.append(
            """
              %1$s: { path: /%1$s, to: %1$s }
              %1$s-important: { path: /%1$s/important, to: %1$s, priority: 1 }
            """
                .formatted(name));
      }
      return WeirContender.BEST
          .configuration(work, ports)
          .replace("upstreams:\n", upstreams)
          .replace("routes:\n", routes);
    }

    @Override
    public List<String> command(Path configuration) {
      return WeirContender.BEST.command(configuration);
    }
  }

  @Override
  public List<String> columns() {
    return List.of(
        "Stage",
        "Good answers, of capacity",
        "p99 ms",
        "p99 over unloaded",
        "Important passed",
        "Refused");
  }

  @Override
  public List<List<String>> measure(BenchEnvironment lab, List<BenchEntry> entries)
      throws IOException, InterruptedException {
    int seconds = lab.schedule().duration() * lab.schedule().rounds();
    try (SelectorLoop board = new SelectorLoop()) {
      List<WorkerPoolBackend> backends = new ArrayList<>();
      for (BackendProfile shape : SHAPES) {
        backends.add(new WorkerPoolBackend(board, shape.millis()));
      }
      BenchEntry entry = new BenchEntry(new GatewayUnderLoad(backends), "", entries.get(0).work());
      ServerProcess server = lab.startWarm(List.of(entry)).get(0);
      rehearse(board, server, backends);
      List<List<StageResult>> spans = new ArrayList<>();
      long start = System.nanoTime();
      long end = start;
      for (int i = 0; i < SHAPES.size(); i++) {
        spans.add(new ArrayList<>());
        end = plan(board, server, SHAPES.get(i), backends.get(i), start, seconds, spans.get(i));
      }
      board.runUntil(end + DRAIN_NANOS);
      return spans.stream()
          .flatMap(own -> own.stream().map(span -> cells(span, own.get(0).tally(), seconds)))
          .toList();
    }
  }

  /** Has both JVMs compile the code that sheds, on upstreams whose limits are not used again. */
  private static void rehearse(
      SelectorLoop board, ServerProcess server, List<WorkerPoolBackend> backends)
      throws IOException {
    long start = System.nanoTime();
    for (int i = 0; i < SHAPES.size(); i++) {
      BackendProfile shape = SHAPES.get(i);
      backends.get(i).resize(shape.workers());
      new PoissonLoad(board, server.port(), "/" + shape.name() + REHEARSAL)
          .plan(1.5 * shape.perSecond(), start, start + SETTLING_NANOS);
    }
    board.runUntil(start + SETTLING_NANOS + DRAIN_NANOS);
  }

  /** Gives the time at which the last stage ends. */
  private static long plan(
      SelectorLoop board,
      ServerProcess server,
      BackendProfile shape,
      WorkerPoolBackend backend,
      long start,
      int seconds,
      List<StageResult> spans) {
    PoissonLoad arrivals = new PoissonLoad(board, server.port(), "/" + shape.name());
    long at = start;
    for (LoadStage stage : STAGES) {
      board.at(at, () -> backend.resize((int) (shape.workers() * stage.capacity())));
      double rate = stage.load() * shape.perSecond();
      long from = spans.isEmpty() ? at : at + SETTLING_NANOS;
      arrivals.plan(rate, at, from);
      at = from + TimeUnit.SECONDS.toNanos(seconds);
      spans.add(new StageResult(shape, stage, arrivals.plan(rate, from, at)));
    }
    return at;
  }

  private static List<String> cells(StageResult span, LoadTotals unloaded, int seconds) {
    LoadTotals tally = span.tally();
    BackendProfile shape = span.shape();
    double capacity = shape.perSecond() * span.stage().capacity() * seconds;
    return List.of(
        "weir, %d workers of %d ms".formatted(shape.workers(), shape.millis()),
        span.stage().name(),
        "%.1f%%".formatted(100 * tally.good() / capacity),
        "%.1f".formatted(tally.p99Millis()),
        "%.2f×".formatted(tally.p99Millis() / unloaded.p99Millis()),
        "%.2f%%".formatted(100 * tally.importantShare()),
        "%,d".formatted(tally.lost()));
  }
}
