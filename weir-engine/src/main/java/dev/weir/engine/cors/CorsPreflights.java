package dev.weir.engine.cors;

import dev.weir.engine.admission.AdmissionPreview;
import dev.weir.engine.admission.AdmissionRules;
import dev.weir.engine.admission.RequestContext;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.policy.Route;
import dev.weir.request.RequestView;
import dev.weir.route.PreflightTargetRequest;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a browser's CORS preflights are admitted. A preflight has no credentials, meets the policy's
 * {@code preflights} limit in place of its route's limits, and is far quicker than the route's
 * calls, so it says nothing of the upstream's health.
 */
public final class CorsPreflights implements AdmissionRules {
  private static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";
  private static final CompiledLimit[] NO_LIMITS = {};

  private final CompiledLimit[] ownLimit;

  /** The indexes of the routes that {@link #setsCors}, or say {@code cors: upstream}. */
  private final BitSet corsRoutes = new BitSet();

  /** The rules for a policy that has this {@code preflights} limit and these routes. */
  public CorsPreflights(CompiledLimit limit, List<CompiledRoute> routes) {
    ownLimit = new CompiledLimit[] {limit};
    routes.forEach(
        route ->
            corsRoutes.set(
                route.index(),
                setsCors(route.route()) || route.route().access().forwardsPreflights()));
  }

  public static boolean isPreflight(Ticket ticket) {
    return ticket.context().rules() instanceof CorsPreflights;
  }

  public static boolean isPreflight(AdmissionPreview preview) {
    return preview.rules() instanceof CorsPreflights;
  }

  /** Whether Weir, and not the upstream alone, lets other origins read the route's responses. */
  public static boolean setsCors(Route route) {
    return route.cors() != null
        || route.responseHeaders().entrySet().stream()
            .anyMatch(h -> h.getKey().equalsIgnoreCase(ALLOW_ORIGIN) && !h.getValue().isEmpty());
  }

  /** These rules for a preflight, and the ordinary ones for any other request. */
  public AdmissionRules rulesFor(RequestView request) {
    return PreflightedRequest.isAnnouncedBy(request) ? this : ORDINARY;
  }

  /**
   * Its own limit applies only where requests are limited. A rate of zero applies too, unless Weir
   * responds itself, since any request can be made to look like a preflight.
   */
  @Override
  public CompiledLimit[] limits(CompiledLimit[] usual, RequestContext request) {
    if (usual.length == 0 || usual[0].limit().shadow()) {
      return NO_LIMITS;
    }
    CompiledRoute route = request.route();
    if (route == null || !reachesUpstream(route)) {
      return ownLimit;
    }
    return Stream.concat(
            Stream.of(ownLimit), Stream.of(usual).filter(limit -> limit.forbids(request)))
        .toArray(CompiledLimit[]::new);
  }

  @Override
  public boolean checksClient() {
    return false;
  }

  @Override
  public boolean needsNoCredentials(CompiledRoute route) {
    return route.route().cors() != null || route.route().access().forwardsPreflights();
  }

  @Override
  public boolean mayFallBack() {
    return false;
  }

  @Override
  public boolean countsAsCall() {
    return false;
  }

  @Override
  public boolean reachesUpstream(CompiledRoute route) {
    return route.route().cors() == null;
  }

  @Override
  public PreflightTargetRequest announcedBy(RequestView request) {
    return new PreflightedRequest(request);
  }

  @Override
  public boolean takesAnnouncedRoute(CompiledRoute route) {
    return corsRoutes.get(route.index());
  }
}
