package dev.weir.bench.embedded;

import java.util.Arrays;
import java.util.Locale;
import org.springframework.boot.WebApplicationType;

/** Runs one part: guard, servlet or reactive. */
public final class EmbeddedBench {
  private EmbeddedBench() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("guard")) {
      GuardTrial.run();
    } else {
      StarterTrial.run(WebApplicationType.valueOf(args[0].toUpperCase(Locale.ROOT)));
    }
  }

  /** The median, and the range. */
  static String summary(double[] rounds) {
    double[] sorted = Arrays.stream(rounds).sorted().toArray();
    return "%.1f (%.1f to %.1f)"
        .formatted(sorted[sorted.length / 2], sorted[0], sorted[sorted.length - 1]);
  }
}
