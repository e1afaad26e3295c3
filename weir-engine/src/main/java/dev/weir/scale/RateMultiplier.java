package dev.weir.scale;

import dev.weir.limit.Rate;
import dev.weir.request.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * What a limit's rates are multiplied by now. Thread-safe, with no timers: it catches up when
 * asked. It outlives reloads, under its limit's name.
 */
public interface RateMultiplier {
  /** Notes a request that the limit applies to, passed or not, and gives its rate's factor. */
  RateMultiplierValue onRequest(String route, IpAddress clientAddress, Rate rate, long now);

  /** The same for a request that is only asked about, and whose response will not be seen. */
  default RateMultiplierValue onDecisionRequest(
      String route, IpAddress clientAddress, Rate rate, long now) {
    return onRequest(route, clientAddress, rate, now);
  }

  /** Notes that a request is within its limits, so that a response is due. */
  default void passed() {}

  /** The factor for a gauge. It notes no request. */
  double level(long now);

  /** Whether it governs a counter beside the limit's own, which is idle at a factor of one. */
  default boolean hasOwnCounter() {
    return false;
  }

  /** This or the part of it that is of a kind. */
  default <T extends RateMultiplier> @Nullable T part(Class<T> kind) {
    return kind.isInstance(this) ? kind.cast(this) : null;
  }
}
