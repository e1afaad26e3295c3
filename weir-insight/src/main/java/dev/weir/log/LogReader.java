package dev.weir.log;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pass over a log's lines. It gives the entries, and accounts for every other line. */
final class LogReader {
  private static final String BYTE_ORDER_MARK = "\357\273\277";
  private static final Pattern JSON_ARRAY = Pattern.compile("\\[\\s*+(?:[{\\]]|$)");

  private final LogFile file;
  private final LogSource source;
  private final @Nullable NginxLogFormat format;
  private final SkippedLogLines skipped;
  private @Nullable OpenLog open;
  private long lineCount;
  private @Nullable String damage;
  private @Nullable String firstFault;
  private boolean looksLikeALog;

  /** All that is large, so that it goes when the log is closed. */
  private record OpenLog(InputStream bytes, LogLineReader lines, LogLineParser parser) {}

  LogReader(
      LogFile file,
      LogSource source,
      LogLineParser parser,
      @Nullable NginxLogFormat format,
      SkippedLogLines skipped) {
    this.file = file;
    this.source = source;
    this.format = format;
    this.skipped = skipped;
    try {
      InputStream bytes = source.opener().open();
      open = new OpenLog(bytes, new LogLineReader(bytes), parser);
    } catch (IOException e) {
      damage = describe(e, 0);
    }
  }

  /** Null at the end. */
  @Nullable LogEntry next() {
    LogEntry entry = null;
    while (entry == null && open != null) {
      LogLineReader lines = open.lines;
      LogLineParser parser = open.parser;
      try {
        if (lines.advance()) {
          entry = read(lines, parser);
        } else {
          close();
        }
      } catch (IOException e) {
        damage = describe(e, lines.number());
        close();
      }
    }
    return entry;
  }

  void close() {
    try {
      if (open != null && source.reopens()) {
        open.bytes.close();
      }
    } catch (IOException e) {
      damage = describe(e, 0);
    }
    open = null;
  }

  /** The lines so far that are not blank. */
  long lineCount() {
    return lineCount;
  }

  /** Why the log could not be read to its end, or null. */
  @Nullable String damage() {
    return damage;
  }

  /** For a log that gave no entry: fails unless it is empty, or has lines that are no requests. */
  void requireALog() throws LogException {
    if (damage != null) {
      throw new LogException(damage);
    }
    if (firstFault != null && !looksLikeALog) {
      String problem =
          format == null
              ? ": no line is in a log format that Weir knows; --log-format can give nginx's\n"
              : ": no line can be read by --log-format\n";
      throw new LogException(source.name() + problem + firstFault);
    }
  }

  private @Nullable LogEntry read(LogLineReader line, LogLineParser parser) {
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
      return null;
    }
    lineCount++;
    if (lineCount == 1 && JSON_ARRAY.matcher(text).region(start, end).lookingAt()) {
      close();
      damage =
          source.name()
              + ": it is a JSON array; give one object a line, as jq -c '.[]' writes them";
      return null;
    }
    LogEntry entry = line.isTooLong() ? null : parser.parse(text, start, end, line.number());
    if (entry == null) {
      skip(
          line.number(),
          line.isTooLong() ? LogLineSkipReason.TOO_LONG : parser.failure(),
          text.substring(start, end));
    }
    return entry;
  }

  private void skip(long number, LogLineSkipReason failure, String line) {
    boolean decorated =
        line.contains("\033[")
            || line.contains("]\302\240")
            || line.split(" ", 2)[0].contains("\302\240");
    LogLineSkipReason skip =
        failure != LogLineSkipReason.TOO_LONG && decorated ? LogLineSkipReason.DECORATED : failure;
    // Any part of a line that holds keys may be one.
    String shown = format != null && format.holdsKeys() ? "..." : line;
    skipped.add(file, number, skip, shown);
    looksLikeALog |= skip == LogLineSkipReason.NO_REQUEST || skip == LogLineSkipReason.BAD_TARGET;
    if (firstFault == null) {
      firstFault =
          "%s:%s: %s: %s"
              .formatted(source.name(), number, skip.cause(), SkippedLogLines.excerpt(shown));
      if (line.startsWith("\377\376") || line.startsWith("\376\377")) {
        firstFault = source.name() + ": it is UTF-16; save it as UTF-8";
      } else if (line.equals("{")) {
        firstFault =
            source.name()
                + ": its JSON is spread over lines; give one object a line, as jq -c . writes them";
      }
    }
  }

  private String describe(IOException e, long line) {
    String cause = e instanceof EOFException ? "the gzip data is truncated" : e.getMessage();
    return source.name()
        + ": cannot be read"
        + (line > 0 ? " past line " + line : "")
        + ": "
        + cause;
  }
}
