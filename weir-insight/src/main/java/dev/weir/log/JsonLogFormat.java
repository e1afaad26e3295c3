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
    Map<LogLineRole, List<String>> names,
    Map<String, String> kept) {
  /** In a path, what comes between the name of an object and that of its member. */
  static final String INTO = "/";

  private static final JsonLogFormat WEIR =
      new JsonLogFormat(
          LogProducer.WEIR,
          List.of("outcome", "duration_ms"),
          Map.ofEntries(
              as(LogLineRole.START, "time"),
              as(LogLineRole.ADDRESS, "ip"),
              as(LogLineRole.METHOD, "method"),
              as(LogLineRole.PATH, "path"),
              as(LogLineRole.STATUS, "status"),
              as(LogLineRole.HOST, "host"),
              as(LogLineRole.USER_AGENT, "user_agent"),
              as(LogLineRole.DURATION, "duration_ms"),
              as(LogLineRole.OUTCOME, "outcome"),
              as(LogLineRole.ROUTE, "route"),
              as(LogLineRole.CLIENT, "client"),
              as(LogLineRole.PLAN, "plan"),
              as(LogLineRole.KEYS, "keys"),
              as(LogLineRole.KEPT, "kept"),
              as(LogLineRole.SEED, "seed")),
          Map.of());

  private static final JsonLogFormat KONG =
      new JsonLogFormat(
          LogProducer.KONG,
          List.of("started_at", "latencies"),
          Map.ofEntries(
              as(LogLineRole.START, "started_at"),
              as(LogLineRole.ADDRESS, "client_ip"),
              as(LogLineRole.METHOD, "request/method"),
              as(LogLineRole.TARGET, "request/uri"),
              as(LogLineRole.STATUS, "response/status"),
              as(LogLineRole.DURATION, "latencies/request"),
              as(LogLineRole.HEADERS, "request/headers"),
              as(LogLineRole.HOST, "request/headers/host"),
              as(LogLineRole.REFERER, "request/headers/referer"),
              as(LogLineRole.USER_AGENT, "request/headers/user-agent"),
              as(LogLineRole.FORWARDED_FOR, "request/headers/x-forwarded-for")),
          Map.of());

  private static final JsonLogFormat CADDY =
      new JsonLogFormat(
          LogProducer.CADDY,
          List.of("ts", "request/uri"),
          Map.ofEntries(
              as(LogLineRole.LOGGER, "logger"),
              as(LogLineRole.END, "ts"),
              as(
                  LogLineRole.ADDRESS,
                  "request/client_ip",
                  "request/remote_ip",
                  "request/remote_addr"),
              as(LogLineRole.METHOD, "request/method"),
              as(LogLineRole.TARGET, "request/uri"),
              as(LogLineRole.STATUS, "status"),
              as(LogLineRole.DURATION, "duration"),
              as(LogLineRole.HEADERS, "request/headers"),
              as(LogLineRole.HOST, "request/host"),
              as(LogLineRole.REFERER, "request/headers/Referer"),
              as(LogLineRole.USER_AGENT, "request/headers/User-Agent"),
              as(LogLineRole.FORWARDED_FOR, "request/headers/X-Forwarded-For")),
          Map.of());

  /** Envoy has no JSON format of its own. These are Istio's names and Envoy Gateway's. */
  private static final JsonLogFormat ENVOY =
      new JsonLogFormat(
          LogProducer.ENVOY,
          List.of("response_code"),
          Map.ofEntries(
              as(LogLineRole.START, "start_time", "@timestamp", "timestamp"),
              as(LogLineRole.ADDRESS, "downstream_remote_address", "client_ip"),
              as(LogLineRole.METHOD, "method"),
              as(LogLineRole.TARGET, "path", "x-envoy-origin-path"),
              as(LogLineRole.STATUS, "response_code"),
              as(LogLineRole.DURATION, "duration", "duration_ms"),
              as(LogLineRole.HOST, "authority", ":authority"),
              as(LogLineRole.REFERER, "referer"),
              as(LogLineRole.USER_AGENT, "user_agent", "user-agent"),
              as(LogLineRole.FORWARDED_FOR, "x_forwarded_for", "x-forwarded-for")),
          Map.of());

  /** A line is in the first of these whose marks it has. */
  static final List<JsonLogFormat> KNOWN = List.of(WEIR, KONG, CADDY, ENVOY);

  private static Map.Entry<LogLineRole, List<String>> as(LogLineRole role, String... paths) {
    return entry(role, List.of(paths));
  }
}
