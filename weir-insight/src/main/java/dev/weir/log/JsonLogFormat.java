package dev.weir.log;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;

/**
 * An access log in JSON, as a table of its members' paths.
 *
 * @param marks the members that tell its lines from other JSON
 * @param names for each role, the members that may play it; the first with a value does
 * @param kept the members that hold other headers and cookies, by {@code Source.fieldName}
 */
record JsonLogFormat(
    LogProducer server,
    List<String> marks,
    Map<LogFieldRole, List<String>> names,
    Map<String, String> kept) {
  /** In a path, what comes between the name of an object and that of its member. */
  static final String INTO = "/";

  private static final JsonLogFormat WEIR =
      new JsonLogFormat(
          LogProducer.WEIR,
          List.of("outcome", "duration_ms"),
          Map.ofEntries(
              as(LogFieldRole.START, "time"),
              as(LogFieldRole.ADDRESS, "ip"),
              as(LogFieldRole.METHOD, "method"),
              as(LogFieldRole.PATH, "path"),
              as(LogFieldRole.STATUS, "status"),
              as(LogFieldRole.HOST, "host"),
              as(LogFieldRole.USER_AGENT, "user_agent"),
              as(LogFieldRole.DURATION, "duration_ms"),
              as(LogFieldRole.OUTCOME, "outcome"),
              as(LogFieldRole.ROUTE, "route"),
              as(LogFieldRole.CLIENT, "client"),
              as(LogFieldRole.PLAN, "plan"),
              as(LogFieldRole.KEYS, "keys"),
              as(LogFieldRole.KEPT, "kept"),
              as(LogFieldRole.SEED, "seed")),
          Map.of());

  private static final JsonLogFormat KONG =
      new JsonLogFormat(
          LogProducer.KONG,
          List.of("started_at", "latencies"),
          Map.ofEntries(
              as(LogFieldRole.START, "started_at"),
              as(LogFieldRole.ADDRESS, "client_ip"),
              as(LogFieldRole.METHOD, "request/method"),
              as(LogFieldRole.TARGET, "request/uri"),
              as(LogFieldRole.STATUS, "response/status"),
              as(LogFieldRole.DURATION, "latencies/request"),
              as(LogFieldRole.HEADERS, "request/headers"),
              as(LogFieldRole.HOST, "request/headers/host"),
              as(LogFieldRole.REFERER, "request/headers/referer"),
              as(LogFieldRole.USER_AGENT, "request/headers/user-agent"),
              as(LogFieldRole.FORWARDED_FOR, "request/headers/x-forwarded-for")),
          Map.of());

  private static final JsonLogFormat CADDY =
      new JsonLogFormat(
          LogProducer.CADDY,
          List.of("ts", "request/uri"),
          Map.ofEntries(
              as(LogFieldRole.LOGGER, "logger"),
              as(LogFieldRole.END, "ts"),
              as(
                  LogFieldRole.ADDRESS,
                  "request/client_ip",
                  "request/remote_ip",
                  "request/remote_addr"),
              as(LogFieldRole.METHOD, "request/method"),
              as(LogFieldRole.TARGET, "request/uri"),
              as(LogFieldRole.STATUS, "status"),
              as(LogFieldRole.DURATION, "duration"),
              as(LogFieldRole.HEADERS, "request/headers"),
              as(LogFieldRole.HOST, "request/host"),
              as(LogFieldRole.REFERER, "request/headers/Referer"),
              as(LogFieldRole.USER_AGENT, "request/headers/User-Agent"),
              as(LogFieldRole.FORWARDED_FOR, "request/headers/X-Forwarded-For")),
          Map.of());

  /** Envoy has no JSON format of its own. These are Istio's names and Envoy Gateway's. */
  private static final JsonLogFormat ENVOY =
      new JsonLogFormat(
          LogProducer.ENVOY,
          List.of("response_code"),
          Map.ofEntries(
              as(LogFieldRole.START, "start_time", "@timestamp", "timestamp"),
              as(LogFieldRole.ADDRESS, "downstream_remote_address", "client_ip"),
              as(LogFieldRole.METHOD, "method"),
              as(LogFieldRole.TARGET, "path", "x-envoy-origin-path"),
              as(LogFieldRole.STATUS, "response_code"),
              as(LogFieldRole.DURATION, "duration", "duration_ms"),
              as(LogFieldRole.HOST, "authority", ":authority"),
              as(LogFieldRole.REFERER, "referer"),
              as(LogFieldRole.USER_AGENT, "user_agent", "user-agent"),
              as(LogFieldRole.FORWARDED_FOR, "x_forwarded_for", "x-forwarded-for")),
          Map.of());

  /** A line is in the first of these whose marks it has. */
  static final List<JsonLogFormat> KNOWN = List.of(WEIR, KONG, CADDY, ENVOY);

  private static Map.Entry<LogFieldRole, List<String>> as(LogFieldRole role, String... paths) {
    return entry(role, List.of(paths));
  }
}
