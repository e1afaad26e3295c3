package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.abuse.AbuseFlag;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.admission.AccessCheck.AccessStatus;
import dev.weir.engine.limit.RequestCharges;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.identity.ClientIdentity;
import dev.weir.limit.CounterStore;
import dev.weir.limit.IoThread;
import dev.weir.policy.ResponseCostSource;
import dev.weir.policy.Route;
import dev.weir.schedule.Scheduler;
import dev.weir.token.TokenClaims;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One request's way through its limits and its breaker, as a state machine that can pause.
 *
 * <p>Call {@link #advance} until it stops returning {@code PENDING}, {@link #attemptEnded} when the
 * upstream has responded or failed, and {@link #finish} however the request ends. Only the ticket's
 * scheduler may call it. Every {@code now} is the engine clock's.
 *
 * <p>This class holds the order of the steps. What is known of the request is in its {@link
 * #context}, what has been decided in its {@link #decision}, and what it holds at the upstream in
 * its {@link #permits}.
 */
public final class Ticket {
  /** What to do with the request. */
  public enum NextAction {
    /** Nothing yet. The ticket runs {@code resume} when it is worth asking again. */
    PENDING,
    /** It has passed. If it has no route, that is for whoever serves it to handle. */
    FORWARD,
    /**
     * It passed its limits, but it was shed or its route is open or off, as the decision's reason
     * says. Try the route's fallbacks, and call {@link #noFallbackResponded} if none responds.
     */
    FALL_BACK,
    REFUSE
  }

  private enum AdmissionPhase {
    NEW,
    /**
     * Another thread has the token or password. Nothing is charged yet, so a disconnect has nothing
     * to undo.
     */
    VERIFYING,
    VERIFIED,
    /** Another service is being asked whether to let it in. Nothing is charged yet. */
    AWAITING_FORWARD_AUTH,
    /** Its client is known, and its filters have it. Nothing is charged yet. */
    FILTERING,
    /** The store has the charges, and nothing else may touch them. */
    CHARGING,
    STORE_FAILED,
    CHARGED,
    /** The limits that hold requests are reserved; the others come after the wait. */
    WAITING,
    /** It holds its charges alone, while the route's cache looks for a response. */
    AWAITING_CACHE,
    /** It holds its charges alone, while its body arrives. */
    AWAITING_BODY,
    /** It holds its charges and its breaker's permit, and waits for a slot at its upstream. */
    QUEUED,
    FORWARDED,
    FALLING_BACK,
    REFUSED
  }

  /** Why the limits are being asked. */
  private enum ChargePurpose {
    ADMISSION,
    /**
     * To spare a password hash or a forward auth call if the address is over its limits already.
     */
    SCREENING,
    /** To count bad credentials against their address. */
    REJECTION
  }

  private static final long SOON_SECONDS = 1;

  private final RequestContext context;
  private final RequestCharges charges;
  private final AdmissionDecision decision;
  private final UpstreamPermits permits;
  private final Scheduler scheduler;
  private final boolean allInMaintenance;
  private final Runnable resume;
  private final @Nullable AbuseMonitor abuse;

  private AdmissionPhase phase = AdmissionPhase.NEW;
  private ChargePurpose purpose = ChargePurpose.ADMISSION;
  private boolean screened;
  private boolean finished;
  private boolean waited;
  private boolean filtersFirst;
  private boolean cacheFirst;
  private boolean bodyFirst;
  private long arrivedAt;
  private long waitUntil;
  private Scheduler.@Nullable ScheduledTask timer;

  Ticket(
      RequestContext context,
      boolean allInMaintenance,
      CounterStore store,
      @Nullable AbuseMonitor abuse,
      Scheduler scheduler,
      Runnable resume) {
    this.context = context;
    this.charges = new RequestCharges(store, context.limits().length);
    this.decision = new AdmissionDecision(charges);
    this.permits = new UpstreamPermits(context, scheduler);
    this.scheduler = scheduler;
    this.allInMaintenance = allInMaintenance;
    this.resume = resume;
    this.abuse = abuse;
  }

  public RequestContext context() {
    return context;
  }

  public AdmissionDecision decision() {
    return decision;
  }

  public UpstreamPermits permits() {
    return permits;
  }

  /** Null for a bad target or no route. It is known before the first {@link #advance}. */
  public @Nullable CompiledRoute route() {
    return context.route();
  }

  /** Goes as far as it can. Asking again is harmless, and once finished it changes nothing. */
  public NextAction advance(long now) {
    if (!finished) {
      switch (phase) {
        case NEW -> begin(now);
        case VERIFIED, AWAITING_FORWARD_AUTH -> checkAccess(now);
        case FILTERING -> addCharges(now);
        case STORE_FAILED -> charge(now);
        case CHARGED -> evaluateCharges(now);
        case WAITING -> waitOrCharge(now);
        case AWAITING_CACHE, AWAITING_BODY -> pass(now);
        case QUEUED -> admit(requireNonNull(permits.slot()), now);
        case VERIFYING, CHARGING, FORWARDED, FALLING_BACK, REFUSED -> {}
      }
    }
    return phase == AdmissionPhase.FORWARDED
        ? NextAction.FORWARD
        : phase == AdmissionPhase.REFUSED
            ? NextAction.REFUSE
            : phase == AdmissionPhase.FALLING_BACK ? NextAction.FALL_BACK : NextAction.PENDING;
  }

  /**
   * Turns {@code FALL_BACK} into a refusal, which costs nothing. At any other step it is ignored.
   */
  public void noFallbackResponded(long now) {
    if (phase == AdmissionPhase.FALLING_BACK && !finished) {
      decision.clearAppliedLimits();
      refuseUnavailable(decision.reason(), now);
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
    return phase == AdmissionPhase.FILTERING;
  }

  /**
   * Asks, before the first {@link #advance}, for a pause between the limits and any slot, so that a
   * client who is slow to send a body holds no slot meanwhile. See {@link #awaitsBody}.
   */
  public void pauseForBody() {
    bodyFirst = true;
  }

  /** Whether that pause has come. Read the body, call {@link #bodyArrived}, and advance. */
  public boolean awaitsBody() {
    return phase == AdmissionPhase.AWAITING_BODY;
  }

  /**
   * Whether to ask the route's forward auth now. Tell {@link AccessCheck#onForwardAuth}, and
   * advance.
   */
  public boolean awaitsForwardAuth() {
    return phase == AdmissionPhase.AWAITING_FORWARD_AUTH;
  }

  /**
   * During the pause for filters, has the next {@link #advance} refuse the request as
   * unauthenticated.
   */
  public void rejectCredentials() {
    purpose = ChargePurpose.REJECTION;
  }

  /**
   * The {@code WWW-Authenticate} of a request that its route's {@code auth} has refused; else null.
   */
  public @Nullable String challenge() {
    AccessCheck access = context.access();
    return access != null && access.denial() != null && isUnauthenticated()
        ? access.challenge()
        : null;
  }

  private boolean isUnauthenticated() {
    return decision.hasReason() && decision.reason() == RefusalReason.UNAUTHENTICATED;
  }

  public void bodyArrived() {
    bodyFirst = false;
  }

  /**
   * Asks, before the first {@link #advance}, for a pause between the limits and the breaker, unless
   * the route is off. See {@link #awaitsCache}.
   */
  public void pauseForCache() {
    cacheFirst = true;
  }

  /**
   * Whether that pause has come. Call {@link #cacheHit}, or else {@link #cacheMissed} and advance.
   */
  public boolean awaitsCache() {
    return phase == AdmissionPhase.AWAITING_CACHE;
  }

  /** Passes the request with no permit and no slot, so that it says nothing of the upstream. */
  public void cacheHit(long now) {
    conclude(null, now);
  }

  public void cacheMissed() {
    cacheFirst = false;
  }

  /** How the route classifies an attempt: for its breaker, its retries and its fallbacks. */
  public CallOutcome outcomeOf(AttemptResult result) {
    CompiledRoute route = route();
    return route == null ? CallOutcome.IGNORED : route.outcomeOf(result);
  }

  /** Ends a forwarded request's call: for its slot, its breaker and those that watch its group. */
  public void attemptEnded(AttemptResult result, long now) {
    permits.release(result, now);
  }

  /**
   * Reports what one of {@link CompiledRoute#usages} says that the call cost. The last report
   * counts.
   */
  public void used(ResponseCostSource usage, long amount) {
    charges.used(usage, amount);
  }

  /**
   * Ends the request, at any point, and settles its charges. Only the first call counts, and {@code
   * resume} does not run after it.
   *
   * @param status of the response to the client, or 0 if it disconnected
   */
  public void finish(int status, long now) {
    if (finished) {
      return;
    }
    finished = true;
    cancelTimer();
    permits.abandon(now);
    boolean passed = phase == AdmissionPhase.FORWARDED || phase == AdmissionPhase.FALLING_BACK;
    boolean keepsCharges = passed || isUnauthenticated();
    if (charges.anyLearns() && decision.isDecided()) {
      charges.recordUsage(passed, status, context.isFlagged(), context, now);
    }
    if (keepsCharges && context.isOnlyChecked()) {
      charges.cancel(now);
    } else if (keepsCharges) {
      charges.settle(status, now);
      if (abuse != null) {
        abuse.finished(context, arrivedAt, status);
      }
    } else if (phase != AdmissionPhase.CHARGING) {
      charges.cancel(now);
    }
  }

  private void begin(long now) {
    arrivedAt = now;
    CompiledRoute route = route();
    if (context.keyInputs() == null) {
      refuse(RefusalReason.BAD_TARGET, -1, now);
    } else if (context.access() != null && !context.access().allowsAddress()) {
      refuse(RefusalReason.FORBIDDEN, -1, now);
    } else if (route == null ? allInMaintenance : route.route().maintenance() != null) {
      refuse(RefusalReason.MAINTENANCE, -1, now);
    } else if (!context.hasUsableTarget()) {
      refuse(RefusalReason.BAD_TARGET, -1, now);
    } else if (context.readsClaims() && !context.recallClaims(now)) {
      phase = AdmissionPhase.VERIFYING;
      context.verifyToken(claims -> scheduler.execute(() -> verified(claims)));
    } else {
      checkAccess(now);
    }
  }

  private void verified(TokenClaims claims) {
    context.claims = claims;
    onVerified();
  }

  private void onVerified() {
    phase = AdmissionPhase.VERIFIED;
    wake();
  }

  private void checkAccess(long now) {
    AccessCheck access = context.access();
    AccessStatus status =
        context.claims().status() == TokenClaims.Status.TOO_BUSY
            ? AccessStatus.BUSY
            : access == null ? AccessStatus.PASSED : access.evaluate();
    switch (status) {
      case PASSED -> addCharges(now);
      case BUSY -> refuse(RefusalReason.TOKENS_BUSY, SOON_SECONDS, now);
      case FORBIDDEN -> refuse(RefusalReason.FORBIDDEN, -1, now);
      case UNAUTHENTICATED -> {
        purpose = ChargePurpose.REJECTION;
        addCharges(now);
      }
      case NEEDS_PASSWORD_CHECK, NEEDS_FORWARD_AUTH -> {
        if (!screened) {
          screened = true;
          purpose = ChargePurpose.SCREENING;
          charges.addCharges(context.addressLimits(true), context, now);
          charge(now);
        } else if (status == AccessStatus.NEEDS_FORWARD_AUTH) {
          phase = AdmissionPhase.AWAITING_FORWARD_AUTH;
        } else {
          phase = AdmissionPhase.VERIFYING;
          requireNonNull(access).verifyPassword(scheduler, this::onVerified);
        }
      }
    }
  }

  private void addCharges(long now) {
    boolean rejected = purpose == ChargePurpose.REJECTION;
    if (rejected) {
      context.identifyAs(ClientIdentity.ANONYMOUS);
    } else if (filtersFirst) {
      filtersFirst = false;
      phase = AdmissionPhase.FILTERING;
      return;
    }
    if (abuse != null) {
      abuse.identify(context, now);
    }
    charges.addCharges(rejected ? context.addressLimits(false) : context.limits(), context, now);
    if (context.query != null && context.query.hits() < 0 && !rejected) {
      charges.refund(now);
    }
    charge(now);
  }

  private void charge(long now) {
    phase = AdmissionPhase.CHARGING;
    if (charges.isRefusedByStoreFailure() && purpose == ChargePurpose.ADMISSION) {
      refuse(RefusalReason.STORE_UNAVAILABLE, SOON_SECONDS, now);
    } else if (charges.charge(waited, now, new StoreListener())) {
      evaluateCharges(now);
    }
  }

  private final class StoreListener implements CounterStore.ChargeListener {
    @Override
    public Executor scheduler() {
      return scheduler;
    }

    @Override
    public @Nullable IoThread ioThread() {
      return scheduler.ioThread();
    }

    @Override
    public void completed(boolean decided) {
      storeResponded(decided);
    }
  }

  private void storeResponded(boolean decided) {
    phase = decided ? AdmissionPhase.CHARGED : AdmissionPhase.STORE_FAILED;
    if (!decided) {
      charges.storeFailed();
    }
    if (finished) {
      charges.cancel(scheduler.nanos());
    } else {
      resume.run();
    }
  }

  private void evaluateCharges(long now) {
    if (charges.isRefused()) {
      keepFlagIfOver(now);
      charges.count(true, context, now);
      decision.recordAppliedLimits();
      boolean keyless = charges.get(decision.tightest()).keyless;
      refuse(
          keyless ? RefusalReason.MISSING_KEY : RefusalReason.OVER_LIMIT,
          charges.retrySeconds(),
          now);
    } else if (purpose == ChargePurpose.SCREENING) {
      charges.clear(now);
      purpose = ChargePurpose.ADMISSION;
      checkAccess(now);
    } else if (purpose == ChargePurpose.REJECTION) {
      charges.count(false, context, now);
      decision.recordAppliedLimits();
      phase = AdmissionPhase.REFUSED;
      decision.recordRefused(RefusalReason.UNAUTHENTICATED, -1, now);
    } else if (!waited && charges.delayNanos() > 0) {
      delay(now);
    } else {
      keepFlagIfOver(now);
      charges.count(false, context, now);
      if (isServedElsewhere()) {
        conclude(permits.checkWithoutPermit(now), now);
      } else {
        pass(now);
      }
    }
  }

  private void keepFlagIfOver(long now) {
    AbuseFlag flag = context.flag;
    if (abuse != null && flag != null) {
      charges.forEachViolated(
          limit -> {
            if (limit.isForFlagged()) {
              abuse.wentOver(flag, limit.limit().shadow(), now);
            }
          });
    }
  }

  /** Decides a request that is within its limits. */
  private void pass(long now) {
    if (cacheFirst && requireNonNull(route()).route().enabled()) {
      phase = AdmissionPhase.AWAITING_CACHE;
      return;
    }
    if (bodyFirst && permits.needsSlot() && !permits.isRouteUnavailable(now)) {
      phase = AdmissionPhase.AWAITING_BODY;
      return;
    }
    RefusalReason obstacle = permits.acquire(resume, now);
    UpstreamSlotRequest slot = permits.slot();
    if (slot == null) {
      conclude(obstacle, now);
    } else {
      admit(slot, now);
    }
  }

  /** Whether Weir will not call an upstream of the route, so that the request takes no permits. */
  private boolean isServedElsewhere() {
    return route() == null || context.isDecisionOnly();
  }

  private void admit(UpstreamSlotRequest slot, long now) {
    switch (slot.advance(now)) {
      case WAITING -> phase = AdmissionPhase.QUEUED;
      case ADMITTED -> conclude(null, now);
      default -> {
        attemptEnded(AttemptResult.NONE, now);
        conclude(RefusalReason.SHED, now);
      }
    }
  }

  private void conclude(@Nullable RefusalReason obstacle, long now) {
    if (obstacle != null && !canFallBack()) {
      refuseUnavailable(obstacle, now);
    } else {
      phase = obstacle == null ? AdmissionPhase.FORWARDED : AdmissionPhase.FALLING_BACK;
      decision.recordPassed(obstacle, now);
    }
  }

  private boolean canFallBack() {
    Route route = requireNonNull(route()).route();
    return context.rules().mayFallBack()
        && !context.isDecisionOnly()
        && !(route.fallbacks().isEmpty() && route.filters().isEmpty());
  }

  /** Starts the wait, unless the request would only be refused after it. */
  private void delay(long now) {
    RefusalReason obstacle = obstacleBeforeWait(now);
    if (obstacle != null) {
      refuseUnavailable(obstacle, now);
      return;
    }
    waitUntil = now + charges.delayNanos();
    waitOrCharge(now);
  }

  private @Nullable RefusalReason obstacleBeforeWait(long now) {
    if (isServedElsewhere()) {
      return permits.checkWithoutPermit(now);
    }
    return permits.isRouteUnavailable(now) && !canFallBack() ? permits.reject(now) : null;
  }

  private void refuseUnavailable(RefusalReason why, long now) {
    refuse(why, permits.retrySecondsFor(why, now), now);
  }

  private void waitOrCharge(long now) {
    cancelTimer();
    if (now < waitUntil) {
      phase = AdmissionPhase.WAITING;
      timer = scheduler.schedule(this::wake, waitUntil);
    } else {
      waited = true;
      charge(now);
    }
  }

  private void wake() {
    timer = null;
    if (!finished) {
      resume.run();
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  private void refuse(RefusalReason why, long retrySeconds, long now) {
    charges.cancel(now);
    phase = AdmissionPhase.REFUSED;
    decision.recordRefused(why, retrySeconds, now);
  }
}
