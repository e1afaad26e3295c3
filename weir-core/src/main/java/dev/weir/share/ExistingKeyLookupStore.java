package dev.weir.share;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.Clock;

/**
 * Looks up each {@linkplain Charge#prefer preferred key} before its request is charged. A node that
 * has no room for a key counts it under a stand-in, but the key may be one that another node has
 * charged, and what it has used must not be forgiven.
 */
final class ExistingKeyLookupStore extends DelegatingSharedStore {
  ExistingKeyLookupStore(SharedStore delegate, Clock clock) {
    super(delegate, clock);
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener) {
    for (int i = 0; i < count; i++) {
      SharedCounterKey preferred = charges[i].preferredKey();
      if (preferred != null) {
        charges[i].prefer(null);
        lookUp(preferred, charges[i], () -> resume(charges, count, listener), listener);
        return false;
      }
    }
    return delegate.charge(charges, count, nowNanos, listener);
  }

  private void lookUp(SharedCounterKey key, Charge charge, Runnable then, ChargeListener listener) {
    admin()
        .read(key)
        .whenCompleteAsync(
            (reading, failure) -> {
              if (failure != null) {
                listener.completed(false);
                return;
              }
              if (reading.used() > 0) {
                charge.shareDirectly(key);
              }
              then.run();
            },
            listener.scheduler());
  }

  private void resume(Charge[] charges, int count, ChargeListener listener) {
    if (charge(charges, count, clock.nanos(), listener)) {
      listener.completed(true);
    }
  }
}
