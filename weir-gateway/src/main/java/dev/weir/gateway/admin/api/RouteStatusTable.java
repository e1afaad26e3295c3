package dev.weir.gateway.admin.api;

import dev.weir.breaker.BreakerState;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.admin.api.StatusTableRowSelector.RowRank;
import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.gateway.override.ActiveOverrides;
import dev.weir.gateway.override.OverrideTarget.OverriddenSetting;
import dev.weir.json.StructuredOutput;
import dev.weir.policy.Route;
import java.util.List;

/** The status's routes, and their total. */
record RouteStatusTable(
    CompiledPolicy policy,
    ActiveOverrides overlay,
    GatewayMeters meters,
    TrafficHistory history,
    long now)
    implements StatusTableRowSelector.StatusTable<CompiledRoute> {
  @Override
  public List<CompiledRoute> all() {
    return policy.routes();
  }

  @Override
  public String name(CompiledRoute route) {
    return route.route().name();
  }

  @Override
  public RowRank rank(CompiledRoute route) {
    String name = name(route);
    BreakerStateMachine breaker = route.breaker();
    TrafficHistory.RecentRate pace = history.of(name);
    return new RowRank(
        overlay.has(OverriddenSetting.ENABLED, name)
            || overlay.has(OverriddenSetting.BREAKER, name)
            || (breaker != null && breaker.state(now) != BreakerState.CLOSED)
            || pace.lastSecond().count(TrafficStats.OutcomeGroup.FAILED) > 0,
        pace.perSecond());
  }

  @Override
  public StructuredOutput row(CompiledRoute each) {
    Route route = each.route();
    BreakerStateMachine breaker = each.breaker();
    String group = route.group();
    StructuredOutput row =
        new StructuredOutput()
            .with("name", route.name())
            .with("group", group == null ? null : policy.policy().shown(group))
            .with("enabled", route.enabled())
            .with("maintenance", route.maintenance() != null)
            .with("breaker", breaker == null ? null : breaker.state(now).label())
            .with("upstreams", route.upstreams().stream().map(policy.policy()::shown).toList());
    return withTraffic(
        row, TrafficStats.of(meters.routes().get(route.name())), history.of(route.name()));
  }

  StructuredOutput total() {
    TrafficStats sum = TrafficStats.of(meters.unrouted());
    for (RouteMeter meter : meters.routes().values()) {
      sum = meter.requests() == 0 ? sum : sum.plus(TrafficStats.of(meter));
    }
    return withTraffic(new StructuredOutput(), sum, history.total());
  }

  private static StructuredOutput withTraffic(
      StructuredOutput row, TrafficStats ever, TrafficHistory.RecentRate pace) {
    TrafficStats last = pace.lastSecond();
    Double median = last.millisAt(0.5);
    return row.with("counts", ever.counts())
        .with("per_second", Math.round(pace.perSecond() * 10) / 10.0)
        .with(
            "latency_ms",
            median == null
                ? null
                : new StructuredOutput().with("p50", median).with("p99", last.millisAt(0.99)));
  }
}
