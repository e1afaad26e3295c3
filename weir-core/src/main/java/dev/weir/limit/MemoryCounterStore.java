package dev.weir.limit;

/**
 * Decides a request in one step, while holding the lock of each of its keys.
 *
 * <p>Taking limits one by one and giving back after a lost race was rejected: it locks and finds
 * each key twice, and a permit that is about to go back can refuse someone else. Here no thread
 * ever sees half a charge. A thread that cannot get a lock lets go of all that it has, so the order
 * of the limits cannot cause a deadlock.
 */
final class MemoryCounterStore implements CounterStore {
  static final MemoryCounterStore INSTANCE = new MemoryCounterStore();

  private MemoryCounterStore() {}

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, Listener listener) {
    try {
      // Every thread wants a limit that has no key, so those are locked last and held least.
      int tries = 0;
      while (!enter(charges, count, true, nowNanos) || !enter(charges, count, false, nowNanos)) {
        leave(charges, count);
        SpinLock.stepAside(tries++);
      }
      decide(charges, count, nowNanos);
    } finally {
      leave(charges, count);
    }
    return true;
  }

  @Override
  public void giveBack(Charge charge, long nowNanos) {
    settle(charge, 0, nowNanos);
  }

  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    if (charge.held()) {
      charge.segment.lock();
      try {
        charge.segment.advance(nowNanos / 1000);
        charge.settle(cost);
      } finally {
        charge.segment.unlock();
      }
    }
  }

  @Override
  public void adjust(Charge charge, long permits, long nowNanos) {
    KeyTableSegment segment = charge.segment;
    segment.lock();
    try {
      segment.advance(nowNanos / 1000);
      segment.seek(charge.hash, charge.rate);
      segment.adjust(charge.rate, permits, 0);
    } finally {
      segment.unlock();
    }
  }

  private static boolean enter(Charge[] charges, int count, boolean keyed, long nowNanos) {
    for (int i = 0; i < count; i++) {
      if (charges[i].keyed() == keyed && !charges[i].tryEnter(nowNanos)) {
        return false;
      }
    }
    return true;
  }

  private static void decide(Charge[] charges, int count, long nowNanos) {
    long hold = 0;
    for (int i = 0; i < count; i++) {
      hold = Math.max(hold, charges[i].hold());
    }
    boolean refused = false;
    for (int i = 0; i < count; i++) {
      refused |= charges[i].refuses(hold);
    }
    for (int i = 0; i < count; i++) {
      if (refused) {
        charges[i].revoke();
      } else {
        charges[i].grant(hold, nowNanos);
      }
      charges[i].noteStanding();
    }
  }

  private static void leave(Charge[] charges, int count) {
    for (int i = 0; i < count; i++) {
      charges[i].leave();
    }
  }
}
