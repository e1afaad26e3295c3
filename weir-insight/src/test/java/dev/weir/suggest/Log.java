package dev.weir.suggest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.log.LogException;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import dev.weir.replay.RequestReplayer;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** An access log that a test writes in any order. */
final class Log {
  private static final Instant START = Instant.parse("2025-03-01T00:00:00Z");

  private record Line(long millis, String text) {}

  private final List<Line> lines = new ArrayList<>();

  Log add(String client, double second, String request, int status) {
    return add(client, second, request, status, "");
  }

  Log add(String peer, double second, String request, int status, String forwardedFor) {
    long millis = (long) (second * 1000);
    String rest = forwardedFor.isEmpty() ? "" : " \"-\" \"-\" \"" + forwardedFor + "\"";
    String time = " - - [" + START.plusMillis(millis) + "] \"";
    lines.add(new Line(millis, peer + time + request + " HTTP/1.1\" " + status + " 9" + rest));
    return this;
  }

  /** That many callers, a minute apart, each with one such request; {@code #} is its number. */
  Log crowd(int clients, String request, int status) {
    for (int i = 0; i < clients; i++) {
      add(address(i), 60.0 * i, request.replace("#", String.valueOf(i)), status);
    }
    return this;
  }

  Log burst(String client, int requests, String request, int status) {
    for (int i = 0; i < requests; i++) {
      add(client, 100 + 30.0 * i / requests, request, status);
    }
    return this;
  }

  static String address(int client) {
    return "198.18." + client / 256 + "." + client % 256;
  }

  String text() {
    return lines.stream()
        .sorted(Comparator.comparingLong(Line::millis))
        .map(line -> line.text + "\n")
        .collect(Collectors.joining());
  }

  List<LogSource> sources() {
    return List.of(new LogSource("a.log", new ByteArrayInputStream(text().getBytes(UTF_8))));
  }

  MergedLogs open(Policy policy) throws LogException {
    return new MergedLogs(sources(), RequestReplayer.fieldsWanted(policy), null);
  }

  Suggestion suggest() throws LogException {
    return PolicySuggester.suggest(new MergedLogs(sources(), PolicySuggester.FIELDS, null));
  }
}
