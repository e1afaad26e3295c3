package dev.weir.engine;

import dev.weir.limit.Counters;
import dev.weir.limit.Rate;
import dev.weir.limit.Reading;
import dev.weir.limit.SharedKey;
import dev.weir.policy.Allowance;
import dev.weir.policy.Limit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key's counter under one of a limit's periods, for an operator to see or reset.
 *
 * @param own this node's table, which for a shared limit counts only while the store is away
 * @param sharedKey null if this node counts for itself
 */
public record Account(LimitPlan limit, Counters own, long ownKey, @Nullable SharedKey sharedKey) {
  /** One for each period that the limit's rates have, its own first. */
  public static List<Account> of(LimitPlan limit, long fingerprint) {
    Counts counts = limit.counts();
    boolean concealed = limit.isShared() && fingerprint != Counters.NO_KEY;
    return counts.tables().stream()
        .map(
            table ->
                new Account(
                    limit,
                    table,
                    concealed ? counts.seed().conceal(fingerprint) : fingerprint,
                    limit.isShared()
                        ? new SharedKey(Fleet.space(limit.limit(), table.period()), fingerprint)
                        : null))
        .toList();
  }

  /** The key's rate. Only a request shows its client's plan, so that is the last one charged. */
  public Rate rate(Reading reading) {
    Limit rule = limit.limit();
    Rate usual = rule.rate();
    if (reading.used() == 0 || (!limit.rateVaries && limit.scale() == null)) {
      return usual;
    }
    long count = reading.count();
    long burst = Math.round((double) usual.burst() * (double) count / Math.max(1, usual.count()));
    return Stream.concat(
            Stream.of(usual),
            rule.plans().values().stream().map(Allowance::rate).flatMap(Stream::ofNullable))
        .filter(rate -> rate.count() == count && rate.period().equals(own.period()))
        .findFirst()
        .orElse(new Rate(count, own.period(), Math.max(1, burst)));
  }
}
