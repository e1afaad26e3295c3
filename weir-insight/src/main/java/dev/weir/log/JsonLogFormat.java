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
    Map<LinePart, List<String>> names,
    Map<String, String> kept) {
  /** In a path, what comes between the name of an object and that of its member. */
  static final String INTO = "/";

  private static final JsonLogFormat WEIR =
      new JsonLogFormat(
          LogProducer.WEIR,
          List.of("outcome", "duration_ms"),
          Map.ofEntries(
              as(LinePart.START, "time"),
              as(LinePart.ADDRESS, "ip"),
              as(LinePart.METHOD, "method"),
              as(LinePart.PATH, "path"),
              as(LinePart.STATUS, "status"),
              as(LinePart.HOST, "host"),
              as(LinePart.USER_AGENT, "user_agent"),
              as(LinePart.DURATION, "duration_ms"),
              as(LinePart.OUTCOME, "outcome"),
              as(LinePart.ROUTE, "route"),
              as(LinePart.CLIENT, "client"),
              as(LinePart.PLAN, "plan"),
              as(LinePart.KEYS, "keys"),
              as(LinePart.KEPT, "kept"),
              as(LinePart.SEED, "seed")),
          Map.of());

  private static final JsonLogFormat KONG =
      new JsonLogFormat(
          LogProducer.KONG,
          List.of("started_at", "latencies"),
          Map.ofEntries(
              as(LinePart.START, "started_at"),
              as(LinePart.ADDRESS, "client_ip"),
              as(LinePart.METHOD, "request/method"),
              as(LinePart.TARGET, "request/uri"),
              as(LinePart.STATUS, "response/status"),
              as(LinePart.DURATION, "latencies/request"),
              as(LinePart.HEADERS, "request/headers"),
              as(LinePart.HOST, "request/headers/host"),
              as(LinePart.REFERER, "request/headers/referer"),
              as(LinePart.USER_AGENT, "request/headers/user-agent"),
              as(LinePart.FORWARDED_FOR, "request/headers/x-forwarded-for")),
          Map.of());

  private static final JsonLogFormat CADDY =
      new JsonLogFormat(
          LogProducer.CADDY,
          List.of("ts", "request/uri"),
          Map.ofEntries(
              as(LinePart.LOGGER, "logger"),
              as(LinePart.END, "ts"),
              as(LinePart.ADDRESS, "request/client_ip", "request/remote_ip", "request/remote_addr"),
              as(LinePart.METHOD, "request/method"),
              as(LinePart.TARGET, "request/uri"),
              as(LinePart.STATUS, "status"),
              as(LinePart.DURATION, "duration"),
              as(LinePart.HEADERS, "request/headers"),
              as(LinePart.HOST, "request/host"),
              as(LinePart.REFERER, "request/headers/Referer"),
              as(LinePart.USER_AGENT, "request/headers/User-Agent"),
              as(LinePart.FORWARDED_FOR, "request/headers/X-Forwarded-For")),
          Map.of());

  /** Envoy has no JSON format of its own. These are Istio's names and Envoy Gateway's. */
  private static final JsonLogFormat ENVOY =
      new JsonLogFormat(
          LogProducer.ENVOY,
          List.of("response_code"),
          Map.ofEntries(
              as(LinePart.START, "start_time", "@timestamp", "timestamp"),
              as(LinePart.ADDRESS, "downstream_remote_address", "client_ip"),
              as(LinePart.METHOD, "method"),
              as(LinePart.TARGET, "path", "x-envoy-origin-path"),
              as(LinePart.STATUS, "response_code"),
              as(LinePart.DURATION, "duration", "duration_ms"),
              as(LinePart.HOST, "authority", ":authority"),
              as(LinePart.REFERER, "referer"),
              as(LinePart.USER_AGENT, "user_agent", "user-agent"),
              as(LinePart.FORWARDED_FOR, "x_forwarded_for", "x-forwarded-for")),
          Map.of());

  /** A line is in the first of these whose marks it has. */
  static final List<JsonLogFormat> KNOWN = List.of(WEIR, KONG, CADDY, ENVOY);

  private static Map.Entry<LinePart, List<String>> as(LinePart role, String... paths) {
    return entry(role, List.of(paths));
  }
}
