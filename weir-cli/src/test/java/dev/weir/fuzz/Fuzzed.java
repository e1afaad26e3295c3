package dev.weir.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The parsers that are fuzzed. An input has one char for each byte. */
enum Fuzzed {
  PATHS(PathProperties::check),
  ADDRESSES(AddressProperties::check),
  RATES(RateProperties::check),
  POLICY(PolicyProperties::check),
  LOGS(LogProperties::checkLines),
  LOG_FORMAT(LogProperties::checkFormat),
  LOG_FIELDS(LogProperties::checkCallersText),
  USAGE(UsageProperties::check),
  BODY_KEYS(BodyKeyProperties::check),
  SERIES(SeriesProperties::check);

  /** Throws if the input breaks a property. */
  interface Properties {
    void check(String input) throws Exception;
  }

  final Properties properties;

  Fuzzed(Properties properties) {
    this.properties = properties;
  }

  /** Ordinary inputs and past findings: one to a line of a resource, with Java's escapes. */
  List<String> seeds() throws IOException {
    String name = "/fuzz/" + name().toLowerCase(Locale.ROOT) + ".txt";
    try (InputStream in = Fuzzed.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), ISO_8859_1)
          .lines()
          .map(String::translateEscapes)
          .toList();
    }
  }

  /** The input as a line for its file of seeds. */
  static String asSeed(String input) {
    StringBuilder line = new StringBuilder();
    for (char c : input.toCharArray()) {
      if (c == '\\' || c == '\n') {
        line.append(c == '\n' ? "\\n" : "\\\\");
      } else {
        line.append(c < ' ' || c > '~' ? "\\%03o".formatted((int) c) : String.valueOf(c));
      }
    }
    return line.toString();
  }

  /** Cheaper than AssertJ, whose branches would also count as coverage. */
  static void require(boolean holds, String property, Object found) {
    if (!holds) {
      throw new AssertionError("Expected that " + property + ", but found: " + found);
    }
  }

  static void requireSame(Object found, Object expected, String property) {
    if (!Objects.equals(found, expected)) {
      require(false, property, found + " for " + expected);
    }
  }
}
