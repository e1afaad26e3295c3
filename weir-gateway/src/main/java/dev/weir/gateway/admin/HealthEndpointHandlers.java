package dev.weir.gateway.admin;

import dev.weir.engine.CompiledPolicy;
import dev.weir.gateway.admin.AdminRouter.AccessKind;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.metrics.MetricsPage;
import dev.weir.time.Clock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What machines ask without a token: liveness, readiness and metrics. */
public final class HealthEndpointHandlers {
  private static final AdminResponse OK = AdminResponse.text("ok\n");
  private static final AdminResponse NOT_READY =
      AdminResponse.of(ProblemResponse.NOT_READY.toResponse());

  private static final AdminResponse STUCK =
      AdminResponse.problem(503, "An event loop is stuck. The log says where.");

  private HealthEndpointHandlers() {}

  public static void addTo(
      AdminRouter paths,
      Supplier<CompiledPolicy> policy,
      GatewayMeters meters,
      BooleanSupplier ready,
      BooleanSupplier stuck,
      Clock clock) {
    // HAProxy checks with OPTIONS unless it is told otherwise.
    for (String method : new String[] {"GET", "OPTIONS"}) {
      paths.add(AccessKind.PROBE, method, "/healthz", request -> stuck.getAsBoolean() ? STUCK : OK);
      paths.add(
          AccessKind.PROBE,
          method,
          "/readyz",
          request -> stuck.getAsBoolean() ? STUCK : ready.getAsBoolean() ? OK : NOT_READY);
    }
    paths.add(
        AccessKind.METRICS,
        "GET",
        "/metrics",
        request ->
            AdminResponse.of(
                200,
                MetricsPage.MEDIA_TYPE,
                MetricsPage.render(meters, policy.get(), clock.nanos())));
  }
}
