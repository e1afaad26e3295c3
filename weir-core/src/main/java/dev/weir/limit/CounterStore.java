package dev.weir.limit;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Charges all of a request's limits or none, now or later. The reply is left in the charges, and is
 * one of three:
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
public interface CounterStore {
  /**
   * The store that counts in each charge's own {@link LimitCounters}, and always decides at once.
   */
  static CounterStore memory() {
    return MemoryCounterStore.INSTANCE;
  }

  /**
   * Decides the first {@code count} charges, each of which is for different counters. It does not
   * throw or block.
   *
   * @return true if the reply is in the charges already. Otherwise they belong to the store until
   *     it calls the listener, once, on the listener's scheduler. A request that has ended by then
   *     must still give back what was granted
   */
  boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener);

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

  /**
   * Takes so many permits from a charge's counter whether or not they fit or, if negative, frees
   * the oldest so many. It needs no receipt, and gives none.
   */
  void adjust(Charge charge, long permits, long nowNanos);

  /**
   * Notes what a request cost that passed while this store had failed, to be charged once it is
   * available again.
   *
   * @param counted whether the charge's own table has counted it already
   */
  default void chargeLater(Charge charge, long cost, boolean counted, long nowNanos) {}

  /**
   * How many new keys one client may bring while the store is short of memory; {@link
   * Long#MAX_VALUE} while it is not.
   */
  default long newKeysPerClient() {
    return Long.MAX_VALUE;
  }

  /** The nodes that were last known to share this store. */
  default int nodes() {
    return 1;
  }

  /** Receives a reply that comes later. */
  interface ChargeListener {
    /**
     * Where the charge was made. A store may send together all that one scheduler asks in one turn.
     */
    Executor scheduler();

    /** The scheduler's own thread, if that can make the call. */
    default @Nullable IoThread ioThread() {
      return null;
    }

    /**
     * The scheduler for calls that a store makes under a lock. It must never run a step at once.
     */
    default Executor schedulerUnderLock() {
      return scheduler();
    }

    /** With {@code decided} false the store has failed, and the charges are as they were. */
    void completed(boolean decided);
  }
}
