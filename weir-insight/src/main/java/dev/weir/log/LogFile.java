package dev.weir.log;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One log's entries in the order of its lines, with the first few read ahead. */
public final class LogFile {
  private final String name;
  private final SkippedLogLines skipped;
  private final BiFunction<LogFile, SkippedLogLines, LogReader> readers;
  private final Deque<LogEntry> ahead = new ArrayDeque<>();
  private final LogSample sample;
  private final boolean empty;
  private final boolean hasStatuses;
  private LogReader reader;
  private @Nullable LogEntry head;

  /** The position of a log that is closed until its time comes, or else -1. */
  private long closedAt = -1;

  /** Orders ties between files. */
  int rank;

  LogFile(
      LogSource source,
      Set<LogField> wanted,
      @Nullable String defaultHost,
      @Nullable NginxLogFormat format,
      SkippedLogLines skipped)
      throws LogException {
    this.name = source.name();
    this.skipped = skipped;
    this.readers =
        (file, tally) ->
            new LogReader(
                file,
                source,
                new AutoDetectingLogParser(file, wanted, defaultHost, format),
                format,
                tally);
    // The first lines of a log that is opened again are counted then.
    reader = readers.apply(this, source.reopens() ? new SkippedLogLines() : skipped);
    readAhead(LogSample.SIZE);
    sample = new LogSample(ahead);
    hasStatuses =
        format == null
            || format.hasStatus()
            || ahead.stream().anyMatch(entry -> entry.status() != LogEntry.NO_RESPONSE);
    head = ahead.poll();
    empty = head == null;
    if (empty) {
      reader.requireALog();
    }
    if (source.reopens()) {
      closedAt = position();
      reader.close();
      ahead.clear();
      head = null;
    }
  }

  public String name() {
    return name;
  }

  LogSample sample() {
    return sample;
  }

  /** Only a format of the user's own can lack them. */
  boolean hasStatuses() {
    return hasStatuses;
  }

  boolean isEmpty() {
    return empty;
  }

  /** The next entry, or null at the end. */
  @Nullable LogEntry peek() {
    if (closedAt >= 0) {
      closedAt = -1;
      reader = readers.apply(this, skipped);
      readAhead(1);
      advance();
    }
    return head;
  }

  void advance() {
    head = ahead.poll();
    readAhead(1);
  }

  /** How far this log has come. It takes two entries to move it, so one wild time does not. */
  long position() {
    if (closedAt >= 0) {
      return closedAt;
    }
    LogEntry second = ahead.peek();
    long first = head == null ? Long.MAX_VALUE : head.epochMillis();
    return second == null ? first : Math.min(first, second.epochMillis());
  }

  long lineCount() {
    return closedAt >= 0 ? 0 : reader.lineCount();
  }

  @Nullable String damage() {
    return reader.damage();
  }

  private void readAhead(int entries) {
    while (ahead.size() < entries) {
      LogEntry entry = reader.next();
      if (entry == null) {
        return;
      }
      ahead.add(entry);
    }
  }
}
