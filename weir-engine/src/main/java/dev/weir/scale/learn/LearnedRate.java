package dev.weir.scale.learn;

import static java.util.Objects.requireNonNull;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.limit.CounterStore;
import dev.weir.limit.Rate;
import dev.weir.policy.LearnSettings;
import dev.weir.policy.Limit;
import dev.weir.request.IpAddress;
import dev.weir.scale.ClientCountSketch;
import dev.weir.scale.RateMultiplier;
import dev.weir.scale.RateMultiplierValue;
import dev.weir.time.Clock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rate of a limit that has {@code learn}, and the history that it comes from.
 *
 * <p>A request only reads the factor and adds to a tally. One other thread, the learner's, calls
 * {@link #catchUp} about once a second, which turns tallies into history, and follows each new step
 * with a {@link #propose proposal}. With no learner, the rate stays as it is written.
 */
@SuppressWarnings("FutureReturnValueIgnored") // What the store loses is a gap, or is asked again.
public final class LearnedRate implements RateMultiplier {
  /** How long nodes wait for each other's use, which allows for clocks that differ. */
  private static final long GATHER_NANOS = 10_000_000_000L;

  /** And how much longer for the store's reply. */
  private static final long RESPONSE_NANOS = 2_000_000_000L;

  private static final long BID_NANOS = 2_000_000_000L;

  /** A rate that has moved this many times since the last event is reported. */
  private static final double LARGE_CHANGE = 1.5;

  private final String identity;
  private final Clock clock;
  private final Consumer<String> log;
  private final EventBus events;

  private volatile Limit limit;
  private volatile RateMultiplierValue factor = RateMultiplierValue.ONE;
  private volatile UsageRecorder recorder;
  private volatile UsageHistory history;
  private UsageTimeSteps timeSteps;
  private UsageOutlierFilter outliers = new UsageOutlierFilter();

  /** The learnt count before the bounds, or 0 while there is none. */
  private long count;

  private long reported;
  private long proposal;
  private long proposedFor;

  private @Nullable FleetRateAgreement agreement;
  private @Nullable UsageSample gathering;
  private long gatheredAt = Long.MIN_VALUE / 2;
  private long nextBid;

  /** {@code identity} differs wherever a history would mean something else. */
  public LearnedRate(
      Limit limit, String identity, Consumer<String> log, EventBus events, Clock clock) {
    this.limit = limit;
    this.identity = identity;
    this.log = log;
    this.events = events;
    this.clock = clock;
    this.timeSteps = UsageTimeSteps.of(limit.rate());
    this.recorder = new UsageRecorder(timeSteps);
    this.history = UsageHistory.empty(timeSteps.stepMillis());
    this.reported = limit.rate().count();
  }

  /**
   * Keeps the history and the learnt rate, as far as the new bounds allow.
   *
   * @param store what counts the limit, or null if this node counts for itself
   */
  public synchronized void reconfigure(Limit next, @Nullable CounterStore store) {
    limit = next;
    UsageTimeSteps nextGrain = UsageTimeSteps.of(next.rate());
    if (!nextGrain.equals(timeSteps)) {
      timeSteps = nextGrain;
      recorder = new UsageRecorder(timeSteps);
      history = UsageHistory.empty(timeSteps.stepMillis()).filledFrom(history);
      outliers = new UsageOutlierFilter();
      agreement = null;
    }
    if (store == null) {
      agreement = null;
    } else if (agreement == null || !agreement.store.equals(store)) {
      agreement = new FleetRateAgreement(store, identity, timeSteps, clock);
    }
    adopt(agreement == null ? proposal : count);
  }

  /** What a surge or a warm-up of the same limit comes to, with this beneath it. */
  public RateMultiplier beneath(@Nullable RateMultiplier upper) {
    return upper == null ? this : new LearnedRateOverlay(upper, this);
  }

  public Limit limit() {
    return limit;
  }

  public LearnSettings rule() {
    return requireNonNull(limit.learn());
  }

  public String identity() {
    return identity;
  }

  /** The limit's own rate now, without any surge. */
  public Rate rate() {
    Limit own = limit;
    return factor.applyTo(own.rate(), own);
  }

  /** False while the rate is the written one, for lack of history. */
  public synchronized boolean isFollowing() {
    return count > 0;
  }

  /** What this node has recorded or {@linkplain #recall recalled}. */
  public UsageHistory history() {
    return history;
  }

  /** Takes in what an earlier process saved. */
  public synchronized void recall(UsageHistory saved) {
    history = history.filledFrom(saved);
  }

  /** A rate of another period, such as a plan's monthly quota, does not follow the time of day. */
  @Override
  public RateMultiplierValue onRequest(String route, IpAddress clientAddress, Rate rate, long now) {
    return rate.period().equals(limit.rate().period()) ? factor : RateMultiplierValue.ONE;
  }

  @Override
  public double level(long now) {
    return factor.times();
  }

  RateMultiplierValue factor() {
    return factor;
  }

  /**
   * Counts a request that has ended.
   *
   * @param key as every node knows it; unused without {@code per}
   * @param usual this client's written rate. A key with twice the limit's counts half
   */
  public void note(
      long key,
      IpAddress address,
      Rate usual,
      long cost,
      LearnedRequestOutcome disposition,
      boolean flagged,
      long now) {
    Limit own = limit;
    long millis = clock.epochMillisAt(now);
    if (!usual.period().equals(own.rate().period()) || usual.count() == 0) {
      return;
    }
    if (own.per().isEmpty()) {
      recorder.add(ClientCountSketch.network(address), disposition, flagged, (double) cost, millis);
    } else {
      double share = (double) own.rate().count() / usual.count();
      recorder.add(key, disposition, flagged, cost * share, millis);
    }
  }

  /**
   * Turns the steps that have ended into history, and hears the fleet's rate.
   *
   * @return whether the history is as whole as it will get, and so fit to forecast from
   */
  public synchronized boolean catchUp(long now) {
    long millis = clock.epochMillisAt(now);
    recorder.drain(millis, tally -> ended(tally, now));
    FleetRateAgreement fleet = agreement;
    UsageSample own = gathering;
    if (own != null && now >= gatheredAt) {
      gathering = null;
      gatheredAt = now;
      if (fleet != null) {
        fleet.total(own, now).thenAccept(value -> record(own, value));
      }
    }
    if (fleet != null && now >= nextBid) {
      nextBid = now + BID_NANOS;
      long step = timeSteps.stepAt(millis);
      // The last step's proposal is not bid for this one, which could then never be lower.
      long bid = proposedFor == step && proposal > 0 ? rule().bound(proposal) : 0;
      fleet.bid(step, bid, now).thenAccept(highest -> heard(fleet, highest));
    }
    return gathering == null && now >= gatheredAt + RESPONSE_NANOS;
  }

  /** Gives the count that this node's history calls for, or 0 if there is too little of it. */
  public synchronized void propose(long wanted, long now) {
    proposedFor = timeSteps.stepAt(clock.epochMillisAt(now));
    proposal = wanted;
    if (agreement == null) {
      adopt(wanted);
    }
  }

  /** The wall time that its history goes by. */
  public long epochMillisAt(long now) {
    return clock.epochMillisAt(now);
  }

  /** Says something of this limit where the engine's warnings go. */
  public void warn(String text) {
    log.accept("limit " + limit.fullName() + ": " + text);
  }

  private void ended(UsagePerTimeStep tally, long now) {
    UsageSample sample = outliers.filter(tally, !limit.per().isEmpty(), limit.cost());
    if (agreement == null) {
      record(sample, sample.value());
    } else {
      agreement.tell(sample, now);
      gathering = sample;
      gatheredAt = now + GATHER_NANOS;
    }
  }

  private synchronized void record(UsageSample sample, double value) {
    if (!Double.isNaN(value) && sample.timeSteps().equals(timeSteps)) {
      history = history.with(sample.step(), value);
    }
  }

  /** With no bid at all, this node's own proposal is about to be one, if it has any. */
  private synchronized void heard(FleetRateAgreement from, long highest) {
    if (from.equals(agreement) && (highest > 0 || proposal == 0)) {
      adopt(highest);
    }
  }

  private void adopt(long wanted) {
    count = wanted;
    long written = limit.rate().count();
    long next = wanted > 0 ? rule().bound(wanted) : written;
    factor =
        next == written
            ? RateMultiplierValue.ONE
            : new RateMultiplierValue((double) next / written, RateMultiplierValue.NEVER);
    if (wanted > 0 && Math.max(next, reported) >= LARGE_CHANGE * Math.min(next, reported)) {
      String why =
          "the forecast of ordinary use moved its count from %d to %d%s"
              .formatted(
                  reported,
                  next,
                  next == rule().max() ? ", its max" : next == rule().min() ? ", its min" : "");
      events.report(
          StateChangeEvent.EventKind.LEARN,
          limit.fullName(),
          why,
          next > reported ? "raised" : "lowered");
      reported = next;
    } else if (wanted == 0) {
      reported = written;
    }
  }
}
