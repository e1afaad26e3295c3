package dev.weir.policy.section;

import dev.weir.policy.Upstream;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Endpoints;
import java.time.Duration;
import java.util.List;

/** Servers that do the same job. */
final class UpstreamSection {
  static final Field<Upstream.Server> URL =
      Field.of("url", Endpoints.SERVER, "`http://HOST:PORT`, with no path, query or credentials.")
          .required();
  static final Field<List<Values>> SERVERS =
      Field.of(
              "servers",
              new Section("server", "a server", "One server of an upstream.", List.of(URL))
                  .orFirstValue()
                  .oneOrMore(),
              "The servers that share the requests.")
          .required()
          .mistakenFor("url", "urls", "targets", "hosts");

  private static final Field<Duration> CONNECT =
      Field.of("connect", Durations.POSITIVE, "To open a connection.").orElse("5s");
  private static final Field<Duration> RESPONSE =
      Field.of(
              "response",
              Durations.POSITIVE,
              "From the end of the request to the response's headers.")
          .orElse("30s")
          .mistakenFor("read");
  private static final Field<Duration> IDLE =
      Field.of("idle", Durations.POSITIVE, "Silence within a body or a stream.").orElse("60s");
  private static final Field<Values> TIMEOUTS =
      Field.of(
              "timeouts",
              new Section(
                  "upstream timeouts",
                  "an upstream's 'timeouts'",
                  "How long a server may take. A URL in `to` has these defaults.",
                  List.of(CONNECT, RESPONSE, IDLE)),
              "Timeouts for its servers.")
          .orEmpty();

  static final Section SECTION =
      new Section(
          "upstream", "an upstream", "Servers that do the same job.", List.of(SERVERS, TIMEOUTS));

  private UpstreamSection() {}

  static Upstream upstream(String name, List<Upstream.Server> servers, Values values) {
    Values timeouts = values.get(TIMEOUTS);
    return new Upstream(
        name,
        List.copyOf(servers),
        new Upstream.Timeouts(timeouts.get(CONNECT), timeouts.get(RESPONSE), timeouts.get(IDLE)));
  }
}
