package dev.weir.engine.admission;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.request.RequestView;
import dev.weir.route.PreflightTargetRequest;
import org.jspecify.annotations.Nullable;

/**
 * How one class of requests is admitted. The defaults are those of an ordinary request, and a
 * feature that has requests of its own overrides the ones that differ.
 */
public interface AdmissionRules {
  AdmissionRules ORDINARY = new AdmissionRules() {};

  /**
   * The limits to charge, the enforced ones first.
   *
   * @param usual those that an ordinary request would meet; the array must not be changed
   */
  default CompiledLimit[] limits(CompiledLimit[] usual, RequestContext request) {
    return usual;
  }

  /** Whether its token is verified, and {@code abuse} monitors its client. */
  default boolean checksClient() {
    return true;
  }

  /** Whether only the route's rules about addresses apply to it. */
  default boolean needsNoCredentials(CompiledRoute route) {
    return false;
  }

  default boolean mayFallBack() {
    return true;
  }

  /**
   * Whether breakers and the concurrency limit learn from its result and its latency. If not, it is
   * never a probe, and passes only a closed breaker.
   */
  default boolean countsAsCall() {
    return true;
  }

  /** False if Weir responds itself on this route, so that the request needs no slot. */
  default boolean reachesUpstream(CompiledRoute route) {
    return true;
  }

  /** Its priority in an upstream's queue, given that of its route and its client. */
  default int priority(int usual) {
    return usual;
  }

  /** A later request that this one announces, and whose route it may take; null for none. */
  default @Nullable PreflightTargetRequest announcedBy(RequestView request) {
    return null;
  }

  /**
   * Whether it takes this route of the request that it announces. If not, it is routed as itself.
   */
  default boolean takesAnnouncedRoute(CompiledRoute route) {
    return false;
  }
}
