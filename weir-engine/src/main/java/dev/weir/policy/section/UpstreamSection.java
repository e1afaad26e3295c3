package dev.weir.policy.section;

import dev.weir.overload.Concurrency;
import dev.weir.policy.Serving;
import dev.weir.policy.Tls;
import dev.weir.policy.Upstream;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Endpoints;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.yaml.Node;
import java.time.Duration;
import java.util.List;

/** Servers that do the same job. */
final class UpstreamSection {
  private static final int MAX_WEIGHT = 10_000;

  static final Field<Upstream.Url> URL =
      Field.of(
              "url",
              Endpoints.SERVER,
              "`http://HOST:PORT` or `https://HOST:PORT`, with no path, query or credentials.")
          .required();
  private static final Field<Integer> WEIGHT =
      Field.of("weight", Numbers.smallCount(1, MAX_WEIGHT), "Its share beside the others.")
          .orElse("1");
  private static final Field<Boolean> BACKUP =
      Field.of(
              "backup",
              ScalarType.BOOLEAN,
              "Used only when no other server is, and as a retry's last resort.")
          .orElse("false");
  static final Field<List<Values>> SERVERS =
      Field.of(
              "servers",
              new Section(
                      "server",
                      "a server",
                      "One server of an upstream.",
                      List.of(URL, WEIGHT, BACKUP))
                  .orFirstValue()
                  .zeroOrMore(),
              "The servers that share the requests. With `[]` it stands for something [in the application](embedding.md), and gives that a `concurrency`.")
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

  private static final Field<Duration> SLOW_START =
      Field.of(
              "slow_start",
              Durations.OR_ZERO,
              "How long a server that returns takes to reach its full share.")
          .orElse("5s");

  private static final Field<Integer> MAX_RETRIES =
      Field.of("max", Numbers.smallCount(0, 10), "More servers that one request may try.")
          .orElse("1")
          .mistakenFor("attempts", "tries");
  private static final Field<Double> BUDGET =
      Field.of(
              "budget",
              Numbers.PERCENT,
              "Retries as a share of the last 10 seconds' requests. Ten in that time are always allowed.")
          .orElse("10%");
  private static final Field<Values> RETRIES =
      Field.of(
              "retries",
              new Section(
                      "retries",
                      "'retries'",
                      "Sends a failed request to another server, where that is safe.",
                      List.of(MAX_RETRIES, BUDGET))
                  .orFirstValue(),
              "Retries on another server; `0` for none.")
          .orElse("1");

  private static final Field<Integer> MAX_CONNECTIONS =
      Field.of(
              "max_connections",
              Numbers.smallCount(1, 1_000_000),
              "The most connections to each server. Absent: as many as requests need.")
          .mistakenFor("max_conns", "maxconn");
  private static final Field<Integer> MAX_WAITING =
      Field.of(
              "max_waiting",
              Numbers.smallCount(1, 1_000_000),
              "The most requests that wait for a server at `max_connections`. More get 503.")
          .orElse("10000")
          .mistakenFor("queue", "maxqueue");
  private static final Field<Upstream.Protocol> PROTOCOL =
      Field.of(
              "protocol",
              ScalarType.choice(
                  List.of("auto", "http1", "http2"), List.of(Upstream.Protocol.values())),
              "`auto` is HTTP/2 for gRPC and HTTP/1.1 for all else. A WebSocket always uses HTTP/1.1.")
          .orElse("auto");
  private static final Field<Tls.Client> TLS =
      Field.of("tls", TlsSection.CLIENT, "For its `https://` servers.").orEmpty();

  private static final Field<List<Serving.Endpoint>> NAME_SERVERS =
      Field.of(
              "servers",
              Endpoints.NAME_SERVER.zeroOrMore(),
              "The name servers to ask. None: those in `/etc/resolv.conf`.")
          .orEmpty()
          .mistakenFor("nameservers");
  private static final Field<List<String>> SEARCH =
      Field.of(
          "search",
          Endpoints.DOMAIN.zeroOrMore(),
          "Domains to try after a short name. Absent: those in `/etc/resolv.conf`.");
  private static final Field<Duration> REFRESH =
      Field.of(
              "refresh",
              Durations.POSITIVE,
              "A name is looked up again after its TTL, or after this if it is shorter.")
          .orElse("30s")
          .mistakenFor("valid", "ttl");
  private static final Field<Values> DNS =
      Field.of(
              "dns",
              new Section(
                  "dns",
                  "'dns'",
                  "How the names of an upstream's servers are looked up.",
                  List.of(NAME_SERVERS, SEARCH, REFRESH)),
              "How its servers' names are looked up.")
          .orEmpty()
          .mistakenFor("resolver", "resolvers");

  static final Section SECTION =
      new Section(
          "upstream",
          "an upstream",
          "Servers that do the same job. [Upstreams](upstreams.md) says how they are used.",
          List.of(
              SERVERS,
              TIMEOUTS,
              HealthSection.EJECT,
              HealthSection.HEALTH,
              SLOW_START,
              RETRIES,
              ConcurrencySection.CONCURRENCY,
              LoadSection.LOAD,
              MAX_CONNECTIONS,
              MAX_WAITING,
              PROTOCOL,
              TLS,
              DNS));

  private UpstreamSection() {}

  /** The server whose URL is written at {@code place}. */
  static Upstream.Server server(Upstream.Url url, Slot place, Values values) {
    return new Upstream.Server(
        url, place.written().strip(), place.isExpanded(), values.get(WEIGHT), values.get(BACKUP));
  }

  static Upstream upstream(String name, List<Upstream.Server> servers, Values values) {
    Node list = values.has(SERVERS) ? values.slot(SERVERS).node() : null;
    boolean none = list instanceof Node.Sequence items && items.items().isEmpty();
    if (list instanceof Node.Empty || (none && values.lacks(ConcurrencySection.CONCURRENCY))) {
      values.slot(SERVERS).error("needs at least one server, or else '[]' and a 'concurrency'");
    }
    warnOfIdleKeys(servers, values);
    Values timeouts = values.get(TIMEOUTS);
    Values retries = values.get(RETRIES);
    Values dns = values.get(DNS);
    Upstream.Load load = values.find(LoadSection.LOAD);
    Concurrency concurrency = values.find(ConcurrencySection.CONCURRENCY);
    return new Upstream(
        name,
        List.copyOf(servers),
        new Upstream.Timeouts(timeouts.get(CONNECT), timeouts.get(RESPONSE), timeouts.get(IDLE)),
        HealthSection.eject(values),
        HealthSection.health(values),
        values.get(SLOW_START),
        new Upstream.Retries(retries.get(MAX_RETRIES), retries.get(BUDGET)),
        new Upstream.Connections(
            values.get(MAX_CONNECTIONS, Integer.MAX_VALUE), values.get(MAX_WAITING)),
        values.get(PROTOCOL),
        values.get(TLS),
        new Upstream.Dns(dns.get(NAME_SERVERS), dns.find(SEARCH), dns.get(REFRESH)),
        concurrency == null && load != null ? Upstream.UNTIL_CUT : concurrency,
        load);
  }

  private static void warnOfIdleKeys(List<Upstream.Server> servers, Values values) {
    if (values.has(TLS)
        && !servers.isEmpty()
        && servers.stream().noneMatch(server -> server.url().secure())) {
      values.slot(TLS).warn("no server is https://, so requests travel without TLS");
    }
    if (values.has(MAX_WAITING) && values.lacks(MAX_CONNECTIONS)) {
      values.slot(MAX_WAITING).warn("no request waits unless 'max_connections' is set");
    }
  }
}
