package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The benchmark's command. Tables go to standard output, and progress to standard error. */
@Command(
    name = "scripts/bench",
    description = "Runs Weir beside its peers. Leave the machine otherwise idle.",
    footer =
        "Rows of one run share their warm gateways, so name them together. WEIR_JAVA_OPTS reaches Weir's JVM, for tuning and profiling.",
    showDefaultValues = true)
public final class Bench implements Callable<Integer> {
  @Parameters(paramLabel = "ROW", description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<BenchRow> rows = List.of(BenchRow.PROXY, BenchRow.REFUSE);

  @Option(names = "--all", description = "Run every row.")
  private boolean all;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      description = "The contenders to run. spring is the slowest.")
  private List<String> only = contenders();

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "Load before timing a JVM. Spring gets three times as much.")
  private int warmUp = 40;

  @Option(names = "--duration", paramLabel = "SECONDS", description = "Length of each round.")
  private int duration = 5;

  @Option(names = "--rounds", paramLabel = "N", description = "Rounds to take the median of.")
  private int rounds = 5;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final PrintStream out = new PrintStream(System.out, true, UTF_8);

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!contenders().containsAll(only) || duration < 1 || rounds < 1) {
      System.err.println("--only takes " + contenders() + "; --duration and --rounds, 1 or more.");
      return 2;
    }
    Path folder = Files.createTempDirectory("weir-bench");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(folder)));
    try {
      BenchEnvironment lab =
          new BenchEnvironment(
              new BenchEnvironment.TrialSchedule(warmUp, duration, rounds), folder);
      printSetting();
      List<BenchRow> chosen = all ? List.of(BenchRow.values()) : rows;
      boolean whole = true;
      for (int i = 0; i < chosen.size(); i++) {
        List<BenchEntry> later =
            chosen.stream()
                .skip(i + 1L)
                .flatMap(row -> row.comparisons().stream().flatMap(List::stream))
                .toList();
        try {
          print(chosen.get(i), lab, later);
        } catch (BenchException wrong) {
          out.println("\n### FAILED (`" + chosen.get(i) + "`)\n\n" + wrong.getMessage());
          lab.keepOnly(later);
          whole = false;
        }
      }
      return whole ? 0 : 1;
    } catch (BenchException wrong) {
      System.err.println(wrong.getMessage());
      return 1;
    }
  }

  private static List<String> contenders() {
    return Stream.of(BenchRow.values())
        .flatMap(row -> row.comparisons().stream().flatMap(List::stream))
        .map(entry -> entry.contender().name())
        .distinct()
        .toList();
  }

  private void printSetting() throws IOException, InterruptedException {
    out.printf(
        "Linux %s on %s, Java %s, %s, %s, %s."
            + " Medians of %d rounds of %d s, after %d s for a JVM.%n",
        System.getProperty("os.version"),
        System.getProperty("os.arch"),
        System.getProperty("java.version"),
        BenchEnvironment.output(List.of("nginx", "-v"))
            .replaceFirst("(?s).*?/(\\S+).*", "nginx $1"),
        BenchEnvironment.output(List.of("haproxy", "-v"))
            .replaceFirst("(?s).*?([\\d.]+).*", "HAProxy $1"),
        BenchEnvironment.output(List.of("redis-server", "-v"))
            .replaceFirst("(?s).*?v=(\\S+).*", "Redis $1"),
        rounds,
        duration,
        warmUp);
  }

  private void print(BenchRow row, BenchEnvironment lab, List<BenchEntry> later)
      throws IOException, InterruptedException {
    Trial trial = row.trial();
    List<List<String>> lines = new ArrayList<>();
    for (List<BenchEntry> comparison : row.comparisons()) {
      List<BenchEntry> chosen =
          comparison.stream().filter(entry -> only.contains(entry.contender().name())).toList();
      if (!chosen.isEmpty()) {
        lines.addAll(trial.measure(lab, chosen));
        lab.keepOnly(later);
      }
    }
    out.println("\n### " + row.title() + " (`" + row + "`)\n");
    out.println("| Gateway | " + String.join(" | ", trial.columns()) + " |");
    out.println("|---|" + "--:|".repeat(trial.columns().size()));
    lines.forEach(cells -> out.println("| " + String.join(" | ", cells) + " |"));
  }

  /** Leaves no server running and no file behind, however the run ends. */
  private static void cleanUp(Path folder) {
    List<ProcessHandle> started = ProcessHandle.current().children().toList();
    started.forEach(ProcessHandle::destroy);
    started.forEach(process -> process.onExit().join());
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
