package dev.weir.bench.learning;

import dev.weir.forecast.SeriesCsv;
import dev.weir.forecast.TimeSeries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints, for each series and seed, what the live loop and the best fixed policy got wrong. */
@Command(
    name = "scripts/bench-learning",
    description = "Replays generated traffic under the live loop and under fixed policies.",
    mixinStandardHelpOptions = true,
    showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class LiveTrial implements Callable<Integer> {
  private static final String LIVE =
      """
      abuse: { mode: enforce }
      limits:
        total: { rate: 3000/min, learn: { min: 1500/min, max: 6000/min, history: '%s' } }
      """;

  @Parameters(arity = "1..*", paramLabel = "CSV", description = "Series for visits to follow.")
  private List<Path> files;

  @Option(names = "--seeds", split = ",", description = "One run for each.")
  private List<Long> seeds = List.of(1L);

  @Option(names = "--days", description = "The length of a run.")
  private int days = 2;

  @Option(names = "--familiar", description = "Play the abuse that the detector was developed on.")
  private boolean familiar;

  public static void main(String[] args) {
    System.exit(new CommandLine(new LiveTrial()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    List<? extends Attack> attacks =
        List.of(familiar ? KnownAttacks.values() : UnseenAttacks.values());
    System.out.println(
        "| Series | Seed | Ordinary | Abuse | Abuse admitted | Wrongly refused: live | Best fixed | Fewer | That policy |");
    System.out.println("|---|--:|--:|--:|--:|--:|--:|--:|---|");
    Path history = Files.createTempFile("weir-history", ".csv");
    history.toFile().deleteOnExit();
    for (Path file : files) {
      TimeSeries series = new SeriesCsv().read(file);
      for (long seed : seeds) {
        GeneratedTraffic traffic = new GeneratedTraffic(series, days, attacks, seed);
        Files.writeString(history, traffic.history());
        GeneratedTraffic.PolicyScore live = traffic.under(LIVE.formatted(history));
        FixedPolicies.BestFixedPolicy fixed =
            FixedPolicies.admittingAtMost(live.abuseAdmitted(), traffic);
        System.out.printf(
            Locale.ROOT,
            "| %s | %d | %,d | %,d | %,d | %,d | %,d | %.0f%% | `%s` |%n",
            file.getFileName(),
            seed,
            traffic.count(false),
            traffic.count(true),
            live.abuseAdmitted(),
            live.wronglyRefused(),
            fixed.score().wronglyRefused(),
            100 - 100.0 * live.wronglyRefused() / fixed.score().wronglyRefused(),
            fixed.limits());
      }
    }
    return 0;
  }
}
