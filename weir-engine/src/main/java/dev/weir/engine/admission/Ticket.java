package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.abuse.AbuseFlag;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.limit.CounterStore;
import dev.weir.limit.IoThread;
import dev.weir.policy.UsageSource;
import dev.weir.request.IpAddress;
import dev.weir.schedule.Scheduler;
import dev.weir.token.TokenClaims;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One request's way through its limits and its breaker, as a state machine that can pause.
 *
 * <p>Call {@link #advance} until it stops answering {@code PENDING}, {@link #attemptEnded} when the
 * upstream has answered or failed, and {@link #finish} however the request ends. Only the ticket's
 * lane may call it. Every {@code now} is the engine clock's.
 *
 * <p>A ticket is one object in four layers, each of which knows only those before it: {@link
 * Routing} (the request), {@link Verdict} (the decision), {@link Passage} (the call) and this, the
 * order of the steps.
 */
public final class Ticket extends Passage {
  /** What to do with the request. */
  public enum Step {
    /** Nothing yet. The ticket runs {@code resume} when it is worth asking again. */
    PENDING,
    /** It has passed. If it has no route, that is for whoever serves it to answer. */
    FORWARD,
    /**
     * It passed its limits, but it was shed or its route is open or off, as {@link #reason} says.
     * Try the route's fallbacks, and call {@link #noFallbackAnswered} if none answers.
     */
    FALL_BACK,
    REFUSE
  }

  public enum Reason {
    /** The target cannot be read, or cannot fill a rewrite of its route. */
    BAD_TARGET,
    OVER_LIMIT,
    /** A limit with {@code missing: refuse} found no key. It stands as violated. */
    MISSING_KEY,
    /** The store is away, and a limit says {@code on_failure: refuse}. */
    STORE_AWAY,
    /** Too many tokens wait to be verified. To guess at this one would count it wrongly. */
    TOKENS_BUSY,
    BREAKER_OPEN,
    ROUTE_OFF,
    /** Its upstream is overloaded, or has asked for a pause. */
    SHED,
    /** Of its route or, if it has none, of the top level. */
    MAINTENANCE
  }

  private enum Phase {
    NEW,
    /** Another thread has the token. Nothing is charged yet, so a hang-up has nothing to undo. */
    VERIFYING,
    VERIFIED,
    /** Its client is known, and its filters have it. Nothing is charged yet. */
    FILTERING,
    /** The store has the claims, and nothing else may touch them. */
    ASKING,
    STORE_FAILED,
    ANSWERED,
    /** The limits that hold requests are reserved; the others come after the wait. */
    WAITING,
    /** It holds its charges alone, while its body arrives. */
    AWAITING_BODY,
    /** It holds its charges and its breaker's permit, and waits for a slot at its upstream. */
    QUEUED,
    FORWARDED,
    FALLING_BACK,
    REFUSED
  }

  private static final long SOON_SECONDS = 1;

  private final boolean allInMaintenance;
  private final Runnable resume;
  private final @Nullable AbuseMonitor watch;

  private Phase phase = Phase.NEW;
  private boolean finished;
  private boolean waited;
  private boolean filtersFirst;
  private boolean bodyFirst;
  private long arrivedAt;
  private long waitUntil;
  private Scheduler.@Nullable Alarm alarm;

  Ticket(
      @Nullable RequestContext facts,
      IpAddress caller,
      boolean peerTrusted,
      boolean allInMaintenance,
      CounterStore store,
      @Nullable AbuseMonitor watch,
      Scheduler lane,
      Runnable resume) {
    super(facts, caller, peerTrusted, store, lane);
    this.allInMaintenance = allInMaintenance;
    this.resume = resume;
    this.watch = watch;
  }

  /** Goes as far as it can. Asking again is harmless, and once finished it changes nothing. */
  public Step advance(long now) {
    if (!finished) {
      switch (phase) {
        case NEW -> begin(now);
        case VERIFIED -> claimIfVerified(now);
        case FILTERING -> claim(facts(), now);
        case STORE_FAILED -> charge(now);
        case ANSWERED -> judge(now);
        case WAITING -> waitOrCharge(now);
        case AWAITING_BODY -> pass(requireNonNull(route), now);
        case QUEUED -> admit(requireNonNull(admission()), now);
        case VERIFYING, ASKING, FORWARDED, FALLING_BACK, REFUSED -> {}
      }
    }
    return phase == Phase.FORWARDED
        ? Step.FORWARD
        : phase == Phase.REFUSED
            ? Step.REFUSE
            : phase == Phase.FALLING_BACK ? Step.FALL_BACK : Step.PENDING;
  }

  /**
   * Turns {@code FALL_BACK} into a refusal, which costs nothing. At any other step it is ignored.
   */
  public void noFallbackAnswered(long now) {
    if (phase == Phase.FALLING_BACK && !finished) {
      forgetStandings();
      turnAway(reason(), now);
    }
  }

  /**
   * Asks, before the first {@link #advance}, for a pause once the client is known and before the
   * limits are asked. See {@link #awaitsFilters}.
   */
  public void pauseForFilters() {
    filtersFirst = true;
  }

  /** Whether that pause has come. The next {@link #advance} ends it. */
  public boolean awaitsFilters() {
    return phase == Phase.FILTERING;
  }

  /**
   * Asks, before the first {@link #advance}, for a pause between the limits and any slot, so that a
   * caller who is slow to send a body holds no slot meanwhile. See {@link #awaitsBody}.
   */
  public void pauseForBody() {
    bodyFirst = true;
  }

  /** Whether that pause has come. Read the body, call {@link #bodyArrived}, and advance. */
  public boolean awaitsBody() {
    return phase == Phase.AWAITING_BODY;
  }

  public void bodyArrived() {
    bodyFirst = false;
  }

  /**
   * Reports what one of {@link CompiledRoute#usages} says that the call cost. The last word counts.
   */
  public void used(UsageSource usage, long amount) {
    bill.used(usage, amount);
  }

  /**
   * Ends the request, at any point, and settles its charges. Only the first call counts, and {@code
   * resume} does not run after it.
   *
   * @param status what the caller was answered, or 0 if it hung up
   */
  public void finish(int status, long now) {
    if (finished) {
      return;
    }
    finished = true;
    cancelAlarm();
    abandonCall(now);
    boolean passed = phase == Phase.FORWARDED || phase == Phase.FALLING_BACK;
    if (bill.anyLearns() && isJudged()) {
      bill.teach(passed, status, flagged(), facts(), now);
    }
    if (passed && facts().isOnlyChecked()) {
      bill.cancel(now);
    } else if (passed) {
      bill.settle(status, now);
      if (watch != null) {
        watch.finished(facts(), arrivedAt, status);
      }
    } else if (phase != Phase.ASKING) {
      bill.cancel(now);
    }
  }

  private void begin(long now) {
    arrivedAt = now;
    if (facts == null) {
      refuse(Reason.BAD_TARGET, -1, now);
    } else if (route == null ? allInMaintenance : route.route().maintenance() != null) {
      refuse(Reason.MAINTENANCE, -1, now);
    } else if (!facts.fillsTemplates()) {
      refuse(Reason.BAD_TARGET, -1, now);
    } else if (facts.readsClaims() && !facts.recallClaims(now)) {
      phase = Phase.VERIFYING;
      facts.verifyToken(claims -> lane.execute(() -> verified(claims)));
    } else {
      claim(facts, now);
    }
  }

  private void verified(TokenClaims claims) {
    facts().claims = claims;
    phase = Phase.VERIFIED;
    wake();
  }

  private void claimIfVerified(long now) {
    if (facts().claims().status() == TokenClaims.Status.TOO_BUSY) {
      refuse(Reason.TOKENS_BUSY, SOON_SECONDS, now);
    } else {
      claim(facts(), now);
    }
  }

  private void claim(RequestContext facts, long now) {
    if (filtersFirst) {
      filtersFirst = false;
      phase = Phase.FILTERING;
      return;
    }
    if (watch != null) {
      watch.identify(facts, now);
    }
    bill.addClaims(facts.limits(), facts, now);
    if (facts.inquiry != null && facts.inquiry.hits() < 0) {
      bill.refund(now);
    }
    charge(now);
  }

  private void charge(long now) {
    phase = Phase.ASKING;
    if (bill.isBarredByStore()) {
      refuse(Reason.STORE_AWAY, SOON_SECONDS, now);
    } else if (bill.charge(waited, now, new StoreListener())) {
      judge(now);
    }
  }

  private final class StoreListener implements CounterStore.Listener {
    @Override
    public Executor lane() {
      return lane;
    }

    @Override
    public @Nullable IoThread ioThread() {
      return lane.ioThread();
    }

    @Override
    public void answered(boolean decided) {
      storeAnswered(decided);
    }
  }

  private void storeAnswered(boolean decided) {
    phase = decided ? Phase.ANSWERED : Phase.STORE_FAILED;
    if (!decided) {
      bill.storeFailed();
    }
    if (finished) {
      bill.cancel(lane.nanos());
    } else {
      resume.run();
    }
  }

  private void judge(long now) {
    if (bill.isRefused()) {
      keepFlagIfOver(now);
      bill.count(true, facts(), now);
      noteStandings();
      boolean keyless = bill.claim(tightest()).keyless;
      refuse(keyless ? Reason.MISSING_KEY : Reason.OVER_LIMIT, bill.retrySeconds(), now);
    } else if (!waited && bill.delayNanos() > 0) {
      hold(now);
    } else {
      keepFlagIfOver(now);
      bill.count(false, facts(), now);
      if (route == null || isInquiry()) {
        conclude(obstacleToInquiry(now), now);
      } else {
        pass(route, now);
      }
    }
  }

  private void keepFlagIfOver(long now) {
    AbuseFlag flag = facts().flag;
    if (watch != null && flag != null) {
      bill.forEachViolated(
          limit -> {
            if (limit.isForFlagged()) {
              watch.wentOver(flag, limit.limit().shadow(), now);
            }
          });
    }
  }

  /** Decides a request that is within its limits. */
  private void pass(CompiledRoute route, long now) {
    if (bodyFirst && needsSlot(route) && !isBarred(route, now)) {
      phase = Phase.AWAITING_BODY;
      return;
    }
    Reason obstacle = beginCall(route, resume, now);
    UpstreamAdmission admission = admission();
    if (admission == null) {
      conclude(obstacle, now);
    } else {
      admit(admission, now);
    }
  }

  private void admit(UpstreamAdmission slot, long now) {
    switch (slot.advance(now)) {
      case WAITING -> phase = Phase.QUEUED;
      case ADMITTED -> conclude(null, now);
      default -> {
        attemptEnded(AttemptResult.NONE, now);
        conclude(Reason.SHED, now);
      }
    }
  }

  private void conclude(@Nullable Reason obstacle, long now) {
    if (obstacle != null && !canFallBack(requireNonNull(route))) {
      turnAway(obstacle, now);
    } else {
      phase = obstacle == null ? Phase.FORWARDED : Phase.FALLING_BACK;
      notePassed(obstacle, now);
    }
  }

  private boolean canFallBack(CompiledRoute route) {
    return facts().kind == RequestContext.Kind.REQUEST
        && !isInquiry()
        && !(route.route().fallbacks().isEmpty() && route.route().filters().isEmpty());
  }

  /** Starts the wait, unless the request would only be refused after it. */
  private void hold(long now) {
    Reason obstacle = obstacleBeforeWait(now);
    if (obstacle != null) {
      turnAway(obstacle, now);
      return;
    }
    waitUntil = now + bill.delayNanos();
    waitOrCharge(now);
  }

  private @Nullable Reason obstacleBeforeWait(long now) {
    if (route == null || isInquiry()) {
      return obstacleToInquiry(now);
    }
    return isBarred(route, now) && !canFallBack(route) ? bar(route, now) : null;
  }

  private void turnAway(Reason why, long now) {
    refuse(why, retrySecondsFor(why, now), now);
  }

  private void waitOrCharge(long now) {
    cancelAlarm();
    if (now < waitUntil) {
      phase = Phase.WAITING;
      alarm = lane.schedule(this::wake, waitUntil);
    } else {
      waited = true;
      charge(now);
    }
  }

  private void wake() {
    alarm = null;
    if (!finished) {
      resume.run();
    }
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel();
      alarm = null;
    }
  }

  private void refuse(Reason why, long retrySeconds, long now) {
    bill.cancel(now);
    phase = Phase.REFUSED;
    noteRefused(why, retrySeconds, now);
  }
}
