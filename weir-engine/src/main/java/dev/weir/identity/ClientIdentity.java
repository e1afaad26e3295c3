package dev.weir.identity;

import dev.weir.limit.Algorithm;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.Rate;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.Sha256;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Who a request is from, if it says, and on what terms. */
public final class ClientIdentity {
  /** A client with no name and no plan. */
  public static final ClientIdentity ANONYMOUS = new ClientIdentity(null, null, null);

  /** A client that gave several names. */
  static final ClientIdentity AMBIGUOUS =
      new ClientIdentity(HeaderQueryOrCookieReader.AMBIGUOUS, null, null);

  /** It need not be secret: to find a name that collides with a given one takes 2^63 tries. */
  private static final KeyHashSeed ID_SEED = new KeyHashSeed(1, 2);

  private static final RequestAttribute PER_CLIENT =
      new RequestAttribute(RequestAttribute.AttributeKind.CLIENT, "");

  /**
   * What the policy or the database says of a client.
   *
   * @param baseLimit its own count under the limits that {@code baseLimitFor} names
   * @param weighted each rate times its weight, for a client that lasts beyond one request
   */
  private record ClientPrivileges(
      double weight,
      int priority,
      Map<String, RateOverride> rates,
      long baseLimit,
      Set<String> baseLimitFor,
      @Nullable Map<Rate, Rate> weighted) {}

  private static final ClientPrivileges USUAL =
      new ClientPrivileges(1, 0, Map.of(), -1, Set.of(), null);

  private final @Nullable String name;
  private final @Nullable String plan;

  /** Null if the name is not authenticated. */
  private final @Nullable ClientPrivileges terms;

  private ClientIdentity(
      @Nullable String name, @Nullable String plan, @Nullable ClientPrivileges terms) {
    this.name = name;
    this.plan = plan;
    this.terms = terms;
  }

  static ClientIdentity known(ClientSettings.KnownClient entry) {
    return new ClientIdentity(
        entry.name(),
        entry.plan(),
        new ClientPrivileges(
            entry.weight(),
            entry.priority(),
            entry.rates(),
            -1,
            Set.of(),
            new ConcurrentHashMap<>()));
  }

  static ClientIdentity inTable(String name, ClientTable table, int row, Set<String> baseLimitFor) {
    return new ClientIdentity(
        name,
        table.plan(row),
        new ClientPrivileges(
            table.weight(row),
            table.priority(row),
            Map.of(),
            table.baseLimit(row),
            baseLimitFor,
            null));
  }

  static ClientIdentity unknown(String name, boolean verified) {
    return new ClientIdentity(name, null, verified ? USUAL : null);
  }

  ClientIdentity onPlan(String plan) {
    return new ClientIdentity(name, plan, terms);
  }

  /** Null if the request names no client. May be a client's secret: show {@link #shownName}. */
  public @Nullable String name() {
    return HeaderQueryOrCookieReader.isAmbiguous(name) ? null : name;
  }

  /**
   * The name if the policy, the database or a verified token gives it, and otherwise a hash of it.
   */
  public @Nullable String shownName() {
    String plain = name();
    return plain == null || terms != null ? plain : Sha256.shown(plain);
  }

  /** A number that stands for an authenticated client; else zero. */
  public long id() {
    if (name == null || terms == null) {
      return 0;
    }
    return ID_SEED.hash(0, 0, name) | 1;
  }

  /** May be a client's own text, where {@code clients.plan} reads it from the request. */
  public @Nullable String plan() {
    return plan;
  }

  /** Whether the request gave several names. */
  public boolean isAmbiguous() {
    return HeaderQueryOrCookieReader.isAmbiguous(name);
  }

  public double weight() {
    return terms == null ? 1 : terms.weight;
  }

  /** Higher lasts longer when load is shed. Zero unless the policy or its row gives another. */
  public int priority() {
    return terms == null ? 0 : terms.priority;
  }

  /** What its {@code rates} or its row's {@code base_limit} give it under a limit, if anything. */
  public @Nullable RateOverride ownAllowance(Limit limit) {
    if (terms == null) {
      return null;
    }
    long count = terms.baseLimit;
    if (count < 0 || !terms.baseLimitFor.contains(limit.fullName())) {
      return terms.rates.get(limit.fullName());
    }
    Rate usual = limit.rate();
    boolean ownBurst =
        limit.algorithm() == Algorithm.LEAKY_BUCKET || usual.burst() != usual.count();
    long burst = ownBurst && count > 0 ? Math.max(1, usual.burst()) : count;
    return new RateOverride(new Rate(count, usual.period(), burst));
  }

  /**
   * This client's rate under a limit: its own, else its plan's, else the limit's, and times its
   * weight if the limit counts each client apart.
   *
   * @return null for unlimited
   */
  public @Nullable Rate rateUnder(Limit limit) {
    RateOverride allowance = ownAllowance(limit);
    if (allowance == null && plan != null) {
      allowance = limit.plans().get(plan);
    }
    Rate rate = allowance == null ? limit.rate() : allowance.rate();
    if (rate == null || weight() == 1 || !limit.per().contains(PER_CLIENT)) {
      return rate;
    }
    Map<Rate, Rate> kept = terms == null ? null : terms.weighted;
    Rate weighted = kept == null ? null : kept.get(rate);
    if (weighted == null) {
      weighted = new Rate(weigh(rate.count()), rate.period(), weigh(rate.burst()));
      if (kept != null) {
        kept.put(rate, weighted);
      }
    }
    return weighted;
  }

  boolean isVouchedFor() {
    return terms != null;
  }

  /** The name as a part of a key, in the terms of {@link HeaderQueryOrCookieReader#read}. */
  @Nullable String key() {
    return name;
  }

  /** Rounds down, past binary error so that 100 times 0.29 is 29, but never down to nothing. */
  private long weigh(long count) {
    double product = weight() * count;
    long whole = Math.min((long) (product + 2 * Math.ulp(product)), Rate.MAX_COUNT);
    return Math.max(Math.min(count, 1), whole);
  }
}
