package dev.weir.log;

import static java.util.Map.entry;

import java.util.List;
import java.util.Map;

/**
 * An access log in JSON, as a table of its members' names. A nested member is named by its path,
 * with dots between.
 *
 * @param marks the members that tell its lines from other JSON
 * @param microsInUnit the length of one unit of its durations
 * @param resolved whether its addresses are the callers' own, as found behind any proxies
 */
record JsonFormat(
    List<String> marks, Map<Role, String> names, double microsInUnit, boolean resolved) {
  /** What a member can say. A format has {@code TARGET}, or {@code PATH} if it omits the query. */
  enum Role {
    TIME,
    ADDRESS,
    METHOD,
    TARGET,
    PATH,
    STATUS,
    HOST,
    REFERER,
    USER_AGENT,
    FORWARDED_FOR,
    DURATION,
    OUTCOME,
    ROUTE,
    CLIENT,
    PLAN,
    KEYS,
    KEPT,
    SEED
  }

  private static final JsonFormat WEIR =
      new JsonFormat(
          List.of("outcome", "duration_ms"),
          Map.ofEntries(
              entry(Role.TIME, "time"),
              entry(Role.ADDRESS, "ip"),
              entry(Role.METHOD, "method"),
              entry(Role.PATH, "path"),
              entry(Role.STATUS, "status"),
              entry(Role.HOST, "host"),
              entry(Role.USER_AGENT, "user_agent"),
              entry(Role.DURATION, "duration_ms"),
              entry(Role.OUTCOME, "outcome"),
              entry(Role.ROUTE, "route"),
              entry(Role.CLIENT, "client"),
              entry(Role.PLAN, "plan"),
              entry(Role.KEYS, "keys"),
              entry(Role.KEPT, "kept"),
              entry(Role.SEED, "seed")),
          1000,
          true);

  /** A line is in the first of these whose marks it has. */
  static final List<JsonFormat> KNOWN = List.of(WEIR);
}
