package dev.weir.gateway.admin.api;

import dev.weir.engine.Plan;
import dev.weir.gateway.admin.AdminAnswer;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.Handler;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.gateway.admin.api.Selection.Shown;
import dev.weir.gateway.metrics.Histogram;
import dev.weir.gateway.metrics.Samples;
import dev.weir.gateway.override.Overlay;
import dev.weir.json.Outline;
import dev.weir.policy.Policy;
import dev.weir.policy.Serving;
import dev.weir.policy.Sharing;
import dev.weir.share.SharedStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code GET /api/status}. It asks nothing of the store, so it answers whatever is down. */
final class StatusHandler implements Handler {
  private final Node node;
  private final History history;
  private final OverrideHandlers overrides;
  private final long startedAtMillis;

  StatusHandler(Node node, History history, OverrideHandlers overrides) {
    this.node = node;
    this.history = history;
    this.overrides = overrides;
    this.startedAtMillis = node.clock().epochMillisAt(node.clock().nanos());
  }

  @Override
  public AdminAnswer answer(AdminRequest request) throws AdminException {
    Selection selection = Selection.of(request);
    long now = node.clock().nanos();
    Plan plan = node.plan().get();
    Policy policy = plan.policy();
    Overlay overlay = node.overrides().overlay();
    RouteTable routeTable = new RouteTable(plan, overlay, node.meters(), history, now);
    Shown routes = selection.from(routeTable);
    Shown breakers = selection.from(new BreakerTable(routeTable, node.clock()));
    Shown limits = selection.from(new LimitTable(plan, overlay, now));
    Shown upstreams = selection.from(new UpstreamTable(plan, node.upstreams().get(), now));
    Serving.Admin admin = policy.serving().admin();
    return AdminAnswer.json(
        new Outline()
            .with("now", node.clock().epochMillisAt(now))
            .with("started_at", startedAtMillis)
            .with("ready", node.ready().getAsBoolean())
            .with(
                "access",
                new Outline()
                    .with("token_set", admin != null && admin.token() != null)
                    .with("may_change", request.hasToken()))
            .with("policy", policy(policy))
            .with("store", store(policy.store()))
            .with("maintenance", policy.maintenance() != null)
            .with("overrides", overrides.list(overlay, plan))
            .with("total", routeTable.total())
            .with(
                "matched",
                new Outline()
                    .with("routes", routes.matched())
                    .with("breakers", breakers.matched())
                    .with("limits", limits.matched())
                    .with("upstreams", upstreams.matched()))
            .with("routes", routes.rows())
            .with("breakers", breakers.rows())
            .with("limits", limits.rows())
            .with("upstreams", upstreams.rows())
            .with("abuse", new FlagTable(node, now).outline(plan, selection))
            .with("retry_after", buckets(node.meters().retryAfter())));
  }

  private Outline policy(Policy policy) {
    PolicyStatus status = node.policyStatus().get();
    return new Outline()
        .with("hash", policy.hash())
        .with("version", status.version())
        .with("source", status.source())
        .with("writable", status.writable())
        .with(
            "last_reload_error",
            status.error() == null
                ? null
                : new Outline().with("message", status.error()).with("at", status.errorAtMillis()));
  }

  private @Nullable Outline store(@Nullable Sharing sharing) {
    SharedStore store = node.store().get();
    return store == null || sharing == null
        ? null
        : new Outline()
            .with("up", store.isUp())
            .with("nodes", store.nodes())
            .with("calls", store.calls())
            .with("on_failure", Samples.label(sharing.onFailure()));
  }

  private static List<Outline> buckets(Histogram histogram) {
    long[] counts = histogram.counts();
    List<Outline> buckets = new ArrayList<>();
    for (int i = 0; i < counts.length; i++) {
      Long upTo = i == counts.length - 1 ? null : Math.round(histogram.bound(i));
      buckets.add(new Outline().with("up_to", upTo).with("count", counts[i]));
    }
    return buckets;
  }
}
