package dev.weir.gateway.override;

import dev.weir.share.StoreAdmin;
import dev.weir.time.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store's rulings and clock, as last seen. One thread at a time may {@link #exchange}. */
final class SharedOverrides {
  private static final Logger LOG = LoggerFactory.getLogger(SharedOverrides.class);

  /** Less than this is taken for the time of a round trip, so that shown times hold still. */
  private static final long LEAST_SKEW_MILLIS = 1000;

  private final Clock clock;
  private byte[] text = {};
  private volatile Map<OverrideTarget, OverrideEntry> rulings = Map.of();
  private volatile boolean readable = true;
  private volatile long skewMillis;

  SharedOverrides(Clock clock) {
    this.clock = clock;
  }

  /**
   * Offers any rulings in place of those last seen, and reads what the store then has. It waits for
   * the store's timeout at most. A text that cannot be read is never replaced.
   *
   * @return whether the store answered with something that can be read
   */
  boolean exchange(StoreAdmin store, @Nullable Collection<OverrideEntry> offered) {
    byte[] next = offered == null || !readable ? null : OverrideFormat.write(offered);
    long sentAt = ownMillis();
    StoreAdmin.OverridesDocument document;
    try {
      document = store.swapOverrides(text, next).toCompletableFuture().get();
    } catch (ExecutionException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
    long expected = document.epochMillis() - skewMillis;
    if (expected < sentAt - LEAST_SKEW_MILLIS || expected > ownMillis() + LEAST_SKEW_MILLIS) {
      skewMillis = document.epochMillis() - ownMillis();
    }
    if (document.text() != null) {
      read(document.text());
    }
    return readable;
  }

  Map<OverrideTarget, OverrideEntry> rulings() {
    return rulings;
  }

  boolean has(OverrideEntry ruling) {
    return ruling.equals(rulings.get(ruling.subject()));
  }

  boolean isReadable() {
    return readable;
  }

  /** The time on the store's clock, or on this node's until a store has answered. */
  long millis() {
    return ownMillis() + skewMillis;
  }

  long toOwnClock(long millis) {
    return millis - skewMillis;
  }

  private long ownMillis() {
    return clock.epochMillisAt(clock.nanos());
  }

  private void read(byte[] changed) {
    text = changed;
    try {
      rulings = OverrideFormat.read(changed);
      readable = true;
    } catch (IllegalArgumentException e) {
      rulings = Map.of();
      readable = false;
      LOG.warn(
          "The store holds overrides that this version cannot read. They are left alone, and this"
              + " node's own reach no other.");
    }
  }
}
