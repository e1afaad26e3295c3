package dev.weir.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import dev.weir.log.NginxLogFormat;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.List;

/** A log that a test writes, line by line, and replays. */
final class Traffic {
  static final Instant START = Instant.parse("2025-01-29T10:00:00Z");

  private final StringBuilder log = new StringBuilder();
  private NginxLogFormat format;

  static Instant at(double second) {
    return START.plusMillis(Math.round(second * 1000));
  }

  /** A line of the common format, which has no duration. */
  Traffic plain(double second, String client, String request, int status) {
    log.append("%s - - [%s] \"%s HTTP/1.1\" %s 5\n".formatted(client, at(second), request, status));
    return this;
  }

  Traffic plain(double second, int status) {
    return plain(second, "192.0.2.1", "GET /", status);
  }

  /** A line of Weir's own log. */
  Traffic timed(double second, String path, int status, long millis, String outcome) {
    log.append(
        """
        {"time":"%s","ip":"192.0.2.1","method":"GET","path":"%s","status":%s,\
        "duration_ms":%s,"outcome":"%s","route":"all"}
        """
            .formatted(at(second), path, status, millis, outcome));
    return this;
  }

  Traffic timed(double second, int status, long millis) {
    return timed(second, "/", status, millis, "allowed");
  }

  /** A line of an nginx format that has no status. */
  Traffic withoutStatus(double second) throws Exception {
    format = NginxLogFormat.parse("$remote_addr $time_iso8601 $request");
    log.append("192.0.2.1 %s GET / HTTP/1.1\n".formatted(at(second)));
    return this;
  }

  ReplayReport under(String policy) throws Exception {
    return run(new Replay(named("new.yaml", policy), null, true));
  }

  ReplayReport going(String from, String to) throws Exception {
    return run(new Replay(named("new.yaml", to), named("old.yaml", from), true));
  }

  private static Replay.NamedPolicy named(String name, String policy) throws Exception {
    return new Replay.NamedPolicy(name, PolicyLoader.load(policy, name, variable -> null).policy());
  }

  private ReplayReport run(Replay replay) throws Exception {
    var source = new LogSource("a.log", new ByteArrayInputStream(log.toString().getBytes(UTF_8)));
    ReplayReport report =
        replay.over(new MergedLogs(List.of(source), replay.fieldsWanted(), null, format));
    assertThat(report.undecided()).isEqualTo(report.skipped().total());
    return report;
  }
}
