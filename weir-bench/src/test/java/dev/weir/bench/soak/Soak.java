package dev.weir.bench.soak;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "scripts/soak",
    description =
        "Runs two gateways under mixed traffic and faults, and then a small one under hostile clients."
            + " Prints a summary in Markdown, and exits with 1 unless every check holds. See docs/internals/testing.md.",
    showDefaultValues = true)
final class Soak implements Callable<Integer> {
  private static final int CALLERS = 12;

  @Option(
      names = "--minutes",
      description = "How long the traffic and faults last; 0 leaves them out.")
  private double minutes = 30;

  @Option(
      names = "--hostile-minutes",
      description = "How long the hostile phase lasts; 0 leaves it out.")
  private double hostileMinutes = 3;

  @Option(names = "--seed", description = "Chooses the requests and the faults.")
  private long seed = 1;

  @Option(names = "--transport", description = "auto, io_uring, epoll or nio.")
  private String transport = "auto";

  @Option(
      names = "--sabotage",
      description = "Plants a fault for each check, and exits with 1 unless all of them fail.")
  private boolean sabotage;

  @Option(names = "--help", usageHelp = true, description = "Shows this.")
  private boolean help;

  private interface Step {
    void take() throws Exception;
  }

  public static void main(String[] arguments) {
    // The event loops would keep the JVM, and so the servers, alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              error.printStackTrace();
              System.exit(1);
            });
    System.exit(new CommandLine(new Soak()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    Path launcher = Path.of(System.getProperty("weir.launcher"));
    boolean passed = minutes == 0 || runFaults(launcher);
    if (hostileMinutes > 0) {
      Duration length = Duration.ofSeconds((long) (hostileMinutes * 60));
      passed &= new HostilePhase(launcher, transport, sabotage).run(length, seed) != sabotage;
    }
    return passed ? 0 : 1;
  }

  private boolean runFaults(Path launcher) throws Exception {
    Site site = new Site(launcher, transport, sabotage);
    System.err.println("The gateways' logs are in " + site.folder);
    Audit audit = new Audit(site, sabotage);
    run(site);
    List<String> gateways = audit.finish();
    site.redis.close();
    print(site.ledger, gateways);
    return Arrays.stream(Check.values())
        .allMatch(check -> site.ledger.failures(check).isEmpty() != sabotage);
  }

  /** Returns when the traffic has ended and every fault is mended. */
  private void run(Site site) throws Exception {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos((long) (minutes * 60));
    Random seeds = new Random(seed);
    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < CALLERS; i++) {
      steps.add(new Caller(site, "c" + i, seeds.nextLong())::visit);
    }
    steps.add(new Faults(site, seeds.nextLong(), end)::redis);
    steps.add(new Faults(site, seeds.nextLong(), end)::broker);
    steps.add(new Faults(site, seeds.nextLong(), end)::backend);
    steps.add(new Faults(site, seeds.nextLong(), end)::reload);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> running = new ArrayList<>();
    for (Step step : steps) {
      running.add(threads.submit(() -> repeat(site, step, end)));
    }
    for (Future<?> one : running) {
      one.get();
    }
  }

  private static void repeat(Site site, Step step, long end) {
    while (System.nanoTime() < end && site.gateways.stream().allMatch(Gateway::isAlive)) {
      try {
        step.take();
      } catch (Exception e) {
        site.ledger.fail(Check.ANSWERS, "a caller or a fault could not go on: " + e);
      }
    }
  }

  private void print(Ledger ledger, List<String> gateways) {
    System.out.printf(
        "`scripts/soak --minutes %s --seed %d --transport %s%s`, on %d cores (%s), Java %s%n%n",
        Double.toString(minutes).replaceAll("\\.0$", ""),
        seed,
        transport,
        sabotage ? " --sabotage" : "",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        System.getProperty("java.version"));
    System.out.printf("| Check | Result |%n|---|---|%n");
    for (Check check : Check.values()) {
      Queue<String> found = ledger.failures(check);
      String result = found.isEmpty() ? "Holds" : "FAILED " + found.size() + "×: " + found.peek();
      System.out.printf("| %s | %s |%n", check.promise, result);
    }
    System.out.printf("%n| What | How many |%n|---|---|%n");
    for (String heading :
        List.of("Requests", "Answers", "Hang-ups", "Faults", "Keys driven to their limit")) {
      System.out.printf("| %s | %s |%n", heading, ledger.tally(heading));
    }
    for (int i = 0; i < gateways.size(); i++) {
      System.out.printf("| Gateway %d | %s |%n", i + 1, gateways.get(i));
    }
  }
}
