package dev.weir.bench.budget;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.PolicyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Shows how far a trace of LLM calls overshoots a budget, for several reserves. */
public final class Overshoot {
  private static final List<Long> RESERVES = List.of(0L, 500L, 1000L, 2000L, 4000L, 8000L);

  private Overshoot() {}

  public static void main(String[] args) throws PolicyException {
    if (args.length != 2 || !args[1].matches("[1-9]\\d{3,8}")) {
      fail("Usage: scripts/bench-budget TRACE.csv [TOKENS], with 1000 to 999999999 tokens");
    }
    try {
      String trace = new String(Files.readAllBytes(Path.of(args[0])), UTF_8);
      System.out.print(report(Call.read(trace.lines().toList()), Long.parseLong(args[1])));
    } catch (IOException e) {
      fail(args[0] + ": cannot be read");
    } catch (IllegalArgumentException e) {
      fail(args[0] + ": " + e.getMessage());
    }
  }

  private static void fail(String message) {
    System.err.println(message);
    System.exit(2);
  }

  /** Each minute of the trace that asks for more than the budget is one trial. */
  static String report(List<Call> calls, long budget) throws PolicyException {
    List<List<Call>> trials =
        calls.stream()
            .collect(Collectors.groupingBy(call -> call.start().truncatedTo(ChronoUnit.MINUTES)))
            .values()
            .stream()
            .filter(minute -> minute.stream().mapToLong(Call::tokens).sum() > budget)
            .toList();
    if (trials.isEmpty()) {
      throw new IllegalArgumentException("no minute asks for more than " + budget + " tokens");
    }
    StringBuilder text = new StringBuilder();
    text.append(
        "%d calls; %d minutes ask for more than %d tokens\n\n"
            .formatted(calls.size(), trials.size(), budget));
    text.append("reserve  minutes over  mean overshoot  worst overshoot  mean unspent\n");
    for (long reserve : RESERVES.stream().filter(size -> size <= budget).toList()) {
      double[] percentOver = new double[trials.size()];
      for (int i = 0; i < percentOver.length; i++) {
        percentOver[i] = 100.0 * (Playback.spent(trials.get(i), budget, reserve) - budget) / budget;
      }
      text.append(row(reserve, percentOver));
    }
    return text.toString();
  }

  private static String row(long reserve, double[] percentOver) {
    var over = Arrays.stream(percentOver).filter(percent -> percent > 0).summaryStatistics();
    double unspent = Arrays.stream(percentOver).map(percent -> Math.max(0, -percent)).sum();
    return String.format(
        Locale.ROOT,
        "%7d %13d %14.1f%% %15.1f%% %12.1f%%\n",
        reserve,
        over.getCount(),
        over.getSum() / percentOver.length,
        Math.max(0, over.getMax()),
        unspent / percentOver.length);
  }
}
