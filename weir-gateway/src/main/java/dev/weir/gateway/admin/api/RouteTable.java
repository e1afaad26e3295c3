package dev.weir.gateway.admin.api;

import dev.weir.breaker.Breaker;
import dev.weir.breaker.BreakerState;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.gateway.admin.api.Selection.Rank;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.gateway.override.Overlay;
import dev.weir.gateway.override.Subject.Kind;
import dev.weir.json.Outline;
import dev.weir.policy.Route;
import java.util.List;

/** The status's routes, and their total. */
record RouteTable(Plan plan, Overlay overlay, Meters meters, History history, long now)
    implements Selection.Table<RoutePlan> {
  @Override
  public List<RoutePlan> all() {
    return plan.routes();
  }

  @Override
  public String name(RoutePlan route) {
    return route.route().name();
  }

  @Override
  public Rank rank(RoutePlan route) {
    String name = name(route);
    Breaker breaker = route.breaker();
    History.Pace pace = history.of(name);
    return new Rank(
        overlay.has(Kind.ENABLED, name)
            || overlay.has(Kind.BREAKER, name)
            || (breaker != null && breaker.state(now) != BreakerState.CLOSED)
            || pace.lastSecond().count(Traffic.Fate.FAILED) > 0,
        pace.perSecond());
  }

  @Override
  public Outline row(RoutePlan each) {
    Route route = each.route();
    Breaker breaker = each.breaker();
    String group = route.group();
    Outline row =
        new Outline()
            .with("name", route.name())
            .with("group", group == null ? null : plan.policy().shown(group))
            .with("enabled", route.enabled())
            .with("maintenance", route.maintenance() != null)
            .with("breaker", breaker == null ? null : breaker.state(now).label())
            .with("upstreams", route.upstreams().stream().map(plan.policy()::shown).toList());
    return withTraffic(
        row, Traffic.of(meters.routes().get(route.name())), history.of(route.name()));
  }

  Outline total() {
    Traffic sum = Traffic.of(meters.unrouted());
    for (RouteMeter meter : meters.routes().values()) {
      sum = meter.requests() == 0 ? sum : sum.plus(Traffic.of(meter));
    }
    return withTraffic(new Outline(), sum, history.total());
  }

  private static Outline withTraffic(Outline row, Traffic ever, History.Pace pace) {
    Traffic last = pace.lastSecond();
    Double median = last.millisAt(0.5);
    return row.with("counts", ever.counts())
        .with("per_second", Math.round(pace.perSecond() * 10) / 10.0)
        .with(
            "latency_ms",
            median == null
                ? null
                : new Outline().with("p50", median).with("p99", last.millisAt(0.99)));
  }
}
