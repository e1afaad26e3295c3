package dev.weir.loader.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.loader.value.RequestAttributeTypes;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.RequestAttribute.AttributeKind;
import dev.weir.policy.StorePolicy;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One limit. */
final class LimitSection {
  private static final ScalarSettingType<Long> COUNT = NumberTypes.count(1, Rate.MAX_COUNT);

  private static final SettingKey<RateTypes.ParsedRate> RATE =
      SettingKey.of("rate", RateTypes.RATE, "How many requests pass in each period.")
          .mistakenFor("limit", "requests", "quota");
  private static final SettingKey<Long> IN_FLIGHT =
      SettingKey.of(
              "in_flight",
              NumberTypes.count(0, Rate.MAX_COUNT),
              "How many requests may be open at once, instead of `rate`.")
          .mistakenFor("concurrency", "concurrent");
  private static final SettingKey<Algorithm> ALGORITHM =
      SettingKey.of(
          "algorithm",
          ScalarSettingType.choice(
              List.of("sliding-window", "token-bucket", "fixed-window", "leaky-bucket"),
              List.of(
                  Algorithm.SLIDING_WINDOW,
                  Algorithm.TOKEN_BUCKET,
                  Algorithm.FIXED_WINDOW,
                  Algorithm.LEAKY_BUCKET)),
          "The default is `token-bucket` with `burst` or `wait`, else `fixed-window` for a period of `day` or of months, else `sliding-window`.");
  private static final SettingKey<Long> BURST =
      SettingKey.of(
              "burst",
              COUNT,
              "The most that a token bucket holds. The default is the rate's count.")
          .mistakenFor("capacity");
  private static final SettingKey<Duration> WAIT =
      SettingKey.of(
              "wait",
              DurationTypes.OR_ZERO,
              "The longest that a bucket delays a request, instead of refusing it. `leaky-bucket` needs it.")
          .orElse("0s")
          .mistakenFor("delay", "max_wait");
  private static final SettingKey<ZoneId> TIMEZONE =
      SettingKey.of("timezone", DurationTypes.ZONE, "The clock by which a fixed window starts.")
          .orElse("UTC")
          .mistakenFor("tz");
  static final SettingKey<List<ValueWithPosition<RequestAttribute>>> PER =
      SettingKey.of(
              "per",
              RequestAttributeTypes.of(
                      AttributeKind.IP,
                      AttributeKind.CLIENT,
                      AttributeKind.ROUTE,
                      AttributeKind.PATH,
                      AttributeKind.METHOD,
                      AttributeKind.HOST,
                      AttributeKind.HEADER,
                      AttributeKind.QUERY,
                      AttributeKind.COOKIE,
                      AttributeKind.PARAM,
                      AttributeKind.BODY,
                      AttributeKind.CLAIM,
                      AttributeKind.ATTRIBUTE)
                  .located()
                  .zeroOrMore(),
              "The parts of the key that requests are counted by. Without it there is one counter.")
          .orEmpty()
          .mistakenFor("key", "by");
  private static final SettingKey<Limit.OnMissingKey> MISSING =
      SettingKey.of(
              "missing",
              ScalarSettingType.choice(
                  List.of("ip", "shared", "skip", "refuse"),
                  List.of(
                      Limit.OnMissingKey.IP,
                      Limit.OnMissingKey.SHARED,
                      Limit.OnMissingKey.SKIP,
                      Limit.OnMissingKey.REFUSE)),
              "For a request whose key is absent or blank: count it by its address, count all such together, let it pass, or refuse it.")
          .orElse("ip");
  static final SettingKey<SectionValues> WHEN =
      SettingKey.of("when", ConditionsSection.SECTION, "The limit applies only to these requests.")
          .mistakenFor("if", "match");
  static final SettingKey<SectionValues> UNLESS =
      SettingKey.of("unless", ConditionsSection.SECTION, "These requests are exempt.")
          .mistakenFor("except", "exempt");
  static final SettingKey<Map<String, SectionValues>> PLANS =
      SettingKey.of(
              "plans",
              RateOverrideSection.TYPE.byName(NameTypes.ANY),
              "A different allowance for the clients on each plan.")
          .orEmpty();
  static final SettingKey<CostSection.CostRule> COST =
      SettingKey.of("cost", CostSection.TYPE, "What one request counts as. The default is 1.");
  private static final SettingKey<HttpStatusSet> CHARGE_ON =
      SettingKey.of(
          "charge_on",
          HttpTypes.STATUSES,
          "The statuses that keep the charge; any other status is refunded. The default is all.");
  private static final SettingKey<Boolean> MODE =
      SettingKey.of(
              "mode",
              ScalarSettingType.choice(List.of("enforce", "shadow"), List.of(false, true)),
              "`shadow` reports what it would do, and never refuses or delays.")
          .orElse("enforce")
          .mistakenFor("dry_run", "shadow");

  private static final SettingKey<Boolean> SCOPE =
      SettingKey.of(
              "scope",
              ScalarSettingType.choice(List.of("fleet", "node"), List.of(false, true)),
              "With a `store`: whether all gateways share the count, or each keeps its own.")
          .orElse("fleet");
  private static final SettingKey<StorePolicy.OnStoreFailure> ON_FAILURE =
      SettingKey.of(
          "on_failure",
          StoreSection.FAILURE_MODE,
          "What this limit does while the store is unavailable, instead of the store's setting.");

  private static final SectionSettingType SECTION =
      new SectionSettingType(
          "limit",
          "a limit",
          "One set of counters. Its full name is `NAME`, `GROUP/NAME` or `ROUTE/NAME`, by where it is written. It needs `rate` or `in_flight`.",
          List.of(
              RATE,
              IN_FLIGHT,
              PER,
              ALGORITHM,
              BURST,
              WAIT,
              TIMEZONE,
              MISSING,
              WHEN,
              UNLESS,
              PLANS,
              COST,
              CHARGE_ON,
              MODE,
              ScalingSection.SURGE,
              ScalingSection.WARM_UP,
              LearnSection.LEARN,
              SCOPE,
              ON_FAILURE,
              FixedResponseSection.REFUSAL));

  static final SettingKey<Map<String, SectionValues>> LIMITS =
      SettingKey.of(
              "limits",
              SECTION.byName(NameTypes.OWN),
              "Limits that all requests under this level share. The top level's, the group's and the route's add up.")
          .orEmpty()
          .mistakenFor("rate_limit", "rate_limits", "ratelimit");

  /** Takes the place of a rate that has an error. */
  private static final Rate STAND_IN = Rate.inFlight(Rate.MAX_COUNT);

  private LimitSection() {}

  static Limit limit(String fullName, SectionValues values) {
    values.refuseBoth(RATE, IN_FLIGHT, "write two limits");
    if (values.lacks(RATE) && values.lacks(IN_FLIGHT)) {
      values.slot().error("a limit needs a 'rate', such as 100/min, or 'in_flight'");
    }
    Algorithm algorithm = algorithm(values);
    Rate rate = rate(values, algorithm);
    if (rate.count() == 0 && !values.has(WHEN) && !values.has(UNLESS) && !values.has(PLANS)) {
      values
          .slot(values.has(RATE) ? RATE : IN_FLIGHT)
          .warn("a count of 0 refuses every request; for no limit, remove the limit");
    }
    if (hasSureAlgorithm(values)) {
      checkFit(values, algorithm);
    }
    Map<String, RateOverride> plans = new LinkedHashMap<>();
    for (Map.Entry<String, SectionValues> plan : values.get(PLANS).entrySet()) {
      plans.put(plan.getKey(), allowance(values, plan.getValue()));
    }
    List<RequestAttribute> per = new ArrayList<>();
    for (ValueWithPosition<RequestAttribute> part : values.get(PER)) {
      per.add(part.value());
    }
    if (values.has(MISSING) && values.lacks(PER)) {
      values.slot(MISSING).keyWarn("'missing' does nothing without 'per'");
    }
    CostSection.CostRule cost = values.get(COST, new CostSection.CostRule(1, null));
    if (cost.settle() != null && algorithm == Algorithm.IN_FLIGHT) {
      values
          .slot(COST)
          .keyError(
              "'in_flight' gets its whole cost back, so has nothing to settle; write a number");
    }
    return new Limit(
        fullName,
        algorithm,
        rate,
        values.get(TIMEZONE),
        values.get(WAIT),
        cost.first(),
        List.copyOf(per),
        values.get(MISSING),
        ConditionsSection.filter(values.find(WHEN)),
        ConditionsSection.filter(values.find(UNLESS)),
        Collections.unmodifiableMap(plans),
        values.find(CHARGE_ON),
        values.get(MODE),
        values.find(FixedResponseSection.REFUSAL),
        cost.settle(),
        values.get(SCOPE),
        values.find(ON_FAILURE),
        ScalingSection.surge(values, values.find(RATE)),
        LearnSection.rule(values, values.find(RATE)),
        ScalingSection.warmUp(values));
  }

  /** What a plan or a client is given in place of this limit's rate. */
  static RateOverride allowance(SectionValues limit, SectionValues given) {
    return hasSureAlgorithm(limit)
        ? RateOverrideSection.allowance(given, algorithm(limit))
        : RateOverride.UNLIMITED;
  }

  private static Algorithm algorithm(SectionValues values) {
    if (values.has(IN_FLIGHT)) {
      return Algorithm.IN_FLIGHT;
    }
    RateTypes.ParsedRate rate = values.find(RATE);
    Algorithm window =
        rate != null && rate.byCalendar() ? Algorithm.FIXED_WINDOW : Algorithm.SLIDING_WINDOW;
    return values.get(
        ALGORITHM, values.has(BURST) || values.has(WAIT) ? Algorithm.TOKEN_BUCKET : window);
  }

  private static boolean hasSureAlgorithm(SectionValues values) {

    return values.has(RATE) != values.has(IN_FLIGHT)
        && !values.hasStrayKey()
        && values.areSure(List.of(RATE, ALGORITHM));
  }

  private static Rate rate(SectionValues values, Algorithm algorithm) {
    RateTypes.ParsedRate rate = values.find(RATE);
    if (algorithm == Algorithm.IN_FLIGHT) {
      return Rate.inFlight(values.get(IN_FLIGHT, Rate.MAX_COUNT));
    }
    return rate == null || !values.isSure(BURST)
        ? STAND_IN
        : RateOverrideSection.withBurst(rate.rate(), algorithm, values.find(BURST));
  }

  /** Refuses the keys that the algorithm has no use for. */
  private static void checkFit(SectionValues values, Algorithm algorithm) {
    if (algorithm == Algorithm.IN_FLIGHT) {
      for (SettingKey<?> setting :
          List.of(
              ALGORITHM,
              BURST,
              WAIT,
              TIMEZONE,
              CHARGE_ON,
              ScalingSection.SURGE,
              ScalingSection.WARM_UP,
              LearnSection.LEARN)) {
        values.refuseBoth(IN_FLIGHT, setting, "it applies only to a 'rate'");
      }
      return;
    }
    RateOverrideSection.checkBurst(values, BURST, algorithm);
    boolean leaky = algorithm == Algorithm.LEAKY_BUCKET;
    if (values.has(WAIT) && !leaky && algorithm != Algorithm.TOKEN_BUCKET) {
      values
          .slot(WAIT)
          .keyError(
              "'wait' is for buckets; remove it, or use 'algorithm: token-bucket' or 'leaky-bucket'");
    }
    if (leaky && values.isSure(WAIT) && values.get(WAIT).isZero()) {
      values
          .slot(ALGORITHM)
          .error("leaky-bucket needs a 'wait' to size its queue, such as 'wait: 2s'");
    }
    if (values.has(TIMEZONE) && algorithm != Algorithm.FIXED_WINDOW) {
      values
          .slot(TIMEZONE)
          .keyError("'timezone' is for fixed windows; remove it, or use 'algorithm: fixed-window'");
    }
  }
}
