package dev.weir.engine;

import dev.weir.engine.LimitPlan.Result;
import dev.weir.limit.Rate;
import dev.weir.limit.Store;
import dev.weir.policy.Sharing;
import dev.weir.policy.Usage;
import dev.weir.scale.Fate;
import java.util.function.Consumer;

/**
 * One request's claims on its limits, the enforced ones first. This node's own limits are charged
 * before the fleet's, so that a request which they refuse never reaches the shared store.
 */
final class Bill {
  private final Store fleet;
  private final Claim[] claims;
  private int size;
  private int enforced;
  private boolean anyShared;
  private boolean anyLearns;
  private boolean barredByStore;

  Bill(Store fleet, int limits) {
    this.fleet = fleet;
    this.claims = new Claim[limits];
  }

  void addClaims(LimitPlan[] limits, Facts facts) {
    for (LimitPlan limit : limits) {
      Claim claim = limit.meet(facts);
      if (claim != null) {
        add(claim);
      }
    }
  }

  private void add(Claim claim) {
    claims[size++] = claim;
    enforced += claim.shadow() ? 0 : 1;
    anyShared |= claim.sharedKey() != null;
    anyLearns |= claim.limit.learned() != null;
  }

  /**
   * Asks for whatever is not held yet, and says whether the answer has come already.
   *
   * @param waited whether the request has already waited for what it reserved
   */
  boolean charge(boolean waited, long now, Store.Listener listener) {
    if (!anyShared) {
      return size == 0 || Store.memory().charge(claims, size, now, listener);
    }
    Claim[] own = select(false);
    Store.memory().charge(own, own.length, now, listener);
    Claim[] shared = select(true);
    boolean open = false;
    boolean mayWait = false;
    for (Claim claim : shared) {
      open |= !claim.held();
      mayWait |= claim.maxWaitMicros() > 0;
    }
    boolean afterTheWait = !waited && !mayWait && delayNanos() > 0;
    return !open
        || afterTheWait
        || isRefused()
        || fleet.charge(shared, shared.length, now, listener);
  }

  private Claim[] select(boolean shared) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      count += (claims[i].sharedKey() != null) == shared ? 1 : 0;
    }
    Claim[] selected = new Claim[count];
    for (int i = 0, next = 0; next < count; i++) {
      if ((claims[i].sharedKey() != null) == shared) {
        selected[next++] = claims[i];
      }
    }
    return selected;
  }

  /** Applies each shared limit's {@code on_failure}. What the store had reserved stays its own. */
  void storeFailed() {
    int before = size;
    size = 0;
    enforced = 0;
    for (int i = 0; i < before; i++) {
      Claim claim = claims[i];
      if (claim.sharedKey() == null || claim.held()) {
        add(claim);
      } else if (claim.limit.onFailure == Sharing.OnFailure.LOCAL) {
        add(claim.ownShare(fleet.nodes()));
      } else {
        barredByStore |= claim.limit.onFailure == Sharing.OnFailure.REFUSE && !claim.shadow();
      }
    }
  }

  /** Whether a limit would rather refuse than do without the store. */
  boolean isBarredByStore() {
    return barredByStore;
  }

  boolean isRefused() {
    for (int i = 0; i < enforced; i++) {
      if (claims[i].violated()) {
        return true;
      }
    }
    return false;
  }

  /** How long the reservations hold the request. */
  long delayNanos() {
    long delay = 0;
    for (int i = 0; i < enforced; i++) {
      delay = Math.max(delay, claims[i].delayNanos());
    }
    return delay;
  }

  /** The first whole second at which every limit would pass the request, or -1 if none is. */
  long retrySeconds() {
    long latest = 1;
    for (int i = 0; i < enforced; i++) {
      long seconds = claims[i].retrySeconds();
      if (seconds < 0) {
        return -1;
      }
      latest = Math.max(latest, seconds);
    }
    return latest;
  }

  /** Adds the store's last word to each limit's metrics. */
  void count(boolean refused, Facts facts, long now) {
    for (int i = 0; i < size; i++) {
      Claim claim = claims[i];
      claim.limit.noteKey(facts, claim.violated(), now);
      if (claim.violated()) {
        claim.limit.count(claim.shadow() ? Result.SHADOW_REFUSED : Result.REFUSED);
      } else if (!refused) {
        claim.limit.count(claim.delayNanos() > 0 ? Result.DELAYED : Result.ALLOWED);
      }
    }
  }

  boolean anyLearns() {
    return anyLearns;
  }

  /** Tells the limits that learn how the request ended. */
  void teach(boolean passed, int status, boolean flagged, Facts facts, long now) {
    boolean clean = passed;
    for (int i = 0; i < size; i++) {
      clean &= !claims[i].violated();
    }
    for (int i = 0; i < size; i++) {
      Fate fate = clean ? Fate.PASSED : claims[i].violated() ? Fate.OVER : Fate.STOPPED;
      claims[i].limit.teach(claims[i], fate, status, flagged, facts, now);
    }
  }

  /** Gives back everything, for a request that goes no further. */
  void cancel(long now) {
    for (int i = 0; i < size; i++) {
      giveBack(claims[i], now);
    }
  }

  /** Gives back what a forwarded request does not keep. */
  void settle(int status, long now) {
    for (int i = 0; i < size; i++) {
      if (!claims[i].limit.keepsCharge(status)) {
        giveBack(claims[i], now);
      } else if (claims[i].used >= 0 && claims[i].held()) {
        storeOf(claims[i]).settle(claims[i], claims[i].used, now);
      }
    }
  }

  /** Notes what the call cost, for each limit that reads its cost from there. */
  void used(Usage usage, long amount) {
    for (int i = 0; i < size; i++) {
      if (usage.equals(claims[i].limit.limit().settle())) {
        claims[i].used = Math.min(amount, Rate.MAX_COUNT);
      }
    }
  }

  private Store storeOf(Claim claim) {
    return claim.sharedKey() == null ? Store.memory() : fleet;
  }

  int enforced() {
    return enforced;
  }

  Claim claim(int i) {
    return claims[i];
  }

  void forEachViolated(Consumer<LimitPlan> action) {
    for (int i = 0; i < size; i++) {
      if (claims[i].violated()) {
        action.accept(claims[i].limit);
      }
    }
  }

  private void giveBack(Claim claim, long now) {
    if (claim.held()) {
      storeOf(claim).giveBack(claim, now);
    }
  }
}
