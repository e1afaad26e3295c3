package dev.weir.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells each line's format by how it starts. A given {@link NginxLogFormat} comes first, and takes
 * the place of the common formats: they would accept many of its lines, and hide a mistake in it.
 */
final class AutoDetectingLogParser implements LogLineParser {
  private static final List<String> ALB_TYPES =
      List.of("https ", "h2 ", "http ", "grpcs ", "wss ", "ws ");

  private final LogLineParser json;
  private final LogLineParser alb;
  private final LogLineParser envoy;
  private final LogLineParser istio;
  private final LogLineParser common;
  private final @Nullable LogLineParser given;
  private LogLineSkipReason failure = LogLineSkipReason.NOT_A_LOG_LINE;

  AutoDetectingLogParser(
      LogFile file,
      Set<LogField> wanted,
      @Nullable String defaultHost,
      @Nullable NginxLogFormat format) {
    LogLineOffsets parts = new LogLineOffsets();
    LogEntryBuilder entries = new LogEntryBuilder(file, wanted, defaultHost);
    List<JsonLogFormat> formats = new ArrayList<>(JsonLogFormat.KNOWN);
    JsonLogFormat givenJson = format == null ? null : format.json();
    if (givenJson != null) {
      formats.add(0, givenJson);
    }
    json = new JsonLogParser(formats, parts, entries);
    alb = new LogLayoutParser(LogLineLayout.ALB, LogLineSkipReason.CUT_SHORT, parts, entries);
    envoy =
        new LogLayoutParser(LogLineLayout.ENVOY, LogLineSkipReason.NOT_A_LOG_LINE, parts, entries);
    istio =
        new LogLayoutParser(LogLineLayout.ISTIO, LogLineSkipReason.NOT_A_LOG_LINE, parts, entries);
    common = new CommonLogParser(file, wanted, defaultHost);
    given =
        format == null
            ? null
            : new LogLayoutParser(format.layout(), LogLineSkipReason.OTHER_FORMAT, parts, entries);
  }

  @Override
  public LogLineSkipReason failure() {
    return failure;
  }

  @Override
  public @Nullable LogEntry parse(String text, int start, int end, long line) {
    if (given != null) {
      LogEntry entry = by(given, text, start, end, line);
      if (entry != null) {
        return entry;
      }
    }
    LogLineSkipReason asGiven = failure;
    LogEntry entry = null;
    failure = LogLineSkipReason.NOT_A_LOG_LINE;
    if (text.charAt(start) == '{') {
      entry = by(json, text, start, end, line);
    } else if (text.charAt(start) == '[' && startsIsoDate(text, start + 1, end)) {
      entry = by(istio, text, start, end, line);
      if (entry == null && failure == LogLineSkipReason.NOT_A_LOG_LINE) {
        entry = by(envoy, text, start, end, line);
      }
    } else if (isAlb(text, start, end)) {
      entry = by(alb, text, start, end, line);
    } else if (given == null) {
      entry = by(common, text, start, end, line);
    }
    boolean unknown =
        failure == LogLineSkipReason.NOT_A_LOG_LINE || failure == LogLineSkipReason.OTHER_JSON;
    failure =
        given != null && (unknown || asGiven != LogLineSkipReason.OTHER_FORMAT) ? asGiven : failure;
    return entry;
  }

  private @Nullable LogEntry by(LogLineParser parser, String text, int start, int end, long line) {
    LogEntry entry = parser.parse(text, start, end, line);
    failure = parser.failure();
    return entry;
  }

  private static boolean isAlb(String text, int start, int end) {
    if (text.charAt(start) >= 'g') {
      for (String type : ALB_TYPES) {
        if (text.startsWith(type, start)) {
          return startsIsoDate(text, start + type.length(), end);
        }
      }
    }
    return false;
  }

  private static boolean startsIsoDate(String text, int at, int end) {
    return DecimalParser.digitsEnd(text, at, end) == at + 4 && text.startsWith("-", at + 4);
  }
}
