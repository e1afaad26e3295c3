package dev.weir.suggest;

import java.util.List;

/** Which of a client's requests a limit counts. */
enum SuggestedLimitScope {
  ALL("per-ip", "request", 60, 600),
  WRITES("writes", "write", 10, 60),
  FAILURES("failures", "failure", 5, 20);

  static final List<String> WRITE_METHODS = List.of("POST", "PUT", "PATCH", "DELETE");
  static final List<Integer> FAILURE_STATUSES = List.of(401, 403);

  final String limitName;
  final String noun;
  private final int leastInMinute;
  private final int leastInHour;

  SuggestedLimitScope(String limitName, String noun, int leastInMinute, int leastInHour) {
    this.limitName = limitName;
    this.noun = noun;
    this.leastInMinute = leastInMinute;
    this.leastInHour = leastInHour;
  }

  /** No limit is lower, however quiet the log: a person in a hurry can do this much. */
  int least(SuggestedPeriod period) {
    return period == SuggestedPeriod.MINUTE ? leastInMinute : leastInHour;
  }
}
