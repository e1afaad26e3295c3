package dev.weir.engine;

import static java.util.Objects.requireNonNullElse;

import dev.weir.caller.KeyPart;
import dev.weir.caller.KeyReader;
import dev.weir.caller.KeySeed;
import dev.weir.caller.KeyWatch;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Counters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedKey;
import dev.weir.policy.Abuse;
import dev.weir.policy.Conditions;
import dev.weir.policy.Limit;
import dev.weir.policy.Sharing;
import dev.weir.policy.Source;
import dev.weir.policy.Statuses;
import dev.weir.route.Matcher;
import dev.weir.scale.Factor;
import dev.weir.scale.Fate;
import dev.weir.scale.Learned;
import dev.weir.scale.Scale;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A limit, compiled and joined to its counters. */
public final class LimitPlan {
  /**
   * What a limit said of a request. A limit that had room for a request that another refused says
   * nothing. One in shadow says {@code DELAYED} of a request that it would have held.
   */
  public enum Result {
    ALLOWED,
    DELAYED,
    REFUSED,
    SHADOW_REFUSED
  }

  private final Limit limit;
  private final int index;
  final long maxWaitNanos;
  final Sharing.OnFailure onFailure;
  private final KeySeed nodeSeed;

  /** How a shared store knows each of the counters; empty if this node counts for itself. */
  private final List<SharedKey.Space> spaces;

  private final @Nullable Matcher when;
  private final @Nullable Matcher unless;
  private final boolean namesClients;
  private final boolean forFlagged;
  final boolean rateVaries;
  private final KeyReader keyReader;
  private final KeyWatch keyWatch;
  private final boolean watched;
  private final boolean judgesByHead;
  private final List<Counters> counters;
  private final LongAdder[] decisions;
  private final @Nullable Scaling scaling;
  private final @Nullable Learned learned;

  /** The overflows of counters that an earlier plan had and this one has not. */
  private final long pastOverflows;

  /**
   * Compiles a limit.
   *
   * @param counters one for each period that its rates have, its own first
   * @param hasOtherRates whether any plan or client has a rate for it
   * @param old the limit of this name in the plan before, whose metrics go on
   */
  LimitPlan(
      Limit limit,
      int index,
      List<Counters> counters,
      boolean hasOtherRates,
      boolean watchesKeys,
      KeySeed seed,
      @Nullable Fleet fleet,
      @Nullable Scaling scaling,
      @Nullable LimitPlan old) {
    this.scaling = scaling;
    this.learned = scale(Learned.class);
    this.limit = limit;
    this.index = index;
    this.judgesByHead = limit.needsBeyondHead() == null;
    this.maxWaitNanos = limit.maxWait().toNanos();
    this.when = limit.when() == null ? null : new Matcher(limit.when());
    this.unless = limit.unless() == null ? null : new Matcher(limit.unless());
    this.forFlagged = Abuse.owns(limit);
    this.namesClients = namesClients(limit.when()) || namesClients(limit.unless());
    this.rateVaries =
        hasOtherRates || limit.per().stream().anyMatch(part -> part.kind() == Source.Kind.CLIENT);
    this.keyReader =
        new KeyReader(limit.per(), limit.missing(), fleet == null ? seed : fleet.seed());
    this.nodeSeed = seed;
    this.spaces =
        fleet == null
            ? List.of()
            : counters.stream().map(each -> Fleet.space(limit, each.period())).toList();
    this.onFailure =
        requireNonNullElse(
            limit.onFailure(), fleet == null ? Sharing.OnFailure.LOCAL : fleet.onFailure());
    this.counters = counters;
    this.watched = watchesKeys && !limit.per().isEmpty();
    this.keyWatch =
        old != null && old.counters.contains(counters.get(0)) ? old.keyWatch : new KeyWatch();
    if (old == null) {
      decisions =
          Stream.generate(LongAdder::new).limit(Result.values().length).toArray(LongAdder[]::new);
      pastOverflows = 0;
    } else {
      decisions = old.decisions;
      pastOverflows =
          old.pastOverflows
              + old.counters.stream()
                  .filter(dropped -> !counters.contains(dropped))
                  .mapToLong(Counters::overflowed)
                  .sum();
    }
  }

  public Limit limit() {
    return limit;
  }

  /** The position in {@link Plan#limits}. */
  public int index() {
    return index;
  }

  /** Whether a store counts this limit for the whole fleet. */
  public boolean isShared() {
    return !spaces.isEmpty();
  }

  /** Whether this is the limit of {@code abuse}, which only flagged callers meet. */
  public boolean isForFlagged() {
    return forFlagged;
  }

  /** Whether this is the counter of another limit's {@code warm_up}. */
  public boolean isWarmUp() {
    return scaling != null && scaling.scale.hasOwnCounter();
  }

  public KeyReader keyReader() {
    return keyReader;
  }

  /** What multiplies its rates, if anything does. */
  public @Nullable Scale scale() {
    return scaling == null ? null : scaling.scale;
  }

  <T extends Scale> @Nullable T scale(Class<T> kind) {
    return scaling == null ? null : scaling.scale.part(kind);
  }

  /** Null unless it has {@code learn}. */
  public @Nullable Learned learned() {
    return learned;
  }

  // What a request owes.

  /** The {@link #claim} of a request that has really come, at the rate that holds now. */
  @Nullable Claim meet(Facts facts) {
    Inquiry inquiry = facts.inquiry;
    if (inquiry == null) {
      return scaled(facts);
    }
    if (!judgesByHead) {
      return null;
    }
    Claim claim = scaled(facts);
    return claim == null ? null : claim.under(inquiry);
  }

  private @Nullable Claim scaled(Facts facts) {
    Claim usual = claim(facts);
    if (scaling == null || usual == null) {
      return usual;
    }
    long now = scaling.now();
    String route = requireNonNullElse(facts.routeName(), "");
    Factor factor =
        facts.inquiry == null
            ? scaling.scale.meet(route, facts.address(), usual.rate, now)
            : scaling.scale.meetUnseen(route, facts.address(), usual.rate, now);
    if (usual.keyless || factor.equals(Factor.ONE)) {
      return isWarmUp() ? null : usual;
    }
    return usual.at(scaling.apply(factor, usual.rate), factor.endsAt(), now);
  }

  /** What the request owes this limit at its usual rate, or null if the limit does not apply. */
  @Nullable Claim claim(Facts facts) {
    Rate rate = meetsWhen(facts) && !meetsUnless(facts) ? rateFor(facts) : null;
    if (rate == null) {
      return null;
    }
    if (limit.per().isEmpty()) {
      return claim(Counters.NO_KEY, rate);
    }
    long key = keyReader.fingerprint(facts);
    if (key == KeyReader.SKIP) {
      return null;
    }
    return key == KeyReader.REFUSE ? Claim.keyless(this, rate) : claim(key, rate);
  }

  private Claim claim(long key, Rate rate) {
    if (spaces.isEmpty()) {
      return Claim.of(this, key, rate);
    }
    Claim claim = Claim.of(this, key == Counters.NO_KEY ? key : nodeSeed.conceal(key), rate);
    claim.share(new SharedKey(spaces.get(periodIndex(rate)), key));
    return claim;
  }

  boolean meetsWhen(Facts facts) {
    if (forFlagged) {
      return facts.flag != null;
    }
    return when == null
        || when.mayMatch(facts.request(), facts.target(), facts.origin, clientName(facts));
  }

  boolean meetsUnless(Facts facts) {
    return unless != null
        && unless.surelyMatches(facts.request(), facts.target(), facts.origin, clientName(facts));
  }

  /** Null for unlimited. */
  @Nullable Rate rateFor(Facts facts) {
    return rateVaries
        ? facts.client().rateUnder(scaling == null ? limit : scaling.of)
        : limit.rate();
  }

  Counters countersFor(Rate rate) {
    return counters.get(periodIndex(rate));
  }

  private int periodIndex(Rate rate) {
    int i = 0;
    while (i < counters.size() - 1 && !counters.get(i).period().equals(rate.period())) {
      i++;
    }
    return i;
  }

  private @Nullable String clientName(Facts facts) {
    return namesClients ? facts.client().name() : null;
  }

  static boolean namesClients(@Nullable Conditions conditions) {
    return conditions != null && !conditions.clients().isEmpty();
  }

  // Once it is decided, and once it has ended.

  void count(Result result) {
    decisions[result.ordinal()].increment();
    if (result != Result.REFUSED && scaling != null) {
      scaling.scale.passed();
    }
  }

  void noteKey(Facts facts, boolean refused, long now) {
    if (watched) {
      keyWatch.note(keyReader, facts, refused, now);
    }
  }

  /** Whether a forwarded request's charge stands once it has ended; 0 means a hang-up. */
  boolean keepsCharge(int status) {
    Statuses chargeOn = limit.chargeOn();
    return limit.algorithm() != Algorithm.IN_FLIGHT
        && (chargeOn == null || status == 0 || chargeOn.contains(status));
  }

  /** Tells its {@code learn}, if it has one, of a request that has ended. */
  void teach(Claim claim, Fate fate, int status, boolean flagged, Facts facts, long now) {
    Rate usual = learned == null || claim.keyless ? null : rateFor(facts);
    if (learned != null && usual != null && (fate != Fate.PASSED || keepsCharge(status))) {
      long cost = claim.used >= 0 ? claim.used : claim.cost();
      learned.note(claim.fleetKey(), facts.address(), usual, cost, fate, flagged, now);
    }
  }

  // For metrics, operators and the next plan.

  /** How often a limit of this name has said so, under any plan. */
  public long decisions(Result result) {
    return decisions[result.ordinal()].sum();
  }

  /** The keys in memory. This lets go of idle ones first, so it is not for the request path. */
  public long keys() {
    return counters.stream().mapToLong(Counters::keys).sum();
  }

  /** How often a key that found the table full was judged by a shared counter, under any plan. */
  public long overflowed() {
    return pastOverflows + counters.stream().mapToLong(Counters::overflowed).sum();
  }

  /** Empty for a limit with one counter, and unless the engine {@linkplain Engine#watchKeys}. */
  public KeyWatch keyWatch() {
    return keyWatch;
  }

  List<KeyPart> describeKey(Facts facts) {
    return keyReader.describe(facts);
  }

  Counts counts() {
    return new Counts(Counts.Basis.of(limit), nodeSeed, counters);
  }

  /** The counts that should outlive a restart: this node's own, over a day or more. */
  public @Nullable Counts lastingCounts() {
    List<Counters> lasting =
        counters.stream().filter(table -> Periods.outlivesRestart(table.period())).toList();
    return isShared() || isWarmUp() || lasting.isEmpty()
        ? null
        : new Counts(Counts.Basis.of(limit), nodeSeed, lasting);
  }
}
