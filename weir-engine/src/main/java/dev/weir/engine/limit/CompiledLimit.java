package dev.weir.engine.limit;

import static java.util.Objects.requireNonNullElse;

import dev.weir.engine.store.SharedStoreKeyNaming;
import dev.weir.identity.LimitKeyPart;
import dev.weir.identity.LimitKeyResolver;
import dev.weir.identity.TopKeyTracker;
import dev.weir.limit.Algorithm;
import dev.weir.limit.CounterStore;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.StorePolicy;
import dev.weir.route.ConditionMatcher;
import dev.weir.scale.RateMultiplier;
import dev.weir.scale.RateMultiplierValue;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.scale.learn.LearnedRequestOutcome;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A limit, compiled and joined to its counters. */
public final class CompiledLimit {
  /**
   * What a limit said of a request. A limit that had room for a request that another refused says
   * nothing. One in shadow says {@code DELAYED} of a request that it would have held.
   */
  public enum LimitOutcome {
    ALLOWED,
    DELAYED,
    REFUSED,
    SHADOW_REFUSED
  }

  private final Limit limit;
  private final int index;
  final long maxWaitNanos;
  final StorePolicy.OnStoreFailure onFailure;
  private final KeyHashSeed nodeSeed;
  private final CounterStore store;

  /** How a shared store knows each of the counters; empty if this node counts for itself. */
  private final List<SharedCounterKey.CounterNamespace> spaces;

  private final @Nullable ConditionMatcher when;
  private final @Nullable ConditionMatcher unless;
  private final boolean namesClients;
  private final boolean forFlagged;
  final boolean rateVaries;
  private final LimitKeyResolver keyResolver;
  private final TopKeyTracker topKeys;
  private final boolean watched;
  private final boolean needsOnlyHeaders;
  private final List<LimitCounters> counters;
  private final LongAdder[] decisions;
  private final LongAdder overflowCounterUses;
  private final @Nullable LimitRateScaling scaling;
  private final @Nullable LearnedRate learned;

  /** The overflows of counters that an earlier policy had and this one has not. */
  private final long pastOverflows;

  /**
   * Compiles a limit.
   *
   * @param counters one for each period that its rates have, its own first
   * @param hasOtherRates whether any plan or client has a rate for it
   * @param old the limit of this name in the policy before, whose metrics go on
   */
  public CompiledLimit(
      Limit limit,
      int index,
      List<LimitCounters> counters,
      boolean hasOtherRates,
      boolean watchesKeys,
      KeyHashSeed seed,
      @Nullable SharedStoreKeyNaming fleet,
      @Nullable LimitRateScaling scaling,
      @Nullable CompiledLimit old) {
    this.scaling = scaling;
    this.learned = scale(LearnedRate.class);
    this.limit = limit;
    this.index = index;
    this.needsOnlyHeaders = limit.needsBeyondHeaders() == null;
    this.maxWaitNanos = limit.maxWait().toNanos();
    this.when = limit.when() == null ? null : new ConditionMatcher(limit.when());
    this.unless = limit.unless() == null ? null : new ConditionMatcher(limit.unless());
    this.forFlagged = AbuseSettings.owns(limit);
    this.namesClients = namesClients(limit.when()) || namesClients(limit.unless());
    this.rateVaries =
        hasOtherRates
            || limit.per().stream()
                .anyMatch(part -> part.kind() == RequestAttribute.AttributeKind.CLIENT);
    this.keyResolver =
        new LimitKeyResolver(limit.per(), limit.missing(), fleet == null ? seed : fleet.seed());
    this.nodeSeed = seed;
    this.store = fleet == null ? CounterStore.memory() : fleet.store();
    this.spaces =
        fleet == null
            ? List.of()
            : counters.stream()
                .map(each -> SharedStoreKeyNaming.space(limit, each.period()))
                .toList();
    this.onFailure =
        requireNonNullElse(
            limit.onFailure(),
            fleet == null ? StorePolicy.OnStoreFailure.LOCAL : fleet.onFailure());
    this.counters = counters;
    this.watched = watchesKeys && !limit.per().isEmpty();
    this.topKeys =
        old != null && old.counters.contains(counters.get(0)) ? old.topKeys : new TopKeyTracker();
    overflowCounterUses = old == null ? new LongAdder() : old.overflowCounterUses;
    if (old == null) {
      decisions =
          Stream.generate(LongAdder::new)
              .limit(LimitOutcome.values().length)
              .toArray(LongAdder[]::new);
      pastOverflows = 0;
    } else {
      decisions = old.decisions;
      pastOverflows =
          old.pastOverflows
              + old.counters.stream()
                  .filter(dropped -> !counters.contains(dropped))
                  .mapToLong(LimitCounters::overflowed)
                  .sum();
    }
  }

  public Limit limit() {
    return limit;
  }

  /** The position in {@link CompiledPolicy#limits}. */
  public int index() {
    return index;
  }

  /** Whether a store counts this limit for the whole fleet. */
  public boolean isShared() {
    return !spaces.isEmpty();
  }

  /** Whether this is the limit of {@code abuse}, which only flagged clients meet. */
  public boolean isForFlagged() {
    return forFlagged;
  }

  /** Whether this is the counter of another limit's {@code warm_up}. */
  public boolean isWarmUp() {
    return scaling != null && scaling.scale.hasOwnCounter();
  }

  /**
   * Whether it counts each address, perhaps on each route, and by nothing that a client chooses.
   */
  public boolean isPerAddress() {
    return limit.isPer(RequestAttribute.AttributeKind.IP)
        && limit.per().size() == (limit.isPer(RequestAttribute.AttributeKind.ROUTE) ? 2 : 1);
  }

  /** Whether it applies to some clients only, or gives some another rate. */
  public boolean dependsOnClient() {
    return namesClients || rateVaries || forFlagged;
  }

  public LimitKeyResolver keyResolver() {
    return keyResolver;
  }

  /** What multiplies its rates, if anything does. */
  public @Nullable RateMultiplier scale() {
    return scaling == null ? null : scaling.scale;
  }

  public <T extends RateMultiplier> @Nullable T scale(Class<T> kind) {
    return scaling == null ? null : scaling.scale.part(kind);
  }

  /** Null unless it has {@code learn}. */
  public @Nullable LearnedRate learned() {
    return learned;
  }

  // What a request owes.

  /** The {@link #baseCharge} of a request that has really come, at the rate that holds now. */
  @Nullable LimitCharge chargeFor(LimitInputs inputs, long now) {
    DecisionServiceQuery query = inputs.query();
    if (query == null) {
      return scaled(inputs, now);
    }
    if (!needsOnlyHeaders) {
      return null;
    }
    LimitCharge charge = scaled(inputs, now);
    return charge == null ? null : charge.under(query);
  }

  private @Nullable LimitCharge scaled(LimitInputs inputs, long arrivedAt) {
    LimitCharge usual = withinShareOfKeys(baseCharge(inputs), inputs, arrivedAt);
    if (scaling == null || usual == null) {
      return usual;
    }
    long now = scaling.now();
    String route = requireNonNullElse(inputs.routeName(), "");
    RateMultiplierValue factor =
        inputs.query() == null
            ? scaling.scale.onRequest(route, inputs.address(), usual.rate, now)
            : scaling.scale.onDecisionRequest(route, inputs.address(), usual.rate, now);
    if (usual.keyless || factor.equals(RateMultiplierValue.ONE)) {
      return isWarmUp() ? null : usual;
    }
    return usual.at(scaling.apply(factor, usual.rate), factor.endsAt(), now);
  }

  /** In a table that is nearly full, the client that invents keys pays for them. */
  private @Nullable LimitCharge withinShareOfKeys(
      @Nullable LimitCharge charge, LimitInputs inputs, long now) {
    if (charge == null || charge.key == LimitCounters.NO_KEY) {
      return charge;
    }
    LimitCounters table = countersFor(charge.rate);
    long storeAllowance = store.newKeysPerClient();
    if (!table.isFilling() && storeAllowance == Long.MAX_VALUE) {
      return charge;
    }
    long owner = inputs.keyOwner();
    if (owner == LimitInputs.NO_OWNER) {
      return charge;
    }
    int standIns = table.standInsFor(charge.key, nodeSeed.conceal(owner), storeAllowance, now);
    if (standIns == 0 && isShared()) {
      owner = LimitInputs.NO_OWNER;
      standIns = table.overflowCountersFor(charge.key, now);
    }
    if (standIns == 0) {
      return charge;
    }
    overflowCounterUses.increment();
    LimitCharge standIn =
        baseCharge(keyResolver.standIn(charge.fleetKey(), owner, standIns), charge.rate);
    standIn.prefer(charge.sharedKey());
    return standIn;
  }

  /** Whether it allows this request a rate of zero. */
  public boolean forbids(LimitInputs inputs) {
    LimitCharge charge = limit.shadow() ? null : baseCharge(inputs);
    return charge != null && charge.rate.count() == 0;
  }

  /** What the request owes this limit at its usual rate, or null if the limit does not apply. */
  public @Nullable LimitCharge baseCharge(LimitInputs inputs) {
    Rate rate = matchesWhen(inputs) && !matchesUnless(inputs) ? rateFor(inputs) : null;
    if (rate == null) {
      return null;
    }
    if (limit.per().isEmpty()) {
      return baseCharge(LimitCounters.NO_KEY, rate);
    }
    long key = keyResolver.fingerprint(inputs);
    if (key == LimitKeyResolver.SKIP) {
      return null;
    }
    return key == LimitKeyResolver.REFUSE ? LimitCharge.keyless(this, rate) : baseCharge(key, rate);
  }

  private LimitCharge baseCharge(long key, Rate rate) {
    if (spaces.isEmpty()) {
      return LimitCharge.of(this, key, rate);
    }
    LimitCharge charge =
        LimitCharge.of(this, key == LimitCounters.NO_KEY ? key : nodeSeed.conceal(key), rate);
    charge.share(new SharedCounterKey(spaces.get(periodIndex(rate)), key));
    return charge;
  }

  public boolean matchesWhen(LimitInputs inputs) {
    if (forFlagged) {
      return inputs.isFlagged();
    }
    return when == null
        || when.mayMatch(inputs.request(), inputs.target(), inputs.origin(), clientName(inputs));
  }

  public boolean matchesUnless(LimitInputs inputs) {
    return unless != null
        && unless.surelyMatches(
            inputs.request(), inputs.target(), inputs.origin(), clientName(inputs));
  }

  /** Null for unlimited. */
  public @Nullable Rate rateFor(LimitInputs inputs) {
    return rateVaries
        ? inputs.client().rateUnder(scaling == null ? limit : scaling.of)
        : limit.rate();
  }

  LimitCounters countersFor(Rate rate) {
    return counters.get(periodIndex(rate));
  }

  private int periodIndex(Rate rate) {
    int i = 0;
    while (i < counters.size() - 1 && !counters.get(i).period().equals(rate.period())) {
      i++;
    }
    return i;
  }

  private @Nullable String clientName(LimitInputs inputs) {
    return namesClients ? inputs.client().name() : null;
  }

  public static boolean namesClients(@Nullable MatchConditions conditions) {
    return conditions != null && !conditions.clients().isEmpty();
  }

  // Once it is decided, and once it has ended.

  void count(LimitOutcome result) {
    decisions[result.ordinal()].increment();
    if (result != LimitOutcome.REFUSED && scaling != null) {
      scaling.scale.passed();
    }
  }

  void noteKey(LimitInputs inputs, boolean refused, long now) {
    if (watched) {
      topKeys.record(keyResolver, inputs, refused, now);
    }
  }

  /** Whether a forwarded request's charge is kept once it has ended; 0 means a disconnect. */
  boolean keepsCharge(int status) {
    HttpStatusSet chargeOn = limit.chargeOn();
    return limit.algorithm() != Algorithm.IN_FLIGHT
        && (chargeOn == null || status == 0 || chargeOn.contains(status));
  }

  /** Tells its {@code learn}, if it has one, of a request that has ended. */
  void recordUsage(
      LimitCharge charge,
      LearnedRequestOutcome disposition,
      int status,
      boolean flagged,
      LimitInputs inputs,
      long now) {
    Rate usual = learned == null || charge.keyless ? null : rateFor(inputs);
    if (learned != null
        && usual != null
        && (disposition != LearnedRequestOutcome.PASSED || keepsCharge(status))) {
      long cost = charge.finalCost();
      learned.note(charge.fleetKey(), inputs.address(), usual, cost, disposition, flagged, now);
    }
  }

  // For metrics, operators and the next policy.

  /** How often a limit of this name has said so, under any policy. */
  public long decisions(LimitOutcome result) {
    return decisions[result.ordinal()].sum();
  }

  /** The keys in memory. This lets go of idle ones first, so it is not for the request path. */
  public long keys() {
    return counters.stream().mapToLong(LimitCounters::keys).sum();
  }

  /**
   * How often a key that found the table full was counted by a shared counter, under any policy.
   */
  public long overflowed() {
    return pastOverflows
        + overflowCounterUses.sum()
        + counters.stream().mapToLong(LimitCounters::overflowed).sum();
  }

  /** Empty for a limit with one counter, and unless the engine {@linkplain Engine#watchKeys}. */
  public TopKeyTracker topKeys() {
    return topKeys;
  }

  public List<LimitKeyPart> describeKey(LimitInputs inputs) {
    return keyResolver.describe(inputs);
  }

  public LimitState counts() {
    return new LimitState(LimitState.CountingRule.of(limit), nodeSeed, counters);
  }

  /** The counts that should outlive a restart: this node's own, over a day or more. */
  public @Nullable LimitState lastingCounts() {
    List<LimitCounters> lasting =
        counters.stream().filter(table -> LimitPeriods.outlivesRestart(table.period())).toList();
    return isShared() || isWarmUp() || lasting.isEmpty()
        ? null
        : new LimitState(LimitState.CountingRule.of(limit), nodeSeed, lasting);
  }
}
