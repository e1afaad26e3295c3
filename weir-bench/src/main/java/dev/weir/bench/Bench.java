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
    description = "Runs Weir, nginx and HAProxy side by side. Leave the machine otherwise idle.",
    footer = "WEIR_JAVA_OPTS reaches Weir's JVM, for tuning and profiling.",
    showDefaultValues = true)
public final class Bench implements Callable<Integer> {
  @Parameters(paramLabel = "ROW", description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<Row> rows = List.of(Row.PROXY, Row.REFUSE);

  @Option(names = "--all", description = "Run every row.")
  private boolean all;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      description = "The contenders to run.")
  private List<String> only = contenders();

  @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Load before timing a JVM.")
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
      Lab lab = new Lab(new Lab.Schedule(warmUp, duration, rounds), folder);
      printSetting();
      for (Row row : all ? List.of(Row.values()) : rows) {
        print(row, lab);
      }
      return 0;
    } catch (BenchException wrong) {
      System.err.println(wrong.getMessage());
      return 1;
    }
  }

  private static List<String> contenders() {
    return Stream.of(Row.values())
        .flatMap(row -> row.comparisons().stream().flatMap(List::stream))
        .map(entry -> entry.contender().name())
        .distinct()
        .toList();
  }

  private void printSetting() throws IOException, InterruptedException {
    out.printf(
        "Linux %s on %s, Java %s, %s, %s. Medians of %d rounds of %d s, after %d s for a JVM.%n",
        System.getProperty("os.version"),
        System.getProperty("os.arch"),
        System.getProperty("java.version"),
        Lab.output(List.of("nginx", "-v")).replaceFirst("(?s).*?/(\\S+).*", "nginx $1"),
        Lab.output(List.of("haproxy", "-v")).replaceFirst("(?s).*?([\\d.]+).*", "HAProxy $1"),
        rounds,
        duration,
        warmUp);
  }

  private void print(Row row, Lab lab) throws IOException, InterruptedException {
    Trial trial = row.trial();
    List<List<String>> lines = new ArrayList<>();
    for (List<Entry> comparison : row.comparisons()) {
      List<Entry> chosen =
          comparison.stream().filter(entry -> only.contains(entry.contender().name())).toList();
      if (!chosen.isEmpty()) {
        lines.addAll(trial.measure(lab, chosen));
        lab.stopGateways();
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
