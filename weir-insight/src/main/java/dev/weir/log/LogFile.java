package dev.weir.log;

import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One log's entries in the order of its lines, with the first few read ahead. */
public final class LogFile {
  /** The entries that tell which fields a log has. */
  private static final int SAMPLE = 100;

  private static final String BYTE_ORDER_MARK = "\357\273\277";
  private static final Pattern JSON_ARRAY = Pattern.compile("\\[\\s*+(?:[{\\]]|$)");

  private final String name;
  private final SkippedLines skipped;
  private final LineParser parser;
  private final boolean holdsKeys;
  private final List<LogEntry> sample;
  private final Deque<LogEntry> ahead = new ArrayDeque<>();
  private @Nullable Lines lines;
  private @Nullable LogEntry head;
  private long lineCount;
  private int fields;
  private @Nullable String damage;
  private @Nullable String firstFault;
  private boolean looksLikeALog;

  /** Orders ties between files. */
  int rank;

  LogFile(
      LogSource source,
      Set<LogField> wanted,
      @Nullable String defaultHost,
      @Nullable LogFormat format,
      SkippedLines skipped)
      throws LogException {
    this.name = source.name();
    this.skipped = skipped;
    this.parser = new AnyLogParser(this, wanted, defaultHost, format);
    this.holdsKeys = format != null && format.holdsKeys();
    try {
      lines = new Lines(source.bytes());
    } catch (IOException e) {
      damage = describe(e, 0);
    }
    readAhead(SAMPLE);
    sample = List.copyOf(ahead);
    ahead.forEach(entry -> fields |= entry.fields());
    head = ahead.poll();
    if (head == null && damage != null) {
      throw new LogException(damage);
    }
    if (head == null && firstFault != null && !looksLikeALog) {
      String problem =
          format == null
              ? ": no line is in a log format that Weir knows; --log-format can give nginx's\n"
              : ": no line can be read by --log-format\n";
      throw new LogException(name + problem + firstFault);
    }
  }

  public String name() {
    return name;
  }

  /** Whether any of the first entries has a place for the field. */
  boolean has(LogField field) {
    return (fields & field.bit()) != 0;
  }

  boolean has(Detail detail) {
    boolean shown = false;
    for (LogEntry entry : sample) {
      Recorded recorded = entry.recorded();
      if (recorded != null && recorded.hides(detail)) {
        return false;
      }
      shown |= recorded == null ? entry.has(detail) : recorded.vouchesFor(detail);
    }
    return shown;
  }

  boolean hasDurations() {
    return sample.stream().anyMatch(entry -> entry.durationMicros() >= 0);
  }

  /** Whether its addresses are the callers' own, as found behind any proxies. */
  boolean resolvesProxies() {
    return sample.stream()
        .allMatch(entry -> entry.recorded() != null && entry.recorded().resolved());
  }

  /** The next entry, or null at the end. */
  @Nullable LogEntry peek() {
    return head;
  }

  void advance() {
    head = ahead.poll();
    readAhead(1);
  }

  /** How far this log has come. It takes two entries to move it, so one wild time does not. */
  long position() {
    LogEntry second = ahead.peek();
    long first = head == null ? Long.MAX_VALUE : head.epochMillis();
    return second == null ? first : Math.min(first, second.epochMillis());
  }

  /** The lines so far that are not blank. */
  long lineCount() {
    return lineCount;
  }

  /** Why the log could not be read to its end, or null. */
  @Nullable String damage() {
    return damage;
  }

  private void readAhead(int entries) {
    while (lines != null && ahead.size() < entries) {
      try {
        if (lines.advance()) {
          read(lines);
        } else {
          lines = null;
        }
      } catch (IOException e) {
        damage = describe(e, lines == null ? 0 : lines.number());
        lines = null;
      }
    }
  }

  private void read(Lines line) {
    String text = line.text();
    int start = line.start() + (text.startsWith(BYTE_ORDER_MARK, line.start()) ? 3 : 0);
    int end = line.end();
    while (start < end && Character.isWhitespace(text.charAt(start))) {
      start++;
    }
    while (start < end && text.charAt(end - 1) <= ' ') {
      end--;
    }
    if (start == end && !line.isTooLong()) {
      return;
    }
    lineCount++;
    if (lineCount == 1 && JSON_ARRAY.matcher(text).region(start, end).lookingAt()) {
      damage = name + ": it is a JSON array; give one object a line, as jq -c '.[]' writes them";
      lines = null;
      return;
    }
    LogEntry entry = line.isTooLong() ? null : parser.parse(text, start, end, line.number());
    if (entry != null) {
      ahead.add(entry);
      return;
    }
    String shown = text.substring(start, end);
    Skip skip = line.isTooLong() ? Skip.TOO_LONG : parser.failure();
    if (skip != Skip.TOO_LONG && (shown.contains("\033[") || shown.contains("]\302\240"))) {
      skip = Skip.DECORATED;
    }
    // Any part of such a line may be a key.
    shown = holdsKeys ? shown.substring(0, Math.min(shown.length(), 2)) + "..." : shown;
    skipped.add(this, line.number(), skip, shown);
    looksLikeALog |= skip == Skip.NO_REQUEST || skip == Skip.BAD_TARGET;
    if (firstFault == null) {
      firstFault =
          "%s:%s: %s: %s".formatted(name, line.number(), skip.cause(), SkippedLines.excerpt(shown));
      if (shown.startsWith("\377\376") || shown.startsWith("\376\377")) {
        firstFault = name + ": it is UTF-16; save it as UTF-8";
      }
    }
  }

  private String describe(IOException e, long line) {
    String cause = e instanceof EOFException ? "the gzip data is truncated" : e.getMessage();
    return name + ": cannot be read" + (line > 0 ? " past line " + line : "") + ": " + cause;
  }
}
