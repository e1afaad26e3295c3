package dev.weir.gateway.admin;

import dev.weir.engine.Plan;
import dev.weir.gateway.admin.AdminPaths.Kind;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.metrics.MetricsPage;
import dev.weir.gateway.stream.Problem;
import dev.weir.time.Clock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What machines ask without a token: liveness, readiness and metrics. */
public final class Probes {
  private static final AdminAnswer OK = AdminAnswer.text("ok\n");
  private static final AdminAnswer NOT_READY = AdminAnswer.of(Problem.NOT_READY.answer());

  private Probes() {}

  public static void addTo(
      AdminPaths paths, Supplier<Plan> plan, Meters meters, BooleanSupplier ready, Clock clock) {
    // HAProxy checks with OPTIONS unless it is told otherwise.
    for (String method : new String[] {"GET", "OPTIONS"}) {
      paths.add(Kind.PROBE, method, "/healthz", request -> OK);
      paths.add(Kind.PROBE, method, "/readyz", request -> ready.getAsBoolean() ? OK : NOT_READY);
    }
    paths.add(
        Kind.METRICS,
        "GET",
        "/metrics",
        request ->
            AdminAnswer.of(
                200,
                MetricsPage.MEDIA_TYPE,
                MetricsPage.render(meters, plan.get(), clock.nanos())));
  }
}
