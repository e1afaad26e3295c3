package dev.weir.suggest;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A suggested policy, with the evidence for it. */
public final class Suggestion {
  /** What was read. Each line is a request or is skipped. */
  record Log(
      long lines,
      long requests,
      Instant from,
      Instant to,
      long callers,
      long suspects,
      boolean hasStatuses) {}

  /** A limit by its full name. Its refusals are counted once the whole policy is known. */
  record Limit(String fullName, LimitChooser.Choice choice, PredictedRefusals refusals) {}

  /** The limits of the site or of a route, and what to say of those that it lacks. */
  record Level(List<Limit> limits, List<String> notes) {
    static final Level EMPTY = new Level(List.of(), List.of());
  }

  record Route(RouteChooser.Choice choice, long requests, long callers, Level level) {}

  final Log log;
  final ProxyDetector.Advice forwarding;
  final Level site;
  final List<Route> routes;

  Suggestion(Log log, ProxyDetector.Advice forwarding, Level site, List<Route> routes) {
    this.log = log;
    this.forwarding = forwarding;
    this.site = site;
    this.routes = routes;
  }

  List<Limit> limits() {
    List<Limit> limits = new ArrayList<>(site.limits);
    routes.forEach(route -> limits.addAll(route.level.limits));
    return limits;
  }

  /**
   * The policy, with its evidence in comments.
   *
   * @param backend a server's URL, which the caller has checked; without one the routes only judge
   */
  public String toYaml(@Nullable String backend) {
    return new SuggestedPolicyWriter(this, backend).toString();
  }

  /** The same evidence as data, with the policy's text as one member. */
  public String toJson(@Nullable String backend) {
    return SuggestionJson.write(this, toYaml(backend));
  }
}
