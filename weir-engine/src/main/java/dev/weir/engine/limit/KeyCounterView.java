package dev.weir.engine.limit;

import dev.weir.engine.store.SharedStoreKeyNaming;
import dev.weir.limit.CounterReading;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key's counter under one of a limit's periods, for an operator to see or reset.
 *
 * @param own this node's table, which for a shared limit counts only while the store is unavailable
 * @param sharedKey null if this node counts for itself
 */
public record KeyCounterView(
    CompiledLimit limit, LimitCounters own, long ownKey, @Nullable SharedCounterKey sharedKey) {
  /** One for each period that the limit's rates have, its own first. */
  public static List<KeyCounterView> of(CompiledLimit limit, long fingerprint) {
    LimitState counts = limit.counts();
    boolean concealed = limit.isShared() && fingerprint != LimitCounters.NO_KEY;
    return counts.tables().stream()
        .map(
            table ->
                new KeyCounterView(
                    limit,
                    table,
                    concealed ? counts.seed().conceal(fingerprint) : fingerprint,
                    limit.isShared()
                        ? new SharedCounterKey(
                            SharedStoreKeyNaming.space(limit.limit(), table.period()), fingerprint)
                        : null))
        .toList();
  }

  /** The key's rate. Only a request shows its client's plan, so that is the last one charged. */
  public Rate rate(CounterReading reading) {
    Limit rule = limit.limit();
    Rate usual = rule.rate();
    if (reading.used() == 0 || (!limit.rateVaries && limit.scale() == null)) {
      return usual;
    }
    long count = reading.count();
    long burst = Math.round((double) usual.burst() * (double) count / Math.max(1, usual.count()));
    return Stream.concat(
            Stream.of(usual),
            rule.plans().values().stream().map(RateOverride::rate).flatMap(Stream::ofNullable))
        .filter(rate -> rate.count() == count && rate.period().equals(own.period()))
        .findFirst()
        .orElse(new Rate(count, own.period(), Math.max(1, burst)));
  }
}
