package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.log.LogEntry;
import dev.weir.log.LogException;
import dev.weir.log.LogField;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import dev.weir.log.NginxLogFormat;
import dev.weir.policy.Policy;
import dev.weir.replay.Replay;
import dev.weir.replay.ReplayReport;
import dev.weir.request.Latin1Text;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** Access logs of every kind, and nginx's {@code log_format}. */
final class LogProperties {
  private static final Policy POLICY =
      Inputs.policy(
          """
          trusted_proxies: [10.0.0.0/8]
          limits:
            per-ip: { per: ip, rate: 1/min }
            open: { in_flight: 1 }
          routes:
            all: { to: "http://127.0.0.1:9000" }
          """);
  private static final String COMBINED =
      "$remote_addr - $remote_user [$time_local] \"$request\" $status $body_bytes_sent"
          + " \"$http_referer\" \"$http_user_agent\"";
  private static final String JSON =
      "{\"agent\":\"$http_user_agent\",\"ip\":\"$remote_addr\",\"time\":\"$time_local\","
          + "\"request\":\"$request\",\"status\":$status}";

  private LogProperties() {}

  static void checkLines(String input) throws LogException {
    checkLines(input, null);
  }

  /** The first line is the format, and the rest is its log. */
  static void checkFormat(String input) throws LogException {
    String[] parts = (input + "\n").split("\n", 2);
    NginxLogFormat format;
    try {
      format = NginxLogFormat.parse(Latin1Text.fromBytes(parts[0]));
    } catch (LogException e) {
      require(e.getMessage().startsWith("--log-format: "), "the error names the option", e);
      return;
    }
    checkLines(parts[1], format);
  }

  /** The input is a user name, a referer and an agent, which a caller chose and nginx escaped. */
  static void checkCallersText(String input) throws LogException {
    StringBuilder escaped = new StringBuilder("x");
    for (char c : input.toCharArray()) {
      boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      escaped.append(plain ? String.valueOf(c) : "\\x%02X".formatted((int) c));
    }
    String text = escaped + "x";
    List<String> expected = List.of("1735689601000 192.0.2.1 GET /a 401");
    String combined = written(COMBINED, text);
    requireSame(summaries(open(combined, null)), expected, "a client cannot change its line");
    for (String format : List.of(COMBINED, COMBINED.replace("_local", "_iso8601"), JSON)) {
      MergedLogs logs = open(written(format, text), NginxLogFormat.parse(format));
      requireSame(summaries(logs), expected, "a client cannot change its line of " + format);
    }
  }

  private static String written(String format, String text) {
    // A dollar in the text is no variable, and a user's name ends at the first colon.
    String safe = text.replace('$', '\0');
    return format
        .replace("$remote_addr", "192.0.2.1")
        .replace("$time_local", "01/Jan/2025:00:00:01 +0000")
        .replace("$time_iso8601", "2025-01-01T00:00:01+00:00")
        .replace("$request", "GET /a HTTP/1.1")
        .replace("$status", "401")
        .replace("$body_bytes_sent", "5")
        .replace("$remote_user", safe.split(":")[0])
        .replace("$http_referer", safe)
        .replace("$http_user_agent", safe)
        .replace('\0', '$');
  }

  private static void checkLines(String input, NginxLogFormat format) throws LogException {
    MergedLogs logs;
    try {
      logs = open(input, format);
    } catch (LogException e) {
      require(e.getMessage().startsWith("a.log"), "the error names the log", e);
      return;
    }
    List<String> entries = summaries(logs);
    if (!logs.damage().isEmpty() || input.startsWith("\037\213")) {
      return;
    }
    requireSame(entries.size() + logs.skipped().total(), logs.lines(), "every line is counted");
    for (var example : logs.skipped().examples()) {
      require(example.excerpt().matches("[ -~]*"), "an excerpt is safe to print", example);
    }
    requireSame(
        summaries(open(input.replace("\n", "\r\n") + "\r\n", format)),
        entries,
        "line ends change nothing");
    ReplayReport report = Replay.run(POLICY, open(input, format));
    requireVerdicts(report);
    require(JsonMapper.shared().readTree(report.toJson()).isObject(), "it is JSON", report);
    String text = report.toText();
    require(text.chars().allMatch(c -> c >= ' ' || c == '\n'), "it is safe to print", text);
  }

  static void requireVerdicts(ReplayReport report) {
    long judged = report.total().allowed() + report.total().refused() + report.unrouted();
    requireSame(judged + report.skipped().total(), report.lines(), "each request gets a verdict");
  }

  private static MergedLogs open(String input, NginxLogFormat format) throws LogException {
    LogSource source = new LogSource("a.log", Inputs.stream(input));
    return new MergedLogs(List.of(source), EnumSet.allOf(LogField.class), null, format);
  }

  private static List<String> summaries(MergedLogs logs) {
    List<LogEntry> entries = new ArrayList<>();
    logs.forEach(entries::add);
    List<String> summaries = new ArrayList<>();
    long last = 0;
    for (LogEntry e : entries) {
      require(e.epochMillis() >= last, "entries come in time order", e);
      require(e.status() >= 0 && e.status() < 1000, "a status has three digits", e);
      require(e.durationMicros() >= -1, "no request takes less than no time", e);
      last = e.epochMillis();
      summaries.add(last + " " + e.peer() + " " + e.method() + " " + e.target() + " " + e.status());
    }
    return summaries;
  }
}
