package dev.weir.tune;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.loader.edit.LimitNumberEditor;
import dev.weir.loader.edit.LimitNumberEditor.NumberPosition;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.RateOverride;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which numbers of a policy may change and how far, and why the other limits stay as they are. */
final class TuningBounds {
  static final int MOST_LIMITS = 20;

  /** A stretch starts from empty counters, which matters little over this many refills. */
  static final int MEMORIES_IN_SLICE = 10;

  private static final long MOST_FACTOR = 32;
  private static final double NANOS_IN_MILLI = 1e6;

  /** Those of the busiest limits first. */
  final List<TunableParameter> parameters = new ArrayList<>();

  /** The reason for each limit that has no dial, by full name. */
  final Map<String, String> left = new LinkedHashMap<>();

  final List<String> notes = new ArrayList<>();

  /** The longest {@link #memoryMillis} of the limits that are tuned. */
  long memoryMillis;

  private final List<BurstConstraint> buckets = new ArrayList<>();
  private final Policy policy;
  private final LimitNumberEditor numbers;
  private final LimitObservations evidence;

  TuningBounds(Policy policy, LimitNumberEditor numbers, LimitObservations evidence) {
    this.policy = policy;
    this.numbers = numbers;
    this.evidence = evidence;
    List<Limit> open = new ArrayList<>();
    for (Limit limit : policy.allLimits()) {
      String reason = reasonToLeave(limit);
      if (reason == null) {
        open.add(limit);
      } else {
        left.put(limit.fullName(), reason);
      }
    }
    open.sort(Comparator.comparingLong(limit -> -seen(limit).met));
    Map<NumberPosition, TunableParameter> byPlace = new LinkedHashMap<>();
    for (Limit limit : open.subList(0, Math.min(open.size(), MOST_LIMITS))) {
      for (TunableParameter.TunableKey key : TunableParameter.TunableKey.values()) {
        NumberPosition digits = numbers.of(limit.fullName(), key.label());
        if (digits != null) {
          byPlace.merge(digits, parameter(limit, key, digits), TuningBounds::shared);
        }
      }
    }
    byPlace.values().stream()
        .filter(
            parameter ->
                parameter.limits().size() == parameter.digits().uses()
                    && parameter.least() < parameter.most())
        .forEach(parameters::add);
    for (int i = 0; i < open.size(); i++) {
      account(open.get(i), i < MOST_LIMITS);
    }
  }

  /** How long a request goes on counting against a limit: its window, or its time to refill. */
  static long memoryMillis(Limit limit) {
    Rate rate = limit.rate();
    double periods = (double) rate.burst() / Math.max(1, rate.count());
    return (long) (periods * rate.period().nanos() / NANOS_IN_MILLI) + limit.maxWait().toMillis();
  }

  /** The nearest setting that the stretches can judge; see {@link BurstConstraint}. */
  long[] replayable(long[] setting) {
    long[] near = setting.clone();
    buckets.forEach(bucket -> bucket.fit(parameters, near));
    return near;
  }

  private BurstConstraint bucket(Limit limit) {
    Rate rate = limit.rate();
    double shownNanos = NANOS_IN_MILLI * evidence.longestMillis / MEMORIES_IN_SLICE;
    return new BurstConstraint(
        rate,
        placeOf(limit, TunableParameter.TunableKey.RATE),
        placeOf(limit, TunableParameter.TunableKey.BURST),
        Math.max((double) rate.burst() / rate.count(), shownNanos / rate.period().nanos()));
  }

  private int placeOf(Limit limit, TunableParameter.TunableKey key) {
    return IntStream.range(0, parameters.size())
        .filter(
            d ->
                parameters.get(d).key() == key
                    && parameters.get(d).limits().contains(limit.fullName()))
        .findFirst()
        .orElse(-1);
  }

  private @Nullable String reasonToLeave(Limit limit) {
    LimitObservations.ObservedLimit seen = evidence.limits.get(limit.fullName());
    if (limit.algorithm() == Algorithm.IN_FLIGHT) {
      return "it has no rate";
    } else if (seen == null) {
      return "the log cannot judge it";
    } else if (limit.learn() != null) {
      return "its rate follows the forecast; here it counts at its written rate";
    } else if (seen.met == 0) {
      return "it applied to no request in the learning stretch";
    } else if (limit.rate().count() == 0) {
      return "a count of 0 is a ban";
    } else if (!evidence.hasFractions && limit.isFinerThanASecond()) {
      return "it tells apart times within a second, and the log has whole seconds";
    } else if (memoryMillis(limit) > evidence.longestMillis / 2) {
      return "no unbroken part of the learning stretch is twice as long as the time it counts over";
    } else if (evidence.mayTighten(seen) || evidence.mayLoosen(seen)) {
      return null;
    }
    return "it saw no suspect and no overload, and refused "
        + (seen.refusedClients.isEmpty()
            ? "no ordinary client"
            : "fewer than " + LimitObservations.CLIENTS_TO_LOOSEN + " ordinary clients");
  }

  private LimitObservations.ObservedLimit seen(Limit limit) {
    return Objects.requireNonNull(evidence.limits.get(limit.fullName()));
  }

  private TunableParameter parameter(
      Limit limit, TunableParameter.TunableKey key, NumberPosition digits) {
    Rate rate = limit.rate();
    long given = key == TunableParameter.TunableKey.RATE ? rate.count() : rate.burst();
    LimitObservations.ObservedLimit seen = seen(limit);
    long least =
        evidence.mayTighten(seen)
            ? Math.max(given / MOST_FACTOR, Math.max(1, limit.cost()))
            : given;
    long most = evidence.mayLoosen(seen) ? Math.min(given * MOST_FACTOR, Rate.MAX_COUNT) : given;
    // A plan that is better or worse than the limit's own must not become the opposite.
    for (Rate other : otherRates(limit)) {
      double same = key == TunableParameter.TunableKey.RATE ? countIn(rate, other) : other.burst();
      if (same > given) {
        most = Math.min(most, (long) same);
      } else if (same < given) {
        least = Math.max(least, (long) Math.ceil(same));
      }
    }
    if (key == TunableParameter.TunableKey.RATE && limit.surge() != null) {
      most = Math.min(most, (long) Math.ceil(countIn(rate, limit.surge().rate())) - 1);
    }
    return new TunableParameter(
        key,
        List.of(limit.fullName()),
        seen.routes,
        digits,
        given,
        Math.min(least, given),
        Math.max(most, given));
  }

  /** What {@code other} passes in one period of {@code own}. */
  private static double countIn(Rate own, Rate other) {
    return (double) other.count() * own.period().nanos() / other.period().nanos();
  }

  private List<Rate> otherRates(Limit limit) {
    return Stream.concat(
            limit.plans().values().stream(),
            policy.clients().known().values().stream()
                .flatMap(client -> Stream.ofNullable(client.rates().get(limit.fullName()))))
        .map(RateOverride::rate)
        .flatMap(Stream::ofNullable)
        .toList();
  }

  /** A number under an anchor moves only as far as every limit that has it may. */
  private static TunableParameter shared(TunableParameter one, TunableParameter other) {
    BitSet routes = (BitSet) one.routes().clone();
    routes.or(other.routes());
    return new TunableParameter(
        one.key(),
        Stream.concat(one.limits().stream(), other.limits().stream()).toList(),
        routes,
        one.digits(),
        one.given(),
        Math.max(one.least(), other.least()),
        Math.min(one.most(), other.most()));
  }

  private void account(Limit limit, boolean isBusyEnough) {
    String name = limit.fullName();
    if (parameters.stream().noneMatch(parameter -> parameter.limits().contains(name))) {
      left.put(
          name,
          isBusyEnough
              ? "its rate " + whyFixed(name, TunableParameter.TunableKey.RATE)
              : "only the " + MOST_LIMITS + " busiest limits are tuned");
      return;
    }
    memoryMillis = Math.max(memoryMillis, memoryMillis(limit));
    if (numbers.has(name, TunableParameter.TunableKey.BURST.label())) {
      buckets.add(bucket(limit));
    }
    for (TunableParameter.TunableKey key : TunableParameter.TunableKey.values()) {
      if (numbers.has(name, key.label()) && placeOf(limit, key) < 0) {
        notes.add(
            "the %s of limit %s stays: it %s".formatted(key.label(), name, whyFixed(name, key)));
      }
    }
    if (!limit.plans().isEmpty()) {
      notes.add(
          "the plans of limit %s stay as they are (%s), and its own rate never passes one"
              .formatted(name, String.join(", ", limit.plans().keySet())));
    }
  }

  private String whyFixed(String limit, TunableParameter.TunableKey key) {
    NumberPosition digits = numbers.of(limit, key.label());
    if (digits == null) {
      return "comes from the environment, or is not written as plain digits";
    }
    return digits.uses() > 1
        ? "is shared through an anchor with a setting that must stay"
        : "has no room to move";
  }
}
