package dev.weir.replay;

import dev.weir.breaker.BreakerState;
import dev.weir.event.StateChangeEvent;
import dev.weir.replay.ReplayReport.OpenPeriod;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** When each breaker was open. A spell lasts until it closes, through any probes that fail. */
final class BreakerOpenings {
  private static final int SPELLS_KEPT = 100;

  private static final class RouteOpenings {
    final List<OpenPeriod> first = new ArrayList<>();
    long spells;
    long opened;
    boolean closed = true;
  }

  private final Map<String, RouteOpenings> routes = new HashMap<>();

  void add(StateChangeEvent event, long epochMillis) {
    boolean opens = event.effect().equals(BreakerState.OPEN.label());
    boolean closes = event.effect().equals(BreakerState.CLOSED.label());
    if (event.kind() != StateChangeEvent.EventKind.BREAKER || !(opens || closes)) {
      return;
    }
    RouteOpenings route = routes.computeIfAbsent(event.subject(), name -> new RouteOpenings());
    if (closes && route.closed) {
      // It has opened for one client alone.
      return;
    }
    Instant at = Instant.ofEpochMilli(epochMillis);
    if (opens && route.closed && ++route.spells <= SPELLS_KEPT) {
      route.first.add(new OpenPeriod(at, null, event.trigger(), 0));
    }
    route.opened += opens ? 1 : 0;
    route.closed = closes;
    if (route.spells <= SPELLS_KEPT) {
      int last = route.first.size() - 1;
      OpenPeriod spell = route.first.get(last);
      long opened = spell.opened() + (opens ? 1 : 0);
      route.first.set(
          last, new OpenPeriod(spell.from(), closes ? at : null, spell.cause(), opened));
    }
  }

  ReplayReport.BreakerRow row(String name, long refused) {
    RouteOpenings route = routes.getOrDefault(name, new RouteOpenings());
    return new ReplayReport.BreakerRow(
        name, route.opened, refused, route.spells, List.copyOf(route.first));
  }
}
