package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNull;

import dev.weir.breaker.BreakerStateChange;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.admin.api.StatusTableRowSelector.RowRank;
import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.gateway.override.OverrideTarget.OverriddenSetting;
import dev.weir.json.StructuredOutput;
import dev.weir.time.Clock;
import java.util.List;

/** The status's breakers, which rank as their routes do. */
record BreakerStatusTable(RouteStatusTable routes, Clock clock)
    implements StatusTableRowSelector.StatusTable<CompiledRoute> {
  @Override
  public List<CompiledRoute> all() {
    return routes.all().stream().filter(route -> route.breaker() != null).toList();
  }

  @Override
  public String name(CompiledRoute route) {
    return routes.name(route);
  }

  @Override
  public RowRank rank(CompiledRoute route) {
    return routes.rank(route);
  }

  @Override
  public StructuredOutput row(CompiledRoute route) {
    BreakerStateMachine breaker = requireNonNull(route.breaker());
    StructuredOutput calls = new StructuredOutput();
    for (CallOutcome outcome : CallOutcome.values()) {
      calls.with(PrometheusSamples.label(outcome), breaker.calls(outcome));
    }
    return new StructuredOutput()
        .with("route", name(route))
        .with("state", breaker.state(routes.now()).label())
        .with("forced", routes.overlay().has(OverriddenSetting.BREAKER, name(route)))
        .with("calls", calls.with("rejected", breaker.rejections()))
        .with("timeline", breaker.recentChanges().stream().map(this::change).toList());
  }

  private StructuredOutput change(BreakerStateChange change) {
    return new StructuredOutput()
        .with("at", clock.epochMillisAt(change.atNanos()))
        .with("from", change.from().label())
        .with("to", change.to().label())
        .with("reason", change.reason());
  }
}
