package dev.weir.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same inputs on each run, with no guidance by coverage. {@code scripts/fuzz} has that. */
class SeededFuzzTest {
  private static final int MUTANTS = 200;
  private static final String MARKS = "\0\t\n\r \"#$%&'*+,-./019:;=?[\\]{}\303\377";

  @ParameterizedTest
  @EnumSource
  void thePropertiesHoldForEverySeedAndItsMutants(Fuzzed parser) throws Exception {
    List<String> seeds = parser.seeds();
    assertThat(seeds).isNotEmpty();
    seeds.forEach(seed -> check(parser, seed));
    Random random = new Random(1);
    for (int i = 0; i < MUTANTS; i++) {
      String input = seeds.get(i % seeds.size());
      for (int changes = random.nextInt(3); changes >= 0; changes--) {
        input = mutant(input, seeds.get(random.nextInt(seeds.size())), random);
      }
      check(parser, input);
    }
  }

  private static void check(Fuzzed parser, String input) {
    try {
      parser.properties.check(input);
    } catch (Exception | AssertionError e) {
      throw new AssertionError(parser + " fails on: " + Fuzzed.asSeed(input), e);
    }
  }

  /** Replaces a few chars with nothing, a mark, or a piece of another seed. */
  private static String mutant(String input, String other, Random random) {
    int start = random.nextInt(input.length() + 1);
    int end = Math.min(input.length(), start + random.nextInt(4));
    int from = random.nextInt(other.length() + 1);
    String piece =
        switch (random.nextInt(3)) {
          case 0 -> "";
          case 1 -> String.valueOf(MARKS.charAt(random.nextInt(MARKS.length())));
          default -> other.substring(from, Math.min(other.length(), from + random.nextInt(16)));
        };
    return input.substring(0, start) + piece + input.substring(end);
  }
}
