package dev.weir.log;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a log records, going by its first entries. Of those that are alike, it keeps one. */
final class LogSample {
  static final int SIZE = 100;

  private final List<LogEntry> entries = new ArrayList<>();

  LogSample(Collection<LogEntry> first) {
    Set<Object> seen = new HashSet<>();
    for (LogEntry entry : first) {
      if (seen.add(List.of(entry.fields(), entry.durationMicros() >= 0, details(entry)))) {
        entries.add(entry);
      }
    }
  }

  /** Equal for entries that have the same details. */
  private static List<Object> details(LogEntry entry) {
    ExtraLogFields of = entry.recorded();
    if (of == null) {
      return List.of();
    }
    Object headers = of.headers() == null ? "" : of.headers();
    return List.of(of.resolved(), of.hasQuery(), of.kept().keySet(), of.keys().keySet(), headers);
  }

  boolean has(LogField field) {
    return entries.stream().anyMatch(entry -> entry.has(field));
  }

  boolean has(RequiredLogDetail detail) {
    boolean shown = false;
    for (LogEntry entry : entries) {
      ExtraLogFields recorded = entry.recorded();
      if (recorded != null && recorded.hides(detail)) {
        return false;
      }
      shown |= recorded == null ? entry.has(detail) : recorded.vouchesFor(detail);
    }
    return shown;
  }

  boolean hasDurations() {
    return entries.stream().anyMatch(entry -> entry.durationMicros() >= 0);
  }

  /** Whether its addresses are the clients' own, as found behind any proxies. */
  boolean resolvesProxies() {
    return entries.stream()
        .allMatch(entry -> entry.recorded() != null && entry.recorded().resolved());
  }
}
