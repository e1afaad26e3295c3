package dev.weir.bench.overload;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs every contender through every scenario, and prints the results as Markdown. */
@Command(
    name = "scripts/bench-overload",
    description = "Simulates overload under Weir, Gradient2, Vegas and the best fixed limit.",
    showDefaultValues = true)
public final class LimiterComparison implements Callable<Integer> {
  private static final String FIXED = "Best fixed";
  private static final String PLOTTED = "capacity halved and restored";

  @Option(names = "--seed", description = "Chooses the traffic.")
  private long seed = 1001;

  @Option(names = "--seconds", description = "Cuts each scenario to this many simulated seconds.")
  private int seconds = 3600;

  @Option(names = "--plot", description = "Writes an SVG plot to this file.")
  private @Nullable Path plot;

  @Option(names = "--help", usageHelp = true, description = "Shows this text.")
  boolean help;

  /** What the tables keep of a run. */
  private record RunSummary(double goodput, double addedMillis) {
    RunSummary worst(RunSummary other) {
      return new RunSummary(
          Math.min(goodput, other.goodput), Math.max(addedMillis, other.addedMillis));
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%.1f%%, +%,.0f", 100 * goodput, addedMillis);
    }
  }

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new LimiterComparison()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    if (seconds < 1) {
      System.err.println("--seconds must be at least 1, but is " + seconds);
      return 2;
    }
    List<String> names = LimiterKind.ADAPTIVE.stream().map(LimiterKind::name).toList();
    System.out.println("| Scenario | " + String.join(" | ", names) + " | " + FIXED + " |");
    System.out.println("|---" + "|--:".repeat(names.size() + 1) + "|");
    StringBuilder details =
        new StringBuilder("| Scenario | Shed | p99 over unloaded | High priority passed |\n");
    details.append("|---|--:|--:|--:|\n");
    Map<String, RunSummary> worst = new LinkedHashMap<>();
    for (Scenario whole : Scenario.ALL) {
      Scenario scenario = whole.cutTo(seconds);
      StringBuilder row = new StringBuilder("| " + scenario.name());
      for (LimiterKind contender : LimiterKind.ADAPTIVE) {
        SimulationScore score = Simulation.run(scenario, contender, seed);
        row.append(" | ").append(note(worst, contender.name(), score));
        details.append(contender.equals(LimiterKind.WEIR) ? detail(scenario, score) : "");
      }
      int limit = bestFixed(scenario);
      RunSummary fixed =
          note(worst, FIXED, Simulation.run(scenario, LimiterKind.fixed(limit), seed));
      System.out.println(row + " | " + fixed + " (" + limit + ") |");
    }
    List<String> worstCells = worst.values().stream().map(cell -> "**" + cell + "**").toList();
    System.out.println("| **Worst of each** | " + String.join(" | ", worstCells) + " |");
    System.out.print("\n" + details);
    if (plot != null) {
      Files.writeString(plot, draw(worst));
    }
    return 0;
  }

  private static RunSummary note(
      Map<String, RunSummary> worst, String name, SimulationScore score) {
    RunSummary cell = new RunSummary(score.goodput(), Math.max(0, score.addedMillis()));
    worst.merge(name, cell, RunSummary::worst);
    return cell;
  }

  private static String detail(Scenario scenario, SimulationScore score) {
    return String.format(
        Locale.ROOT,
        "| %s | %,d | %.2f | %.2f%% |\n",
        scenario.name(),
        score.shed,
        score.p99Ratio(),
        100 * score.importantPassed());
  }

  /** The lowest limit whose goodput is within a point of the best, over four minutes at most. */
  private int bestFixed(Scenario whole) {
    Scenario scenario = whole.cutTo(240);
    double share = (double) scenario.at(0).workers / scenario.gateways();
    Map<Integer, Double> goodputs = new LinkedHashMap<>();
    for (double times : new double[] {0.75, 1, 1.1, 1.25, 1.5, 2, 3}) {
      goodputs.computeIfAbsent(
          (int) Math.ceil(times * share - 1e-9),
          limit -> Simulation.run(scenario, LimiterKind.fixed(limit), seed).goodput());
    }
    double best = goodputs.values().stream().max(Comparator.naturalOrder()).orElseThrow();
    return goodputs.entrySet().stream()
        .filter(each -> each.getValue() >= best - 0.01)
        .findFirst()
        .orElseThrow()
        .getKey();
  }

  private String draw(Map<String, RunSummary> worst) {
    Scenario scenario = Scenario.named(PLOTTED).cutTo(seconds);
    Map<String, SimulationScore> runs = new LinkedHashMap<>();
    for (LimiterKind contender :
        List.of(LimiterKind.WINDOWED_GRADIENT, LimiterKind.WINDOWED_VEGAS, LimiterKind.WEIR)) {
      runs.put(contender.name(), Simulation.run(scenario, contender, seed));
    }
    Map<String, Double> waits = new LinkedHashMap<>();
    for (LimiterKind contender : LimiterKind.ADAPTIVE) {
      waits.put(contender.name(), requireNonNull(worst.get(contender.name())).addedMillis());
    }
    return OverloadPlot.draw(scenario, runs, waits);
  }
}
