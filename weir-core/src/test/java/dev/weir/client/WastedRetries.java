package dev.weir.client;

import dev.weir.client.Trial.Limit;
import dev.weir.client.Trial.Score;
import dev.weir.limit.Algorithm;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/** Prints a table of docs/internals/benchmarks.md. Run by scripts/bench-client. */
final class WastedRetries {
  static final List<Limit> LIMITS =
      List.of(
          new Limit(Algorithm.TOKEN_BUCKET, 20, 1, 20),
          new Limit(Algorithm.TOKEN_BUCKET, 600, 60, 600),
          new Limit(Algorithm.TOKEN_BUCKET, 20, 1, 1),
          new Limit(Algorithm.SLIDING_WINDOW, 20, 1, 20),
          new Limit(Algorithm.SLIDING_WINDOW, 600, 60, 600),
          new Limit(Algorithm.FIXED_WINDOW, 20, 1, 20),
          new Limit(Algorithm.FIXED_WINDOW, 600, 60, 600));

  private static final int SEEDS = 3;

  private WastedRetries() {}

  public static void main(String[] args) {
    long seed = Long.parseLong(args[0]);
    System.out.println(
        "| Limit | Clients | Wasted retries | Saved | All refusals | Completed | Seconds |");
    System.out.println("|---|--:|--:|--:|--:|--:|--:|");
    for (Limit limit : LIMITS) {
      for (int clients : List.of(1, 5, 25)) {
        Score plain = total(limit, clients, false, seed);
        Score polite = total(limit, clients, true, seed);
        System.out.printf(
            Locale.ROOT,
            "| %s | %d | %,d → %,d | %.0f%% | %,d → %,d | %,d → %,d | %.0f → %.0f |%n",
            limit,
            clients,
            plain.wasted(),
            polite.wasted(),
            Math.floor(100 - 100.0 * polite.wasted() / plain.wasted()),
            plain.refusals(),
            polite.refusals(),
            plain.completed(),
            polite.completed(),
            plain.seconds(),
            polite.seconds());
      }
    }
  }

  private static Score total(Limit limit, int clients, boolean polite, long firstSeed) {
    return LongStream.range(firstSeed, firstSeed + SEEDS)
        .mapToObj(seed -> new Trial(limit, seed).run(clients, polite))
        .reduce(Score::plus)
        .orElseThrow();
  }
}
