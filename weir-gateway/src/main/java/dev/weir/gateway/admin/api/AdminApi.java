package dev.weir.gateway.admin.api;

import dev.weir.gateway.admin.AdminRouter;
import dev.weir.gateway.override.OverrideTarget;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Adds the API's handlers to the admin port, and keeps the history that they show. */
public final class AdminApi implements AutoCloseable {
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-history", true));

  @SuppressWarnings("FutureReturnValueIgnored")
  public AdminApi(AdminRouter paths, AdminGatewayState node) {
    TrafficHistory history = new TrafficHistory(node.meters(), node.clock());
    timer.scheduleAtFixedRate(
        history::sampleIfDue,
        TrafficHistory.TICK_MILLIS,
        TrafficHistory.TICK_MILLIS,
        TimeUnit.MILLISECONDS);
    OverrideHandlers overrides = new OverrideHandlers(node);
    CounterHandlers counters = new CounterHandlers(node);

    paths.read("GET", "/api/status", new StatusHandler(node, history, overrides));
    paths.read("GET", "/api/history", new HistoryHandler(node, history));
    paths.read("POST", "/api/explain", new ExplainHandler(node));
    paths.read("GET", "/api/counters", counters::read);
    paths.change("DELETE", "/api/counters", counters::reset);
    paths.change("DELETE", "/api/cache", new CachePurgeHandler(node));
    AbuseHandlers abuse = new AbuseHandlers(node, overrides);
    paths.read("GET", "/api/abuse", abuse::read);
    paths.change("DELETE", "/api/abuse", abuse::lift);
    for (OverrideTarget.OverriddenSetting kind : OverrideTarget.OverriddenSetting.values()) {
      paths.change("PUT", kind.path(), request -> overrides.set(kind, request));
      paths.change("DELETE", kind.path(), request -> overrides.lift(kind, request));
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
