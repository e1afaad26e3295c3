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
  public boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener) {
    try {
      // Every thread wants a limit that has no key, so those are locked last and held least.
      int tries = 0;
      while (!tryLock(charges, count, true, nowNanos)
          || !tryLock(charges, count, false, nowNanos)) {
        unlock(charges, count);
        SpinLock.stepAside(tries++);
      }
      decide(charges, count, nowNanos);
    } finally {
      unlock(charges, count);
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
        settleLocked(charge, cost);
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

  /** Locks and looks up the charges that have a key, or those that have none. */
  private static boolean tryLock(Charge[] charges, int count, boolean keyed, long nowNanos) {
    for (int i = 0; i < count; i++) {
      Charge charge = charges[i];
      if (charge.keyed == keyed) {
        charge.locked = charge.segment.tryLock();
        if (!charge.locked) {
          return false;
        }
        charge.segment.advance(nowNanos / 1000);
        lookUp(charge);
      }
    }
    return true;
  }

  private static void unlock(Charge[] charges, int count) {
    for (int i = 0; i < count; i++) {
      if (charges[i].locked) {
        charges[i].locked = false;
        charges[i].segment.unlock();
      }
    }
  }

  private static void lookUp(Charge charge) {
    charge.segment.seek(charge.hash, charge.rate);
    charge.wait = charge.segment.waitFor(charge.rate, charge.cost);
  }

  private static void decide(Charge[] charges, int count, long nowNanos) {
    long delay = 0;
    for (int i = 0; i < count; i++) {
      delay = Math.max(delay, reservationDelay(charges[i]));
    }
    boolean refused = false;
    for (int i = 0; i < count; i++) {
      markViolation(charges[i], delay);
      refused |= charges[i].violated && !charges[i].shadow();
    }
    for (int i = 0; i < count; i++) {
      Charge charge = charges[i];
      if (refused) {
        revoke(charge);
      } else {
        grant(charge, delay, nowNanos);
      }
      charge.remaining = charge.segment.remaining(charge.rate, charge.maxWait);
      charge.reset = charge.segment.timeUntilReset();
    }
  }

  private static boolean reserves(Charge charge) {
    return charge.maxWait > 0 && !charge.shadow();
  }

  /** How long this charge would delay the request. */
  private static long reservationDelay(Charge charge) {
    return reserves(charge) && !charge.held && charge.wait != CountingAlgorithm.NEVER
        ? charge.wait
        : 0;
  }

  /** A charge that may not wait need only fit once the request's delay is over. */
  private static void markViolation(Charge charge, long delay) {
    charge.violated = !charge.held && charge.wait > (charge.maxWait > 0 ? charge.maxWait : delay);
    if (charge.violated) {
      charge.segment.refused();
    }
  }

  private static void grant(Charge charge, long delay, long nowNanos) {
    if (!charge.held && !charge.violated && (delay == 0 || reserves(charge))) {
      KeyTableSegment segment = charge.segment;
      charge.receipt =
          segment.take(charge.rate, charge.cost, LeaseCharge.spendableForMicros(charge));
      charge.takenAt = segment.now();
      charge.onSpare = segment.onSpare();
      charge.delayNanos = segment.delayNanos(charge.wait, nowNanos);
      charge.held = true;
    }
  }

  private static void revoke(Charge charge) {
    if (charge.held) {
      settleLocked(charge, 0);
      lookUp(charge);
    }
  }

  private static void settleLocked(Charge charge, long realCost) {
    KeyTableSegment segment = charge.segment;
    charge.held = false;
    if (realCost > charge.cost) {
      segment.seek(charge.hash, charge.rate);
      segment.take(charge.rate, realCost - charge.cost);
    } else if (realCost == 0) {
      segment.giveBack(charge);
    } else if (realCost < charge.cost) {
      Charge refund = new Charge(charge, charge.cost - realCost, charge.maxWait);
      refund.copyReceiptFrom(charge);
      segment.giveBack(refund);
    }
  }
}
