package dev.weir.share;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.Clock;
import java.util.function.Consumer;

/** A store that a fleet shares, which may be unavailable. Every charge has a {@code sharedKey}. */
public interface SharedStore extends CounterStore, AutoCloseable {
  /**
   * A service that opens a store, waiting for it a moment at most. {@code log} is told of each
   * outage, its cause and its end.
   */
  interface SharedStoreProvider {
    SharedStore open(StoreSettings settings, Consumer<String> log);
  }

  /**
   * Puts all that a node decides by itself in front of a store. Closing the result gives back every
   * lease and closes the store.
   *
   * @param clock the one whose times the charges come with
   */
  static SharedStore withLocalLayers(SharedStore store, Clock clock) {
    return new ExistingKeyLookupStore(
        new LeasingStore(
                new RefusalCachingStore(new OutageReconcilingStore(store, clock), clock), clock)
            .sweeping(),
        clock);
  }

  StoreAdmin admin();

  /** Whether it can decide every request. */
  boolean isUp();

  /**
   * Whether a call for this key is likely to get a reply. It may be, although the store is not up.
   */
  default boolean isResponsive(SharedCounterKey key) {
    return isUp();
  }

  /**
   * Takes permits that were spent without the store, whether or not they fit, and ahead of any
   * later charge of the same key.
   *
   * @param rejected is called once, on any thread: with true if the store has certainly not taken
   *     them, and with false if it has or may have
   */
  void payDebt(Charge charge, long permits, Consumer<Boolean> rejected);

  /** Calls made to the server, ever. */
  long calls();

  /** Requests that it could not decide, ever. */
  default long failures() {
    return 0;
  }

  /** Gives back what it holds, as far as it can within a moment. */
  @Override
  void close();
}
