package dev.weir.scale;

import dev.weir.request.Address;

/**
 * What a limit's rates are multiplied by now. Thread-safe, with no timers: it catches up when
 * asked. It outlives plans, under its limit's name.
 */
public interface Scale {
  /** Notes a request that the limit applies to, passed or not, and gives its factor. */
  Factor meet(String route, Address caller, long now);

  /** The factor for a gauge. It notes no request. */
  double level(long now);
}
