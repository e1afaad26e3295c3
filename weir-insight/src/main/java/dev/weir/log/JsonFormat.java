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
record JsonFormat(
    Server server, List<String> marks, Map<Role, List<String>> names, Map<String, String> kept) {
  /** In a path, what comes between the name of an object and that of its member. */
  static final String INTO = "/";

  private static final JsonFormat WEIR =
      new JsonFormat(
          Server.WEIR,
          List.of("outcome", "duration_ms"),
          Map.ofEntries(
              as(Role.START, "time"),
              as(Role.ADDRESS, "ip"),
              as(Role.METHOD, "method"),
              as(Role.PATH, "path"),
              as(Role.STATUS, "status"),
              as(Role.HOST, "host"),
              as(Role.USER_AGENT, "user_agent"),
              as(Role.DURATION, "duration_ms"),
              as(Role.OUTCOME, "outcome"),
              as(Role.ROUTE, "route"),
              as(Role.CLIENT, "client"),
              as(Role.PLAN, "plan"),
              as(Role.KEYS, "keys"),
              as(Role.KEPT, "kept"),
              as(Role.SEED, "seed")),
          Map.of());

  private static final JsonFormat KONG =
      new JsonFormat(
          Server.KONG,
          List.of("started_at", "latencies"),
          Map.ofEntries(
              as(Role.START, "started_at"),
              as(Role.ADDRESS, "client_ip"),
              as(Role.METHOD, "request/method"),
              as(Role.TARGET, "request/uri"),
              as(Role.STATUS, "response/status"),
              as(Role.DURATION, "latencies/request"),
              as(Role.HEADERS, "request/headers"),
              as(Role.HOST, "request/headers/host"),
              as(Role.REFERER, "request/headers/referer"),
              as(Role.USER_AGENT, "request/headers/user-agent"),
              as(Role.FORWARDED_FOR, "request/headers/x-forwarded-for")),
          Map.of());

  private static final JsonFormat CADDY =
      new JsonFormat(
          Server.CADDY,
          List.of("ts", "request/uri"),
          Map.ofEntries(
              as(Role.LOGGER, "logger"),
              as(Role.END, "ts"),
              as(Role.ADDRESS, "request/client_ip", "request/remote_ip", "request/remote_addr"),
              as(Role.METHOD, "request/method"),
              as(Role.TARGET, "request/uri"),
              as(Role.STATUS, "status"),
              as(Role.DURATION, "duration"),
              as(Role.HEADERS, "request/headers"),
              as(Role.HOST, "request/host"),
              as(Role.REFERER, "request/headers/Referer"),
              as(Role.USER_AGENT, "request/headers/User-Agent"),
              as(Role.FORWARDED_FOR, "request/headers/X-Forwarded-For")),
          Map.of());

  /** Envoy has no JSON format of its own. These are Istio's names and Envoy Gateway's. */
  private static final JsonFormat ENVOY =
      new JsonFormat(
          Server.ENVOY,
          List.of("response_code"),
          Map.ofEntries(
              as(Role.START, "start_time", "@timestamp", "timestamp"),
              as(Role.ADDRESS, "downstream_remote_address", "client_ip"),
              as(Role.METHOD, "method"),
              as(Role.TARGET, "path", "x-envoy-origin-path"),
              as(Role.STATUS, "response_code"),
              as(Role.DURATION, "duration", "duration_ms"),
              as(Role.HOST, "authority", ":authority"),
              as(Role.REFERER, "referer"),
              as(Role.USER_AGENT, "user_agent", "user-agent"),
              as(Role.FORWARDED_FOR, "x_forwarded_for", "x-forwarded-for")),
          Map.of());

  /** A line is in the first of these whose marks it has. */
  static final List<JsonFormat> KNOWN = List.of(WEIR, KONG, CADDY, ENVOY);

  private static Map.Entry<Role, List<String>> as(Role role, String... paths) {
    return entry(role, List.of(paths));
  }
}
