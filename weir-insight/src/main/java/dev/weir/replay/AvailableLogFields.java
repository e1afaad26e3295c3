package dev.weir.replay;

import dev.weir.log.LogField;
import dev.weir.log.MergedLogs;
import dev.weir.log.RequiredLogDetail;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What all of the logs say of their requests, going by their first lines.
 *
 * @param forwardedFor whether any of them has {@code X-Forwarded-For}
 * @param resolvesProxies whether their addresses are the clients' own
 * @param durations whether they say how long each request took
 * @param statuses whether they say how each was answered
 */
record AvailableLogFields(
    Set<LogField> fields,
    Predicate<RequiredLogDetail> details,
    boolean forwardedFor,
    boolean resolvesProxies,
    boolean durations,
    boolean statuses) {

  static final AvailableLogFields EVERY_FIELD =
      new AvailableLogFields(
          EnumSet.allOf(LogField.class), RequiredLogDetail::isInQuery, true, false, true, true);

  static AvailableLogFields of(MergedLogs logs) {
    Set<LogField> fields = EnumSet.allOf(LogField.class);
    fields.removeIf(field -> !logs.allHave(field));
    return new AvailableLogFields(
        fields,
        logs::allHave,
        logs.anyHas(LogField.FORWARDED_FOR),
        logs.resolveProxies(),
        logs.allHaveDurations(),
        logs.allHaveStatuses());
  }
}
