package dev.weir.engine.limit;

import dev.weir.engine.limit.CompiledLimit.Result;
import dev.weir.limit.CounterStore;
import dev.weir.limit.Rate;
import dev.weir.policy.StorePolicy;
import dev.weir.policy.UsageSource;
import dev.weir.scale.learn.RequestDisposition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One request's claims on its limits, the enforced ones first. This node's own limits are charged
 * before the fleet's, so that a request which they refuse never reaches the shared store.
 */
public final class RequestCharges {
  private final CounterStore fleet;
  private final LimitCharge[] claims;
  private int size;
  private int enforced;
  private boolean anyShared;
  private boolean anyLearns;
  private boolean barredByStore;

  /** Shared claims that passed unasked, under {@code on_failure: allow}. */
  private List<LimitCharge> allowed = List.of();

  public RequestCharges(CounterStore fleet, int limits) {
    this.fleet = fleet;
    this.claims = new LimitCharge[limits];
  }

  public void addClaims(CompiledLimit[] limits, LimitInputs facts, long now) {
    for (CompiledLimit limit : limits) {
      LimitCharge claim = limit.meet(facts, now);
      if (claim != null) {
        add(claim);
      }
    }
  }

  private void add(LimitCharge claim) {
    claims[size++] = claim;
    enforced += claim.shadow() ? 0 : 1;
    anyShared |= claim.sharedKey() != null;
    anyLearns |= claim.limit.learned() != null;
  }

  /** Gives each limit back what its claim costs, and leaves nothing to charge. */
  public void refund(long now) {
    for (int i = 0; i < size; i++) {
      storeOf(claims[i]).adjust(claims[i], -claims[i].cost(), now);
    }
    size = 0;
    enforced = 0;
  }

  /**
   * Asks for whatever is not held yet, and says whether the answer has come already.
   *
   * @param waited whether the request has already waited for what it reserved
   */
  public boolean charge(boolean waited, long now, CounterStore.Listener listener) {
    if (!anyShared) {
      return size == 0 || CounterStore.memory().charge(claims, size, now, listener);
    }
    LimitCharge[] own = select(false);
    CounterStore.memory().charge(own, own.length, now, listener);
    LimitCharge[] shared = select(true);
    boolean open = false;
    boolean mayWait = false;
    for (LimitCharge claim : shared) {
      open |= !claim.held();
      mayWait |= claim.maxWaitMicros() > 0;
    }
    boolean afterTheWait = !waited && !mayWait && delayNanos() > 0;
    return !open
        || afterTheWait
        || isRefused()
        || fleet.charge(shared, shared.length, now, listener);
  }

  private LimitCharge[] select(boolean shared) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      count += (claims[i].sharedKey() != null) == shared ? 1 : 0;
    }
    LimitCharge[] selected = new LimitCharge[count];
    for (int i = 0, next = 0; next < count; i++) {
      if ((claims[i].sharedKey() != null) == shared) {
        selected[next++] = claims[i];
      }
    }
    return selected;
  }

  /** Applies each shared limit's {@code on_failure}. What the store had reserved stays its own. */
  public void storeFailed() {
    int before = size;
    size = 0;
    enforced = 0;
    for (int i = 0; i < before; i++) {
      LimitCharge claim = claims[i];
      if (claim.sharedKey() == null || claim.held()) {
        add(claim);
      } else if (claim.limit.onFailure == StorePolicy.OnFailure.LOCAL
          || claim.rate().neverFits(claim.limit.limit().algorithm(), claim.cost())) {
        add(claim.ownShare(fleet.nodes()));
      } else if (claim.limit.onFailure == StorePolicy.OnFailure.REFUSE) {
        barredByStore |= !claim.shadow();
      } else {
        allowed = new ArrayList<>(allowed);
        allowed.add(claim);
      }
    }
  }

  /** Whether a limit would rather refuse than do without the store. */
  public boolean isBarredByStore() {
    return barredByStore;
  }

  public boolean isRefused() {
    for (int i = 0; i < enforced; i++) {
      if (claims[i].violated()) {
        return true;
      }
    }
    return false;
  }

  /** How long the reservations hold the request. */
  public long delayNanos() {
    long delay = 0;
    for (int i = 0; i < enforced; i++) {
      delay = Math.max(delay, claims[i].delayNanos());
    }
    return delay;
  }

  /** The first whole second at which every limit would pass the request, or -1 if none is. */
  public long retrySeconds() {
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
  public void count(boolean refused, LimitInputs facts, long now) {
    for (int i = 0; i < size; i++) {
      LimitCharge claim = claims[i];
      claim.limit.noteKey(facts, claim.violated(), now);
      if (claim.violated()) {
        claim.limit.count(claim.shadow() ? Result.SHADOW_REFUSED : Result.REFUSED);
      } else if (!refused) {
        claim.limit.count(claim.delayNanos() > 0 ? Result.DELAYED : Result.ALLOWED);
      }
    }
  }

  public boolean anyLearns() {
    return anyLearns;
  }

  /** Tells the limits that learn how the request ended. */
  public void teach(boolean passed, int status, boolean flagged, LimitInputs facts, long now) {
    boolean clean = passed;
    for (int i = 0; i < size; i++) {
      clean &= !claims[i].violated();
    }
    for (int i = 0; i < size; i++) {
      RequestDisposition fate =
          clean
              ? RequestDisposition.PASSED
              : claims[i].violated() ? RequestDisposition.OVER : RequestDisposition.STOPPED;
      claims[i].limit.teach(claims[i], fate, status, flagged, facts, now);
    }
  }

  /** Gives back everything, for a request that goes no further. */
  public void cancel(long now) {
    for (int i = 0; i < size; i++) {
      giveBack(claims[i], now);
    }
  }

  /** Gives back what a forwarded request does not keep. */
  public void settle(int status, long now) {
    for (int i = 0; i < size; i++) {
      LimitCharge claim = claims[i];
      if (!claim.limit.keepsCharge(status)) {
        giveBack(claim, now);
      } else if (claim.held()) {
        if (claim.used >= 0) {
          storeOf(claim).settle(claim, claim.used, now);
        }
        if (claim.inPlaceOf != null) {
          fleet.chargeLater(claim.inPlaceOf, claim.finalCost(), true, now);
        }
      }
    }
    for (int i = 0; i < allowed.size(); i++) {
      if (allowed.get(i).limit.keepsCharge(status)) {
        fleet.chargeLater(allowed.get(i), allowed.get(i).finalCost(), false, now);
      }
    }
  }

  /** Notes what the call cost, for each limit that reads its cost from there. */
  public void used(UsageSource usage, long amount) {
    for (int i = 0; i < size + allowed.size(); i++) {
      LimitCharge claim = i < size ? claims[i] : allowed.get(i - size);
      if (usage.equals(claim.limit.limit().settle())) {
        claim.used = Math.min(amount, Rate.MAX_COUNT);
      }
    }
  }

  private CounterStore storeOf(LimitCharge claim) {
    return claim.sharedKey() == null ? CounterStore.memory() : fleet;
  }

  public int enforced() {
    return enforced;
  }

  public LimitCharge claim(int i) {
    return claims[i];
  }

  public void forEachViolated(Consumer<CompiledLimit> action) {
    for (int i = 0; i < size; i++) {
      if (claims[i].violated()) {
        action.accept(claims[i].limit);
      }
    }
  }

  private void giveBack(LimitCharge claim, long now) {
    if (claim.held()) {
      storeOf(claim).giveBack(claim, now);
    }
  }
}
