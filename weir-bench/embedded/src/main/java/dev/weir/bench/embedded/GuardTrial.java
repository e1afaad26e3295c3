package dev.weir.bench.embedded;

import dev.weir.guard.Guard;
import dev.weir.guard.Weir;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The time of a guarded call that does nothing, in one thread. */
final class GuardTrial {
  private static final int CALLS = 300_000;
  private static final int WARM_UP_ROUNDS = 4;
  private static final String POLICY =
      """
      upstreams: { pool: { servers: [], concurrency: 10 } }
      groups:
        calls: { limits: { each: { per: client, rate: 1000000/s, burst: 1000000 } } }
      routes:
        limit: { in_code: true, group: calls }
        all: { in_code: true, group: calls, breaker: {}, to: pool }
        spent: { in_code: true, limits: { each: { per: client, rate: 1/h } } }
      """;

  private GuardTrial() {}

  static void run() {
    String[] names = IntStream.range(0, 1000).mapToObj(i -> "user-" + i).toArray(String[]::new);
    CompletableFuture<Integer> done = CompletableFuture.completedFuture(1);
    try (Weir weir = Weir.builder().parse(POLICY)) {
      Guard limit = weir.guard("limit");
      Guard all = weir.guard("all");
      Guard spent = weir.guard("spent");
      time("a limit", i -> limit.forClient(names[i]).call(() -> 1));
      time("a limit, a breaker and a slot", i -> all.forClient(names[i]).call(() -> 1));
      time("the same, callAsync", i -> all.forClient(names[i]).callAsync(() -> done).join());
      time("refused, to a fallback", i -> spent.forClient(names[i]).call(() -> 1, cause -> 1));
    }
  }

  private static void time(String name, IntUnaryOperator call) {
    double[] nanos = new double[5];
    for (int round = -WARM_UP_ROUNDS; round < nanos.length; round++) {
      long start = System.nanoTime();
      int made = 0;
      while (made < CALLS) {
        made += call.applyAsInt(made % 1000);
      }
      nanos[Math.max(0, round)] = (double) (System.nanoTime() - start) / CALLS;
    }
    System.out.println(name + ": " + EmbeddedBench.summary(nanos) + " ns a call");
  }
}
