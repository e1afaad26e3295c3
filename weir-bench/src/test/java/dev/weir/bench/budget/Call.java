package dev.weir.bench.budget;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One call to an LLM, from a trace. */
record Call(LocalDateTime start, long promptTokens, long generatedTokens) {
  private static final String HEADER = "TIMESTAMP,ContextTokens,GeneratedTokens";

  /** A trace's calls, in order of time. */
  static List<Call> read(List<String> lines) {
    if (lines.size() < 2 || !lines.get(0).strip().endsWith(HEADER)) {
      throw new IllegalArgumentException("line 1: expected " + HEADER + ", and then calls");
    }
    List<Call> calls = new ArrayList<>();
    for (int i = 1; i < lines.size(); i++) {
      if (!lines.get(i).isBlank()) {
        calls.add(parse(lines.get(i), i + 1));
      }
    }
    calls.sort(Comparator.comparing(Call::start));
    return calls;
  }

  private static Call parse(String line, int number) {
    String[] cells = line.strip().split(",");
    try {
      return new Call(
          LocalDateTime.parse(cells[0].replace(' ', 'T')),
          Integer.parseUnsignedInt(cells[1]),
          Integer.parseUnsignedInt(cells[2]));
    } catch (DateTimeParseException | NumberFormatException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("line " + number + ": expected a time and two counts", e);
    }
  }

  long tokens() {
    return promptTokens + generatedTokens;
  }

  /** The trace has no durations, so this assumes half a second and then 40 tokens a second. */
  Duration duration() {
    return Duration.ofMillis(500 + 25 * generatedTokens);
  }
}
