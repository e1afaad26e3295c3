package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.Outcome;
import dev.weir.breaker.StateChange;
import dev.weir.engine.RoutePlan;
import dev.weir.gateway.admin.api.Selection.Rank;
import dev.weir.gateway.metrics.Samples;
import dev.weir.gateway.override.Subject.Kind;
import dev.weir.json.Outline;
import dev.weir.time.Clock;
import java.util.List;

/** The status's breakers, which rank as their routes do. */
record BreakerTable(RouteTable routes, Clock clock) implements Selection.Table<RoutePlan> {
  @Override
  public List<RoutePlan> all() {
    return routes.all().stream().filter(route -> route.breaker() != null).toList();
  }

  @Override
  public String name(RoutePlan route) {
    return routes.name(route);
  }

  @Override
  public Rank rank(RoutePlan route) {
    return routes.rank(route);
  }

  @Override
  public Outline row(RoutePlan route) {
    Breaker breaker = requireNonNull(route.breaker());
    Outline calls = new Outline();
    for (Outcome outcome : Outcome.values()) {
      calls.with(Samples.label(outcome), breaker.calls(outcome));
    }
    return new Outline()
        .with("route", name(route))
        .with("state", breaker.state(routes.now()).label())
        .with("forced", routes.overlay().has(Kind.BREAKER, name(route)))
        .with("calls", calls.with("rejected", breaker.rejections()))
        .with("timeline", breaker.recentChanges().stream().map(this::change).toList());
  }

  private Outline change(StateChange change) {
    return new Outline()
        .with("at", clock.epochMillisAt(change.atNanos()))
        .with("from", change.from().label())
        .with("to", change.to().label())
        .with("reason", change.reason());
  }
}
