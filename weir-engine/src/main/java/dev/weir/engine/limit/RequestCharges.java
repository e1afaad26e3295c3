package dev.weir.engine.limit;

import dev.weir.engine.limit.CompiledLimit.LimitOutcome;
import dev.weir.limit.CounterStore;
import dev.weir.limit.Rate;
import dev.weir.policy.ResponseCostSource;
import dev.weir.policy.StorePolicy;
import dev.weir.scale.learn.LearnedRequestOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One request's charges on its limits, the enforced ones first. This node's own limits are charged
 * before the fleet's, so that a request which they refuse never reaches the shared store.
 */
public final class RequestCharges {
  private final CounterStore sharedStore;
  private final LimitCharge[] charges;
  private int size;
  private int enforced;
  private boolean anyShared;
  private boolean anyLearns;
  private boolean refusedByStoreFailure;

  /** Shared charges that passed unasked, under {@code on_failure: allow}. */
  private List<LimitCharge> allowed = List.of();

  public RequestCharges(CounterStore sharedStore, int limits) {
    this.sharedStore = sharedStore;
    this.charges = new LimitCharge[limits];
  }

  public void addCharges(CompiledLimit[] limits, LimitInputs inputs, long now) {
    for (CompiledLimit limit : limits) {
      LimitCharge charge = limit.chargeFor(inputs, now);
      if (charge != null) {
        add(charge);
      }
    }
  }

  private void add(LimitCharge charge) {
    charges[size++] = charge;
    enforced += charge.shadow() ? 0 : 1;
    anyShared |= charge.sharedKey() != null;
    anyLearns |= charge.limit.learned() != null;
  }

  /** Gives each limit back what its charge costs, and leaves nothing to charge. */
  public void refund(long now) {
    for (int i = 0; i < size; i++) {
      storeOf(charges[i]).adjust(charges[i], -charges[i].cost(), now);
    }
    size = 0;
    enforced = 0;
  }

  /**
   * Asks for whatever is not held yet, and says whether the result has come already.
   *
   * @param waited whether the request has already waited for what it reserved
   */
  public boolean charge(boolean waited, long now, CounterStore.ChargeListener listener) {
    if (!anyShared) {
      return size == 0 || CounterStore.memory().charge(charges, size, now, listener);
    }
    LimitCharge[] own = select(false);
    CounterStore.memory().charge(own, own.length, now, listener);
    LimitCharge[] shared = select(true);
    boolean open = false;
    boolean mayWait = false;
    for (LimitCharge charge : shared) {
      open |= !charge.held();
      mayWait |= charge.maxWaitMicros() > 0;
    }
    boolean afterTheWait = !waited && !mayWait && delayNanos() > 0;
    return !open
        || afterTheWait
        || isRefused()
        || sharedStore.charge(shared, shared.length, now, listener);
  }

  private LimitCharge[] select(boolean shared) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      count += (charges[i].sharedKey() != null) == shared ? 1 : 0;
    }
    LimitCharge[] selected = new LimitCharge[count];
    for (int i = 0, next = 0; next < count; i++) {
      if ((charges[i].sharedKey() != null) == shared) {
        selected[next++] = charges[i];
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
      LimitCharge charge = charges[i];
      if (charge.sharedKey() == null || charge.held()) {
        add(charge);
      } else if (charge.limit.onFailure == StorePolicy.OnStoreFailure.LOCAL
          || charge.rate().neverFits(charge.limit.limit().algorithm(), charge.cost())) {
        add(charge.ownShare(sharedStore.nodes()));
      } else if (charge.limit.onFailure == StorePolicy.OnStoreFailure.REFUSE) {
        refusedByStoreFailure |= !charge.shadow();
      } else {
        allowed = new ArrayList<>(allowed);
        allowed.add(charge);
      }
    }
  }

  /** Whether a limit would rather refuse than do without the store. */
  public boolean isRefusedByStoreFailure() {
    return refusedByStoreFailure;
  }

  public boolean isRefused() {
    for (int i = 0; i < enforced; i++) {
      if (charges[i].violated()) {
        return true;
      }
    }
    return false;
  }

  /** How long the reservations hold the request. */
  public long delayNanos() {
    long delay = 0;
    for (int i = 0; i < enforced; i++) {
      delay = Math.max(delay, charges[i].delayNanos());
    }
    return delay;
  }

  /** The first whole second at which every limit would pass the request, or -1 if none is. */
  public long retrySeconds() {
    long latest = 1;
    for (int i = 0; i < enforced; i++) {
      long seconds = charges[i].retrySeconds();
      if (seconds < 0) {
        return -1;
      }
      latest = Math.max(latest, seconds);
    }
    return latest;
  }

  /** Adds the store's final result to each limit's metrics. */
  public void count(boolean refused, LimitInputs inputs, long now) {
    for (int i = 0; i < size; i++) {
      LimitCharge charge = charges[i];
      charge.limit.noteKey(inputs, charge.violated(), now);
      if (charge.violated()) {
        charge.limit.count(charge.shadow() ? LimitOutcome.SHADOW_REFUSED : LimitOutcome.REFUSED);
      } else if (!refused) {
        charge.limit.count(charge.delayNanos() > 0 ? LimitOutcome.DELAYED : LimitOutcome.ALLOWED);
      }
    }
  }

  public boolean anyLearns() {
    return anyLearns;
  }

  /** Tells the limits that learn how the request ended. */
  public void recordUsage(
      boolean passed, int status, boolean flagged, LimitInputs inputs, long now) {
    boolean clean = passed;
    for (int i = 0; i < size; i++) {
      clean &= !charges[i].violated();
    }
    for (int i = 0; i < size; i++) {
      LearnedRequestOutcome disposition =
          clean
              ? LearnedRequestOutcome.PASSED
              : charges[i].violated() ? LearnedRequestOutcome.OVER : LearnedRequestOutcome.STOPPED;
      charges[i].limit.recordUsage(charges[i], disposition, status, flagged, inputs, now);
    }
  }

  /** Gives back everything, for a request that goes no further. */
  public void cancel(long now) {
    for (int i = 0; i < size; i++) {
      release(charges[i], now);
    }
  }

  /** Gives back everything and forgets it, so that the request can be charged afresh. */
  public void clear(long now) {
    cancel(now);
    size = 0;
    enforced = 0;
    anyShared = false;
    anyLearns = false;
    refusedByStoreFailure = false;
    allowed = List.of();
  }

  /** Gives back what a forwarded request does not keep. */
  public void settle(int status, long now) {
    for (int i = 0; i < size; i++) {
      LimitCharge charge = charges[i];
      if (!charge.limit.keepsCharge(status)) {
        release(charge, now);
      } else if (charge.held()) {
        if (charge.used >= 0) {
          storeOf(charge).settle(charge, charge.used, now);
        }
        if (charge.inPlaceOf != null) {
          sharedStore.chargeLater(charge.inPlaceOf, charge.finalCost(), true, now);
        }
      }
    }
    for (int i = 0; i < allowed.size(); i++) {
      if (allowed.get(i).limit.keepsCharge(status)) {
        sharedStore.chargeLater(allowed.get(i), allowed.get(i).finalCost(), false, now);
      }
    }
  }

  /** Notes what the call cost, for each limit that reads its cost from there. */
  public void used(ResponseCostSource usage, long amount) {
    for (int i = 0; i < size + allowed.size(); i++) {
      LimitCharge charge = i < size ? charges[i] : allowed.get(i - size);
      if (usage.equals(charge.limit.limit().settle())) {
        charge.used = Math.min(amount, Rate.MAX_COUNT);
      }
    }
  }

  private CounterStore storeOf(LimitCharge charge) {
    return charge.sharedKey() == null ? CounterStore.memory() : sharedStore;
  }

  public int enforced() {
    return enforced;
  }

  public LimitCharge get(int i) {
    return charges[i];
  }

  public void forEachViolated(Consumer<CompiledLimit> action) {
    for (int i = 0; i < size; i++) {
      if (charges[i].violated()) {
        action.accept(charges[i].limit);
      }
    }
  }

  private void release(LimitCharge charge, long now) {
    if (charge.held()) {
      storeOf(charge).giveBack(charge, now);
    }
  }
}
