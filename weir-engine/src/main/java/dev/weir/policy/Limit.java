package dev.weir.policy;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One set of counters.
 *
 * @param fullName {@code NAME}, {@code GROUP/NAME} or {@code ROUTE/NAME}; unique in a policy
 * @param maxWait the longest that a request is held; zero refuses at once
 * @param per the parts of the key; none means one counter
 * @param chargeOn the statuses that keep the charge, or null for all
 * @param settle where the real cost is read, which makes {@code cost} a reservation
 * @param onFailure null for the store's own setting
 * @param warmUp zero for none
 */
public record Limit(
    String fullName,
    Algorithm algorithm,
    Rate rate,
    ZoneId timezone,
    Duration maxWait,
    long cost,
    List<RequestAttribute> per,
    OnMissingKey missing,
    @Nullable MatchConditions when,
    @Nullable MatchConditions unless,
    Map<String, RateOverride> plans,
    @Nullable HttpStatusSet chargeOn,
    boolean shadow,
    @Nullable FixedResponse refusal,
    @Nullable ResponseCostSource settle,
    boolean nodeScope,
    StorePolicy.@Nullable OnStoreFailure onFailure,
    @Nullable SurgeSettings surge,
    @Nullable LearnSettings learn,
    Duration warmUp) {

  /**
   * The node's own counter that holds this limit back while it warms up. No name of a user's starts
   * with a slash.
   */
  public Limit whileWarming() {
    return new Limit(
        "/warm_up/" + fullName,
        algorithm,
        rate,
        timezone,
        maxWait,
        cost,
        per,
        missing,
        when,
        unless,
        plans,
        chargeOn,
        shadow,
        refusal,
        settle,
        true,
        null,
        null,
        null,
        Duration.ZERO);
  }

  /** What it must see beyond a request's headers, in words; null if nothing. */
  public @Nullable String needsBeyondHeaders() {
    if (algorithm == Algorithm.IN_FLIGHT) {
      return "a request's end, which 'in_flight' needs";
    }
    if (chargeOn != null) {
      return "a response's status, which 'charge_on' needs";
    }
    if (settle != null) {
      return "a response's usage, which 'settle' needs";
    }
    return isPer(RequestAttribute.AttributeKind.BODY)
        ? "a request's body, which holds the key"
        : null;
  }

  /** Whether a part of its key is of this kind. */
  public boolean isPer(RequestAttribute.AttributeKind kind) {
    return per.stream().anyMatch(part -> part.kind() == kind);
  }

  /** Whether it passes more in a second, evenly spread, than it does at one instant. */
  public boolean isFinerThanASecond() {
    if (algorithm == Algorithm.IN_FLIGHT) {
      return true;
    }
    double perNano = (double) rate.count() / rate.period().nanos();
    return rate.burst() + perNano * maxWait.toNanos() + 1
        <= perNano * Duration.ofSeconds(1).toNanos();
  }

  public Limit withRate(Rate other) {
    return copy(other, when, shadow, refusal, surge, learn);
  }

  public Limit withWhen(@Nullable MatchConditions other) {
    return copy(rate, other, shadow, refusal, surge, learn);
  }

  public Limit withShadow(boolean other) {
    return copy(rate, when, other, refusal, surge, learn);
  }

  public Limit withRefusal(@Nullable FixedResponse other) {
    return copy(rate, when, shadow, other, surge, learn);
  }

  public Limit withSurge(@Nullable SurgeSettings other) {
    return copy(rate, when, shadow, refusal, other, learn);
  }

  public Limit withoutLearning() {
    return copy(rate, when, shadow, refusal, surge, null);
  }

  private Limit copy(
      Rate rate,
      @Nullable MatchConditions when,
      boolean shadow,
      @Nullable FixedResponse refusal,
      @Nullable SurgeSettings surge,
      @Nullable LearnSettings learn) {
    return new Limit(
        fullName, algorithm, rate, timezone, maxWait, cost, per, missing, when, unless, plans,
        chargeOn, shadow, refusal, settle, nodeScope, onFailure, surge, learn, warmUp);
  }

  /** What happens to a request that lacks the key. */
  public enum OnMissingKey {
    IP,
    SHARED,
    SKIP,
    REFUSE
  }
}
