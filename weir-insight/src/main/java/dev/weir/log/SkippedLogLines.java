package dev.weir.log;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How many lines were skipped for each cause, and the first few of each. */
public final class SkippedLogLines {
  private static final int EXAMPLES_FOR_EACH_CAUSE = 3;
  private static final int EXCERPT_LENGTH = 100;
  private static final Pattern BEFORE_SECRETS =
      Pattern.compile("\\?|\"(?:headers|querystring|args|query_string)\"");

  /** The excerpt is printable ASCII, so it is safe for a terminal, and holds no query or header. */
  public record SkippedLine(String file, long line, LogLineSkipReason skip, String excerpt) {}

  private final Map<LogLineSkipReason, Long> counts = new EnumMap<>(LogLineSkipReason.class);
  private final List<SkippedLine> examples = new ArrayList<>();

  public void add(LogEntry entry, LogLineSkipReason skip) {
    add(entry.file(), entry.line(), skip, entry.method() + " " + entry.target());
  }

  void add(LogFile file, long line, LogLineSkipReason skip, String text) {
    if (counts.merge(skip, 1L, Long::sum) <= EXAMPLES_FOR_EACH_CAUSE) {
      examples.add(new SkippedLine(file.name(), line, skip, excerpt(text)));
    }
  }

  /** A query or a header may hold a key, so the excerpt ends where one would begin. */
  static String excerpt(String text) {
    String first = text.substring(0, Math.min(text.length(), EXCERPT_LENGTH));
    Matcher secret = BEFORE_SECRETS.matcher(first);
    int end = secret.find() ? secret.end() : first.length();
    StringBuilder shown = new StringBuilder();
    for (char c : text.substring(0, end).toCharArray()) {
      shown.append(c >= ' ' && c < 0x7f ? String.valueOf(c) : "\\x%02x".formatted((int) c));
    }
    return shown + (end < text.length() ? "..." : "");
  }

  public long total() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  public Map<LogLineSkipReason, Long> counts() {
    return Collections.unmodifiableMap(counts);
  }

  public List<SkippedLine> examples() {
    return examples.stream()
        .sorted(Comparator.comparing(SkippedLine::file).thenComparingLong(SkippedLine::line))
        .toList();
  }
}
