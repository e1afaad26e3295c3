package dev.weir.log;

import dev.weir.request.Latin1Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the line in hand has each {@link LogFieldRole}. A parser fills it, line after line. */
final class LogLineOffsets {
  private static final int ROLES = LogFieldRole.values().length;

  private final int[] starts = new int[ROLES];
  private final int[] ends = new int[ROLES];
  private final @Nullable String[] latest = new String[ROLES];
  private final Map<String, List<String>> kept = new HashMap<>();
  private String line = "";
  private LogProducer server = LogProducer.WEIR;
  private boolean escaped;

  // A bit for each role.
  private int placed;
  private int valued;

  void begin(String text, LogProducer writer, boolean hasEscapes) {
    line = text;
    server = writer;
    escaped = hasEscapes;
    placed = 0;
    valued = 0;
    kept.clear();
  }

  /** The first value for a role stands. A negative start is a place with no value. */
  void put(LogFieldRole role, int start, int end) {
    placed |= 1 << role.ordinal();
    if (!hasValue(role) && !isBlank(start, end)) {
      valued |= 1 << role.ordinal();
      starts[role.ordinal()] = start;
      ends[role.ordinal()] = end;
    }
  }

  /** A header or cookie that has no role, by its {@code Source.fieldName}. */
  void keep(String name, int start, int end) {
    kept.put(
        name,
        isBlank(start, end)
            ? List.of()
            : List.of(Latin1Text.fromBytes(unescaped(line.substring(start, end)))));
  }

  private boolean isBlank(int start, int end) {
    return start < 0
        || (end - start <= 1
            && server.writesBlanks()
            && (start == end || line.charAt(start) == '-'));
  }

  LogProducer server() {
    return server;
  }

  /** The text that {@link #start} and {@link #end} point into. */
  String line() {
    return line;
  }

  /** Whether the line has a place for it, if only to say that the request had none. */
  boolean has(LogFieldRole role) {
    return (placed & (1 << role.ordinal())) != 0;
  }

  boolean hasValue(LogFieldRole role) {
    return (valued & (1 << role.ordinal())) != 0;
  }

  int start(LogFieldRole role) {
    return starts[role.ordinal()];
  }

  int end(LogFieldRole role) {
    return ends[role.ordinal()];
  }

  /** As it is logged. */
  @Nullable String raw(LogFieldRole role) {
    return hasValue(role) ? line.substring(start(role), end(role)) : null;
  }

  /** As a request holds it. */
  @Nullable String sent(LogFieldRole role) {
    String raw = raw(role);
    return raw == null ? null : unescaped(raw);
  }

  /** The same, for a value that is often the last line's too: both then share one string. */
  @Nullable String repeated(LogFieldRole role) {
    if (!hasValue(role)) {
      return null;
    }
    String last = latest[role.ordinal()];
    if (last != null
        && last.length() == end(role) - start(role)
        && line.startsWith(last, start(role))) {
      return last;
    }
    String raw = line.substring(start(role), end(role));
    if (raw.indexOf('\\') >= 0) {
      return unescaped(raw);
    }
    latest[role.ordinal()] = raw;
    return raw;
  }

  private String unescaped(String raw) {
    return escaped ? LogEscapes.undo(raw) : raw;
  }

  /** As {@link DecimalParser#scaled}. */
  long number(LogFieldRole role, int power) {
    return hasValue(role)
        ? DecimalParser.scaled(line, start(role), end(role), power)
        : DecimalParser.UNREADABLE;
  }

  Map<String, List<String>> kept() {
    return kept.isEmpty() ? Map.of() : Map.copyOf(kept);
  }
}
