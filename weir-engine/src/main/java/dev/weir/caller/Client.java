package dev.weir.caller;

import dev.weir.limit.Rate;
import dev.weir.policy.Allowance;
import dev.weir.policy.Clients;
import dev.weir.policy.Limit;
import dev.weir.policy.Source;
import dev.weir.request.Sha256;
import java.math.BigDecimal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Who a request is from, if it says, and on what terms. */
public final class Client {
  /** A caller with no name and no plan. */
  public static final Client ANONYMOUS = new Client(null, null, null);

  /** A caller that gave several names. */
  static final Client AMBIGUOUS = new Client(Field.AMBIGUOUS, null, null);

  private static final Source PER_CLIENT = new Source(Source.Kind.CLIENT, "");

  /**
   * What the policy says of a known client.
   *
   * @param weighted each rate that has been multiplied by its weight, so that is done once
   */
  private record Terms(Clients.Client entry, Map<Rate, Rate> weighted) {}

  private final @Nullable String name;
  private final @Nullable String plan;
  private final @Nullable Terms terms;

  private Client(@Nullable String name, @Nullable String plan, @Nullable Terms terms) {
    this.name = name;
    this.plan = plan;
    this.terms = terms;
  }

  static Client known(Clients.Client entry) {
    return new Client(entry.name(), entry.plan(), new Terms(entry, new ConcurrentHashMap<>()));
  }

  static Client stranger(String name) {
    return new Client(name, null, null);
  }

  Client onPlan(String plan) {
    return new Client(name, plan, terms);
  }

  /** Null if the request names no client. May be a caller's secret: show {@link #shownName}. */
  public @Nullable String name() {
    return Field.isAmbiguous(name) ? null : name;
  }

  /** The name if the policy lists it, and otherwise a hash of it. */
  public @Nullable String shownName() {
    String plain = name();
    return plain == null || terms != null ? plain : Sha256.shown(plain);
  }

  /** May be a caller's own text, where {@code clients.plan} reads it from the request. */
  public @Nullable String plan() {
    return plan;
  }

  public double weight() {
    return terms == null ? 1 : terms.entry.weight();
  }

  /**
   * This client's rate under a limit: its own, else its plan's, else the limit's, and times its
   * weight if the limit counts each client apart.
   *
   * @return null for unlimited
   */
  public @Nullable Rate rateUnder(Limit limit) {
    Allowance allowance = terms == null ? null : terms.entry.rates().get(limit.fullName());
    if (allowance == null && plan != null) {
      allowance = limit.plans().get(plan);
    }
    Rate rate = allowance == null ? limit.rate() : allowance.rate();
    if (rate == null || terms == null || weight() == 1 || !limit.per().contains(PER_CLIENT)) {
      return rate;
    }
    Rate weighted = terms.weighted.get(rate);
    if (weighted == null) {
      weighted = new Rate(weigh(rate.count()), rate.period(), weigh(rate.burst()));
      terms.weighted.put(rate, weighted);
    }
    return weighted;
  }

  /** The name as a part of a key, in the terms of {@link Field#read}. */
  @Nullable String key() {
    return name;
  }

  /** Rounds down, in decimal so that 100 times 0.29 is 29, but never down to nothing. */
  private long weigh(long count) {
    BigDecimal product = BigDecimal.valueOf(weight()).multiply(BigDecimal.valueOf(count));
    long whole = product.min(BigDecimal.valueOf(Rate.MAX_COUNT)).longValue();
    return Math.max(Math.min(count, 1), whole);
  }
}
