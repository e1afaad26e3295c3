package dev.weir.log;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Several logs as one run of entries in time order, with ties in file order.
 *
 * <p>A server writes a line when its request ends, so logs are never quite in order. Entries wait
 * here, grouped by second, until every log has moved five minutes past them. An entry that comes
 * after later ones have left is skipped: judged at the wrong time, it would make up refusals.
 */
public final class MergedLogs {
  private static final long DISORDER_SECONDS = Duration.ofMinutes(5).toSeconds();

  /** Nothing leaves while less than this waits, so a small log may be in any order at all. */
  private static final long LEAST_BYTES = 2L << 20;

  private static final long MOST_BYTES = 128L << 20;
  private static final int GROUP_BYTES = 120;
  private static final Comparator<LogEntry> IN_ORDER =
      (a, b) ->
          a.epochMillis() == b.epochMillis()
              ? Integer.compare(a.file().rank, b.file().rank)
              : Long.compare(a.epochMillis(), b.epochMillis());

  private final List<LogFile> files = new ArrayList<>();
  private final List<LogFile> withEntries;
  private final SkippedLogLines skipped = new SkippedLogLines();
  private final TreeMap<Long, List<LogEntry>> waiting = new TreeMap<>();
  private List<LogEntry> latestGroup = new ArrayList<>();
  private long latestSecond = -1;
  private long earliestSecond = Long.MAX_VALUE;
  private long waitingBytes;
  private long releasedMillis;

  /** Opens logs whose formats need no telling. */
  public MergedLogs(List<LogSource> sources, Set<LogField> wanted, @Nullable String defaultHost)
      throws LogException {
    this(sources, wanted, defaultHost, null);
  }

  /**
   * Opens the logs and reads their first lines.
   *
   * @param wanted the headers to keep; any others may be dropped
   * @param defaultHost the host of each line that names none
   * @param format that of the logs which nginx wrote, if it is not common or combined
   * @throws LogException if one of them cannot be read, or has lines and none is a log line
   */
  public MergedLogs(
      List<LogSource> sources,
      Set<LogField> wanted,
      @Nullable String defaultHost,
      @Nullable NginxLogFormat format)
      throws LogException {
    for (LogSource source : sources) {
      files.add(new LogFile(source, wanted, defaultHost, format, skipped));
    }
    files.sort(Comparator.comparingLong(LogFile::position).thenComparing(LogFile::name));
    for (int i = 0; i < files.size(); i++) {
      files.get(i).rank = i;
    }
    withEntries = files.stream().filter(file -> !file.isEmpty()).toList();
  }

  /** Whether every log that has entries records this field, going by its first lines. */
  public boolean allHave(LogField field) {
    return withEntries.stream().allMatch(file -> file.sample().has(field));
  }

  public boolean allHave(RequiredLogDetail detail) {
    return withEntries.stream().allMatch(file -> file.sample().has(detail));
  }

  /** Whether every log says how long its requests took, going by its first lines. */
  public boolean allHaveDurations() {
    return withEntries.stream().allMatch(file -> file.sample().hasDurations());
  }

  /** Whether every log says how its requests were answered. */
  public boolean allHaveStatuses() {
    return withEntries.stream().allMatch(LogFile::hasStatuses);
  }

  /** Whether every log gives its clients' own addresses, as found behind any proxies. */
  public boolean resolveProxies() {
    return withEntries.stream().allMatch(file -> file.sample().resolvesProxies());
  }

  public boolean anyHas(LogField field) {
    return withEntries.stream().anyMatch(file -> file.sample().has(field));
  }

  /** Reads the logs to their ends. */
  public void forEach(Consumer<LogEntry> action) {
    PriorityQueue<LogFile> unread =
        new PriorityQueue<>(Comparator.comparingLong(LogFile::position));
    unread.addAll(files);
    while (!unread.isEmpty()) {
      LogFile file = unread.remove();
      long othersAt = unread.isEmpty() ? Long.MAX_VALUE : unread.element().position();
      for (LogEntry entry = file.peek(); entry != null; entry = file.peek()) {
        long position = file.position();
        if (position > othersAt) {
          unread.add(file);
          break;
        }
        hold(entry);
        file.advance();
        while (waitingBytes > MOST_BYTES
            || (waitingBytes > LEAST_BYTES
                && earliestSecond < position / 1000 - DISORDER_SECONDS)) {
          releaseEarliest(action);
        }
      }
    }
    while (!waiting.isEmpty()) {
      releaseEarliest(action);
    }
  }

  private void hold(LogEntry entry) {
    long millis = entry.epochMillis();
    if (millis < releasedMillis) {
      skipped.add(entry, LogLineSkipReason.LATE);
      return;
    }
    long second = millis / 1000;
    if (second != latestSecond) {
      latestSecond = second;
      latestGroup = waiting.computeIfAbsent(second, time -> new ArrayList<>(2));
      earliestSecond = Math.min(earliestSecond, second);
    }
    waitingBytes += entry.bytes() + (latestGroup.isEmpty() ? GROUP_BYTES : 0);
    latestGroup.add(entry);
  }

  private void releaseEarliest(Consumer<LogEntry> action) {
    List<LogEntry> group = waiting.pollFirstEntry().getValue();
    group.sort(IN_ORDER);
    releasedMillis = group.get(group.size() - 1).epochMillis();
    earliestSecond = waiting.isEmpty() ? Long.MAX_VALUE : waiting.firstKey();
    latestSecond = -1;
    waitingBytes -= GROUP_BYTES;
    for (LogEntry entry : group) {
      waitingBytes -= entry.bytes();
      action.accept(entry);
    }
  }

  /** The lines read so far, less blank ones. */
  public long lines() {
    return files.stream().mapToLong(LogFile::lineCount).sum();
  }

  public SkippedLogLines skipped() {
    return skipped;
  }

  /** A message for each log that could not be read to its end. */
  public List<String> damage() {
    return files.stream().map(LogFile::damage).filter(Objects::nonNull).toList();
  }
}
