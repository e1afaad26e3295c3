package dev.weir.limit;

import java.util.concurrent.Executor;

/**
 * Charges all of a request's limits or none, now or later. The answer is left in the charges, and
 * is one of three:
 *
 * <ul>
 *   <li><b>Refused.</b> Some enforced charge is {@linkplain Charge#violated violated}, and none is
 *       held, not even one that an earlier call reserved.
 *   <li><b>Reserved.</b> Some enforced charge has a {@linkplain Charge#delayNanos delay}. Only
 *       those that may wait are held. Once the longest delay is over, a second call with the same
 *       charges takes the others. A request is refused at once if one of those could not pass by
 *       then.
 *   <li><b>Granted.</b> All are held, except shadow charges that are violated.
 * </ul>
 */
public interface Store {
  /** The store that counts in each charge's own {@link Counters}, and always answers at once. */
  static Store memory() {
    return MemoryStore.INSTANCE;
  }

  /**
   * Decides the first {@code count} charges, each of which is for different counters. It does not
   * throw or block.
   *
   * @return true if the answer is in the charges already. Otherwise they belong to the store until
   *     it calls the listener, once, on the listener's lane. A caller that has gone by then must
   *     still give back what was granted
   */
  boolean charge(Charge[] charges, int count, long nowNanos, Listener listener);

  /**
   * Returns a held charge to the window that it was taken from, as far as that creates no permit.
   * It does nothing to a charge that is not held.
   */
  void giveBack(Charge charge, long nowNanos);

  /**
   * Makes a held charge what its call really cost, once. What it took too much goes back as in
   * {@link #giveBack}; what it took too little is taken now, whether or not that fits.
   */
  void settle(Charge charge, long cost, long nowNanos);

  /** The nodes that were last known to share this store. */
  default int nodes() {
    return 1;
  }

  /** Hears an answer that comes later. */
  interface Listener {
    /** Where the charge was made. A store may send together all that one lane asks in one turn. */
    Executor lane();

    /** The lane for calls that a store makes under a lock. It must never run a step at once. */
    default Executor laneUnderLock() {
      return lane();
    }

    /** With {@code decided} false the store has failed, and the charges are as they were. */
    void answered(boolean decided);
  }
}
