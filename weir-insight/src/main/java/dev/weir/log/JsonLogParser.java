package dev.weir.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.caller.KeyRecorder;
import dev.weir.log.JsonFormat.Role;
import dev.weir.policy.Source;
import dev.weir.request.Address;
import dev.weir.request.Text;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a line that is one object of JSON, in any of the {@link JsonFormat}s. */
final class JsonLogParser implements LineParser {
  /** What stands in for a field that was sent with different values. */
  private static final List<String> DIFFERENT = List.of("#1", "#2");

  private final LogFile file;
  private final @Nullable String defaultHost;
  private final LogTimes times = new LogTimes();
  private Skip failure = Skip.BAD_JSON;

  JsonLogParser(LogFile file, @Nullable String defaultHost) {
    this.file = file;
    this.defaultHost = defaultHost;
  }

  @Override
  public Skip failure() {
    return failure;
  }

  @Override
  public @Nullable LogEntry parse(String text, int start, int end, long line) {
    JsonMembers members = JsonMembers.parse(text.substring(start, end).getBytes(ISO_8859_1));
    if (members == null) {
      return fail(Skip.BAD_JSON);
    }
    for (JsonFormat format : JsonFormat.KNOWN) {
      if (format.marks().stream().allMatch(mark -> members.all(mark) != null)) {
        return entry(new Line(members, format), line);
      }
    }
    return fail(Skip.OTHER_JSON);
  }

  private @Nullable LogEntry entry(Line line, long number) {
    String time = line.text(Role.TIME);
    String address = line.text(Role.ADDRESS);
    String method = line.text(Role.METHOD);
    String target = line.sent(line.has(Role.TARGET) ? Role.TARGET : Role.PATH);
    double status = line.number(Role.STATUS);
    long millis = time == null ? LogTimes.UNREADABLE : times.parse(time, 0, time.length());
    Address peer = address == null ? null : Address.tryParse(address, 0, address.length());
    if (millis == LogTimes.UNREADABLE
        || peer == null
        || method == null
        || target == null
        || !(status >= 0 && status < 1000)) {
      return fail(Skip.BAD_MEMBER);
    }
    Recorded recorded = recorded(line);
    // What made the target bad may have been in a part that is not logged.
    if ("invalid".equals(recorded.outcome()) && recorded.route() == null) {
      return fail(Skip.BAD_TARGET);
    }
    String host = line.sent(Role.HOST);
    return new LogEntry(
        file,
        number,
        millis,
        peer,
        null,
        method,
        recorded.target(target),
        status == LogEntry.HUNG_UP ? LogEntry.UNANSWERED : (int) status,
        (line.has(Role.HOST) || defaultHost != null ? LogField.HOST.bit() : 0)
            | (line.has(Role.REFERER) ? LogField.REFERER.bit() : 0)
            | (line.has(Role.USER_AGENT) ? LogField.USER_AGENT.bit() : 0)
            | (line.has(Role.FORWARDED_FOR) ? LogField.FORWARDED_FOR.bit() : 0),
        host == null ? defaultHost : host,
        line.sent(Role.REFERER),
        line.sent(Role.USER_AGENT),
        line.sent(Role.FORWARDED_FOR),
        recorded);
  }

  private static Recorded recorded(Line line) {
    Map<String, List<String>> keys = line.members.within(line.name(Role.KEYS));
    // The hash would hide the text from the rules that test it.
    if (line.has(Role.USER_AGENT)) {
      keys.remove("header:user-agent");
    }
    addKey(keys, Recorded.CLIENT, line.members.all(line.name(Role.CLIENT)));
    addKey(keys, Recorded.PLAN, line.members.all(line.name(Role.PLAN)));
    keys.replaceAll((name, values) -> values.contains(KeyRecorder.AMBIGUOUS) ? DIFFERENT : values);
    Map<String, List<String>> kept = line.members.within(line.name(Role.KEPT));
    double duration = line.number(Role.DURATION);
    return new Recorded(
        duration >= 0 ? Math.round(duration * line.format.microsInUnit()) : -1,
        line.text(Role.OUTCOME),
        line.text(Role.ROUTE),
        line.format.resolved(),
        line.has(Role.TARGET),
        kept.isEmpty() ? Map.of() : kept,
        keys.isEmpty() ? Map.of() : keys,
        line.text(Role.SEED));
  }

  private static void addKey(
      Map<String, List<String>> keys, Source source, @Nullable List<String> values) {
    if (values != null) {
      keys.put(source.fieldName(), values);
    }
  }

  private @Nullable LogEntry fail(Skip skip) {
    failure = skip;
    return null;
  }

  /** A line's members, by what they say. */
  private record Line(JsonMembers members, JsonFormat format) {
    @Nullable String name(Role role) {
      return format.names().get(role);
    }

    boolean has(Role role) {
      return members.all(name(role)) != null;
    }

    @Nullable String text(Role role) {
      return members.first(name(role));
    }

    /** As a request holds it. */
    @Nullable String sent(Role role) {
      String text = text(role);
      return text == null ? null : Text.toBytes(text);
    }

    /** NaN if it is none. */
    double number(Role role) {
      String text = text(role);
      try {
        return text == null ? Double.NaN : Double.parseDouble(text);
      } catch (NumberFormatException e) {
        return Double.NaN;
      }
    }
  }
}
