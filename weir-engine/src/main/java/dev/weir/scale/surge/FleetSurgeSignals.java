package dev.weir.scale.surge;

import dev.weir.limit.CounterStore;
import dev.weir.time.Clock;
import java.time.Duration;

/**
 * What the nodes that share a limit's counters say of its surge. They must agree, since one that
 * held a shared count to the usual rate while the others surged would refuse nearly everything.
 */
final class FleetSurgeSignals {
  private static final Duration CROWD_SIGNAL_LASTS = Duration.ofSeconds(3);

  /** Longer, so that the crowd's beacon is out by the time this one is. */
  private static final Duration TROUBLE_SIGNAL_LASTS = Duration.ofSeconds(6);

  final CounterStore store;
  private final FleetSignal crowd;
  private final FleetSignal trouble;

  FleetSurgeSignals(CounterStore store, String limit, Clock clock) {
    this.store = store;
    this.crowd = new FleetSignal(store, "/surge/" + limit, CROWD_SIGNAL_LASTS, clock);
    this.trouble = new FleetSignal(store, "/unwell/" + limit, TROUBLE_SIGNAL_LASTS, clock);
  }

  boolean seeCrowd(long now) {
    return crowd.isRaised(now);
  }

  boolean seeTrouble(long now) {
    return trouble.isRaised(now);
  }

  /** Tells this node's own findings, never what it has heard, and asks for the others'. */
  void exchange(boolean ownCrowd, boolean ownTrouble, long now, Runnable onNews) {
    trouble.exchange(ownTrouble, now, onNews);
    crowd.exchange(ownCrowd, now, onNews);
  }
}
