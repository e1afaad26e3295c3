package dev.weir.loader.section;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.overload.ConcurrencyBounds;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.TlsSettings;
import dev.weir.policy.Upstream;
import java.time.Duration;
import java.util.List;

/** Servers that do the same job. */
final class UpstreamSection {
  private static final int MAX_WEIGHT = 10_000;

  static final SettingKey<Upstream.Url> URL =
      SettingKey.of(
              "url",
              EndpointTypes.SERVER,
              "`http://HOST:PORT` or `https://HOST:PORT`, with no path, query or credentials.")
          .required();
  private static final SettingKey<Integer> WEIGHT =
      SettingKey.of(
              "weight",
              NumberTypes.smallCount(1, MAX_WEIGHT),
              "Its share of requests, relative to the other servers.")
          .orElse("1");
  private static final SettingKey<Boolean> BACKUP =
      SettingKey.of(
              "backup",
              ScalarSettingType.BOOLEAN,
              "Used only when no other server is available, and as a retry's last resort.")
          .orElse("false");
  static final SettingKey<List<SectionValues>> SERVERS =
      SettingKey.of(
              "servers",
              new SectionSettingType(
                      "server",
                      "a server",
                      "One server of an upstream.",
                      List.of(URL, WEIGHT, BACKUP))
                  .orFirstValue()
                  .zeroOrMore(),
              "The servers that share the requests, unless it has `discover`. With `[]`, the upstream represents a resource [in the application](../guides/java.md#guard-calls-with-a-policy), and gives that a `concurrency`.")
          .mistakenFor("url", "urls", "targets", "hosts");

  private static final SettingKey<Duration> CONNECT =
      SettingKey.of("connect", DurationTypes.POSITIVE, "The time allowed to open a connection.")
          .orElse("5s");
  private static final SettingKey<Duration> RESPONSE =
      SettingKey.of(
              "response",
              DurationTypes.POSITIVE,
              "The time from the end of the request to the response's headers.")
          .orElse("30s")
          .mistakenFor("read");
  private static final SettingKey<Duration> IDLE =
      SettingKey.of(
              "idle", DurationTypes.POSITIVE, "The longest silence within a body or a stream.")
          .orElse("60s");
  private static final SettingKey<SectionValues> TIMEOUTS =
      SettingKey.of(
              "timeouts",
              new SectionSettingType(
                  "upstream timeouts",
                  "an upstream's 'timeouts'",
                  "How long a server may take. A URL in `to` has these defaults.",
                  List.of(CONNECT, RESPONSE, IDLE)),
              "Timeouts for its servers.")
          .orEmpty();

  private static final SettingKey<Duration> SLOW_START =
      SettingKey.of(
              "slow_start",
              DurationTypes.OR_ZERO,
              "How long a server that returns takes to reach its full share.")
          .orElse("5s");

  private static final SettingKey<Integer> MAX_RETRIES =
      SettingKey.of(
              "max",
              NumberTypes.smallCount(0, 10),
              "The most additional servers that one request may try.")
          .orElse("1")
          .mistakenFor("attempts", "tries");
  private static final SettingKey<Double> BUDGET =
      SettingKey.of(
              "budget",
              NumberTypes.PERCENT,
              "Retries as a share of the last 10 seconds' requests. Ten in that time are always allowed.")
          .orElse("10%");
  private static final SettingKey<SectionValues> RETRIES =
      SettingKey.of(
              "retries",
              new SectionSettingType(
                      "retries",
                      "'retries'",
                      "Sends a failed request to another server, where that is safe.",
                      List.of(MAX_RETRIES, BUDGET))
                  .orFirstValue(),
              "Retries on another server; `0` for none.")
          .orElse("1");

  private static final SettingKey<Integer> MAX_CONNECTIONS =
      SettingKey.of(
              "max_connections",
              NumberTypes.smallCount(1, 1_000_000),
              "The most connections to each server. By default there is no limit.")
          .mistakenFor("max_conns", "maxconn");
  private static final SettingKey<Integer> MAX_WAITING =
      SettingKey.of(
              "max_waiting",
              NumberTypes.smallCount(1, 1_000_000),
              "The most requests that wait for a server at `max_connections`. More get 503.")
          .orElse("10000")
          .mistakenFor("queue", "maxqueue");
  private static final SettingKey<Upstream.HttpVersionChoice> PROTOCOL =
      SettingKey.of(
              "protocol",
              ScalarSettingType.choice(
                  List.of("auto", "http1", "http2"), List.of(Upstream.HttpVersionChoice.values())),
              "`auto` is HTTP/2 for gRPC and HTTP/1.1 for all else. A WebSocket always uses HTTP/1.1.")
          .orElse("auto");
  private static final SettingKey<TlsSettings.UpstreamTlsSettings> TLS =
      SettingKey.of("tls", TlsSection.CLIENT, "For its `https://` servers.").orEmpty();

  private static final SettingKey<List<ServerSettings.Endpoint>> NAME_SERVERS =
      SettingKey.of(
              "servers",
              EndpointTypes.NAME_SERVER.zeroOrMore(),
              "The name servers to ask. The default is those in `/etc/resolv.conf`.")
          .orEmpty()
          .mistakenFor("nameservers");
  private static final SettingKey<List<String>> SEARCH =
      SettingKey.of(
          "search",
          EndpointTypes.DOMAIN.zeroOrMore(),
          "Domains to try after a short name. The default is those in `/etc/resolv.conf`.");
  private static final SettingKey<Duration> REFRESH =
      SettingKey.of(
              "refresh",
              DurationTypes.POSITIVE,
              "A name is looked up again after its TTL, or after this if it is shorter.")
          .orElse("30s")
          .mistakenFor("valid", "ttl");
  private static final SettingKey<SectionValues> DNS =
      SettingKey.of(
              "dns",
              new SectionSettingType(
                  "dns",
                  "'dns'",
                  "How the names of an upstream's servers are looked up.",
                  List.of(NAME_SERVERS, SEARCH, REFRESH)),
              "How its servers' names are looked up.")
          .orEmpty()
          .mistakenFor("resolver", "resolvers");

  static final SectionSettingType SECTION =
      new SectionSettingType(
              "upstream",
              "an upstream",
              "Servers that do the same job. [Upstreams](../guides/upstreams.md) says how they are used.",
              List.of(
                  SERVERS,
                  DiscoverySection.DISCOVER,
                  TIMEOUTS,
                  HealthSection.EJECT,
                  HealthSection.HEALTH,
                  SLOW_START,
                  RETRIES,
                  ConcurrencySection.CONCURRENCY,
                  LoadMetricSection.LOAD,
                  MAX_CONNECTIONS,
                  MAX_WAITING,
                  PROTOCOL,
                  TLS,
                  DNS))
          .needingOneOf(List.of(SERVERS, DiscoverySection.DISCOVER));

  private UpstreamSection() {}

  /** The server whose URL is written at {@code place}. */
  static Upstream.Server server(Upstream.Url url, SettingValue place, SectionValues values) {
    return new Upstream.Server(
        url, place.written().strip(), place.isExpanded(), values.get(WEIGHT), values.get(BACKUP));
  }

  static Upstream upstream(String name, List<Upstream.Server> servers, SectionValues values) {
    YamlNode list = values.has(SERVERS) ? values.slot(SERVERS).node() : null;
    boolean none = list instanceof YamlNode.Sequence items && items.items().isEmpty();
    if (list instanceof YamlNode.Empty || (none && values.lacks(ConcurrencySection.CONCURRENCY))) {
      values.slot(SERVERS).error("needs at least one server, or else '[]' and a 'concurrency'");
    }
    values.refuseBoth(
        SERVERS, DiscoverySection.DISCOVER, "its servers are either listed or discovered");
    warnOfIdleKeys(servers, values);
    SectionValues timeouts = values.get(TIMEOUTS);
    SectionValues retries = values.get(RETRIES);
    SectionValues dns = values.get(DNS);
    Upstream.LoadMetricSettings load = values.find(LoadMetricSection.LOAD);
    ConcurrencyBounds concurrency = values.find(ConcurrencySection.CONCURRENCY);
    return new Upstream(
        name,
        List.copyOf(servers),
        DiscoverySection.discovery(values),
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

  private static void warnOfIdleKeys(List<Upstream.Server> servers, SectionValues values) {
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
