package dev.weir.gateway.admin.api;

import dev.weir.engine.CompiledPolicy;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminHandler;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.gateway.admin.api.StatusTableRowSelector.SelectedRows;
import dev.weir.gateway.metrics.LatencyHistogram;
import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.gateway.override.ActiveOverrides;
import dev.weir.json.StructuredOutput;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.StorePolicy;
import dev.weir.share.SharedStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code GET /api/status}. It asks nothing of the store, so it responds whatever is down. */
final class StatusHandler implements AdminHandler {
  private final AdminGatewayState node;
  private final TrafficHistory history;
  private final OverrideHandlers overrides;
  private final long startedAtMillis;

  StatusHandler(AdminGatewayState node, TrafficHistory history, OverrideHandlers overrides) {
    this.node = node;
    this.history = history;
    this.overrides = overrides;
    this.startedAtMillis = node.clock().epochMillisAt(node.clock().nanos());
  }

  @Override
  public AdminResponse handle(AdminRequest request) throws AdminException {
    StatusTableRowSelector selection = StatusTableRowSelector.of(request);
    long now = node.clock().nanos();
    CompiledPolicy compiledPolicy = node.compiledPolicy().get();
    Policy policy = compiledPolicy.policy();
    ActiveOverrides overlay = node.overrides().overlay();
    RouteStatusTable routeTable =
        new RouteStatusTable(compiledPolicy, overlay, node.meters(), history, now);
    SelectedRows routes = selection.from(routeTable);
    SelectedRows breakers = selection.from(new BreakerStatusTable(routeTable, node.clock()));
    SelectedRows limits = selection.from(new LimitStatusTable(compiledPolicy, overlay, now));
    SelectedRows upstreams =
        selection.from(new UpstreamStatusTable(compiledPolicy, node.upstreams().get(), now));
    ServerSettings.AdminSettings admin = policy.server().admin();
    return AdminResponse.json(
        new StructuredOutput()
            .with("now", node.clock().epochMillisAt(now))
            .with("started_at", startedAtMillis)
            .with("ready", node.ready().getAsBoolean())
            .with(
                "access",
                new StructuredOutput()
                    .with("token_set", admin != null && admin.token() != null)
                    .with("may_change", request.hasToken()))
            .with("policy", policy(policy))
            .with("store", store(policy.store()))
            .with("maintenance", policy.maintenance() != null)
            .with("overrides", overrides.list(overlay, compiledPolicy))
            .with("total", routeTable.total())
            .with(
                "matched",
                new StructuredOutput()
                    .with("routes", routes.matched())
                    .with("breakers", breakers.matched())
                    .with("limits", limits.matched())
                    .with("upstreams", upstreams.matched()))
            .with("routes", routes.rows())
            .with("breakers", breakers.rows())
            .with("limits", limits.rows())
            .with("upstreams", upstreams.rows())
            .with("abuse", new AbuseFlagStatusTable(node, now).outline(compiledPolicy, selection))
            .with("retry_after", buckets(node.meters().retryAfter())));
  }

  private StructuredOutput policy(Policy policy) {
    PolicyStatus status = node.policyStatus().get();
    return new StructuredOutput()
        .with("hash", policy.hash())
        .with("version", status.version())
        .with("source", status.source())
        .with("writable", status.writable())
        .with(
            "last_reload_error",
            status.error() == null
                ? null
                : new StructuredOutput()
                    .with("message", status.error())
                    .with("at", status.errorAtMillis()));
  }

  private @Nullable StructuredOutput store(@Nullable StorePolicy sharing) {
    SharedStore store = node.store().get();
    return store == null || sharing == null
        ? null
        : new StructuredOutput()
            .with("up", store.isUp())
            .with("nodes", store.nodes())
            .with("calls", store.calls())
            .with("on_failure", PrometheusSamples.label(sharing.onFailure()));
  }

  private static List<StructuredOutput> buckets(LatencyHistogram histogram) {
    long[] counts = histogram.counts();
    List<StructuredOutput> buckets = new ArrayList<>();
    for (int i = 0; i < counts.length; i++) {
      Long upTo = i == counts.length - 1 ? null : Math.round(histogram.bound(i));
      buckets.add(new StructuredOutput().with("up_to", upTo).with("count", counts[i]));
    }
    return buckets;
  }
}
