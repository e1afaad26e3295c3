package dev.weir.response;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the response to a refused request, for the proxy and the starter alike.
 *
 * @param <R> a response in the form that its server sends
 */
public final class RefusalResponses<R> {
  /** What a route, or the top level, has in place of the standard responses. */
  private record RouteRefusals<R>(@Nullable R refusal, @Nullable R maintenance) {}

  private final Function<ResponseTemplate, R> compile;
  private final Map<RefusalReason, R> standard = new EnumMap<>(RefusalReason.class);
  private final List<@Nullable R> byLimit = new ArrayList<>();
  private final List<RouteRefusals<R>> byRoute = new ArrayList<>();
  private final RouteRefusals<R> unrouted;

  public RefusalResponses(CompiledPolicy compiled, Function<ResponseTemplate, R> compile) {
    this.compile = compile;
    for (RefusalReason reason : RefusalReason.values()) {
      standard.put(reason, compile.apply(ResponseTemplate.standard(reason)));
    }
    compiled.limits().forEach(limit -> byLimit.add(refusal(limit.limit().refusal())));
    for (Route route : compiled.policy().routes()) {
      byRoute.add(refusals(route.refusal(), route.maintenance()));
    }
    unrouted = refusals(compiled.policy().refusal(), compiled.policy().maintenance());
  }

  /** For a limit, the nearest {@code refusal}: its own, then the route's, then the standard one. */
  public R of(Ticket ticket) {
    AdmissionDecision decision = ticket.decision();
    CompiledRoute route = ticket.route();
    RouteRefusals<R> ofRoute = route == null ? unrouted : byRoute.get(route.index());
    R written =
        switch (decision.reason()) {
          case MAINTENANCE -> ofRoute.maintenance();
          case OVER_LIMIT, MISSING_KEY -> {
            R ofLimit = byLimit.get(decision.limitAt(decision.tightest()).index());
            yield ofLimit != null ? ofLimit : ofRoute.refusal();
          }
          default -> null;
        };
    return written != null ? written : requireNonNull(standard.get(decision.reason()));
  }

  private RouteRefusals<R> refusals(
      @Nullable FixedResponse refusal, @Nullable FixedResponse maintenance) {
    return new RouteRefusals<>(
        refusal(refusal),
        maintenance == null ? null : compile.apply(ResponseTemplate.maintenance(maintenance)));
  }

  private @Nullable R refusal(@Nullable FixedResponse written) {
    return written == null ? null : compile.apply(ResponseTemplate.refusal(written));
  }
}
