package dev.weir.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What {@code scripts/fuzz} gives to Jazzer, which finds these methods by their names. */
public final class JazzerTarget {
  private static Fuzzed parser;

  private JazzerTarget() {}

  /** Takes the parser's name, and the corpus folder that gets its seeds. */
  public static void fuzzerInitialize(String[] args) throws IOException {
    parser = Fuzzed.valueOf(args[0].toUpperCase(Locale.ROOT));
    List<String> seeds = parser.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.writeString(Path.of(args[1], "seed-" + i), seeds.get(i), ISO_8859_1);
    }
  }

  public static void fuzzerTestOneInput(byte[] bytes) throws Exception {
    String input = new String(bytes, ISO_8859_1);
    try {
      parser.properties.check(input);
    } catch (Exception | AssertionError e) {
      e.addSuppressed(new AssertionError("As a seed: " + Fuzzed.asSeed(input)));
      throw e;
    }
  }
}
