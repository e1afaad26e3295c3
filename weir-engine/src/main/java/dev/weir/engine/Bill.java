package dev.weir.engine;

import dev.weir.engine.LimitPlan.Result;
import dev.weir.limit.Store;
import java.util.Arrays;
import java.util.function.Consumer;

/** One request's claims on its limits, the enforced ones first, and what the store made of them. */
final class Bill {
  private final Store store;
  private final Claim[] claims;
  private int size;
  private int enforced;
  private boolean storeFailed;

  Bill(Store store, int limits) {
    this.store = store;
    this.claims = new Claim[limits];
  }

  void addClaims(LimitPlan[] limits, Facts facts) {
    for (LimitPlan limit : limits) {
      Claim claim = limit.claim(facts);
      if (claim != null) {
        claims[size++] = claim;
        enforced += claim.shadow() ? 0 : 1;
      }
    }
  }

  /** Asks for whatever is not held yet, and says whether the answer has come already. */
  boolean charge(long now, Store.Listener listener) {
    if (!storeFailed) {
      return size == 0 || store.charge(claims, size, now, listener);
    }
    // What the store reserved before it failed stays its own.
    Claim[] rest =
        Arrays.stream(claims, 0, size)
            .filter(claim -> claim.local || !claim.held())
            .toArray(Claim[]::new);
    for (Claim claim : rest) {
      claim.local = true;
    }
    return Store.memory().charge(rest, rest.length, now, listener);
  }

  /** From here on, this node's own counters decide. */
  void storeFailed() {
    storeFailed = true;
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
  void count(boolean refused) {
    for (int i = 0; i < size; i++) {
      Claim claim = claims[i];
      if (claim.violated()) {
        claim.limit.count(claim.shadow() ? Result.SHADOW_REFUSED : Result.REFUSED);
      } else if (!refused) {
        claim.limit.count(claim.delayNanos() > 0 ? Result.DELAYED : Result.ALLOWED);
      }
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
      }
    }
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
      (claim.local ? Store.memory() : store).giveBack(claim, now);
    }
  }
}
