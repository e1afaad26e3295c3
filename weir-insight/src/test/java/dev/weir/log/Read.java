package dev.weir.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.policy.RequestAttribute;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;

/** One log, read to its end. */
record Read(MergedLogs logs, List<LogEntry> entries) {
  static Read of(String text) throws LogException {
    return of(text, null);
  }

  static Read of(String text, String format) throws LogException {
    MergedLogs logs =
        new MergedLogs(
            List.of(new LogSource("a.log", new ByteArrayInputStream(text.getBytes(UTF_8)))),
            EnumSet.allOf(LogField.class),
            null,
            format == null ? null : NginxLogFormat.parse(format));
    List<LogEntry> entries = new ArrayList<>();
    logs.forEach(entries::add);
    return new Read(logs, entries);
  }

  LogEntry first() {
    return entries.get(0);
  }

  /** The first entry's start, duration, address, request, status, host and agent. */
  String summary() {
    LogEntry e = first();
    return "%s %d %s %s %s %d %s %s"
        .formatted(
            Instant.ofEpochMilli(e.epochMillis()),
            e.durationMicros(),
            e.peer(),
            e.method(),
            e.target(),
            e.status(),
            e.host(),
            e.userAgent());
  }

  List<String> header(String name) {
    List<String> lines = new ArrayList<>();
    first().header(name).forEachRemaining(lines::add);
    return lines;
  }

  boolean has(RequestAttribute.AttributeKind kind, String name) {
    return logs.allHave(RequiredLogDetail.key(new RequestAttribute(kind, name)));
  }
}
