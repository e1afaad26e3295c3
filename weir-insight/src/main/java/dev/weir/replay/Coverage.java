package dev.weir.replay;

import dev.weir.log.Detail;
import dev.weir.log.LogField;
import dev.weir.log.Logs;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What all of the logs say of their requests, going by their first lines.
 *
 * @param forwardedFor whether any of them has {@code X-Forwarded-For}
 * @param resolvesProxies whether their addresses are the callers' own
 * @param durations whether they say how long each request took
 * @param statuses whether they say how each was answered
 */
record Coverage(
    Set<LogField> fields,
    Predicate<Detail> details,
    boolean forwardedFor,
    boolean resolvesProxies,
    boolean durations,
    boolean statuses) {

  static final Coverage EVERY_FIELD =
      new Coverage(EnumSet.allOf(LogField.class), Detail::isInQuery, true, false, true, true);

  static Coverage of(Logs logs) {
    Set<LogField> fields = EnumSet.allOf(LogField.class);
    fields.removeIf(field -> !logs.allHave(field));
    return new Coverage(
        fields,
        logs::allHave,
        logs.anyHas(LogField.FORWARDED_FOR),
        logs.resolveProxies(),
        logs.allHaveDurations(),
        logs.allHaveStatuses());
  }
}
