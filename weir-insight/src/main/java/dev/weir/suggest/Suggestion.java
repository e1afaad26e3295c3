package dev.weir.suggest;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A suggested policy, with the evidence for it. */
public final class Suggestion {
  /** What was read. Each line is a request or is skipped. */
  record LogSummary(
      long lines,
      long requests,
      Instant from,
      Instant to,
      long clients,
      long suspects,
      boolean hasStatuses) {}

  /** A limit by its full name. Its refusals are counted once the whole policy is known. */
  record SuggestedLimit(
      String fullName, SuggestedLimitChooser.ChosenLimit choice, PredictedRefusals refusals) {}

  /** The limits of the site or of a route, and what to say of those that it lacks. */
  record SuggestedLimits(List<SuggestedLimit> limits, List<String> notes) {
    static final SuggestedLimits EMPTY = new SuggestedLimits(List.of(), List.of());
  }

  record SuggestedRoute(
      SuggestedRouteChooser.ChosenRoute choice,
      long requests,
      long clients,
      SuggestedLimits level) {}

  final LogSummary log;
  final ProxyDetector.ProxyAdvice forwarding;
  final SuggestedLimits site;
  final List<SuggestedRoute> routes;

  Suggestion(
      LogSummary log,
      ProxyDetector.ProxyAdvice forwarding,
      SuggestedLimits site,
      List<SuggestedRoute> routes) {
    this.log = log;
    this.forwarding = forwarding;
    this.site = site;
    this.routes = routes;
  }

  List<SuggestedLimit> limits() {
    List<SuggestedLimit> limits = new ArrayList<>(site.limits);
    routes.forEach(route -> limits.addAll(route.level.limits));
    return limits;
  }

  /**
   * The policy, with its evidence in comments.
   *
   * @param backend a server's URL, which the client has checked; without one the routes only judge
   */
  public String toYaml(@Nullable String backend) {
    return new SuggestedPolicyWriter(this, backend).toString();
  }

  /** The same evidence as data, with the policy's text as one member. */
  public String toJson(@Nullable String backend) {
    return SuggestionJsonReport.write(this, toYaml(backend));
  }
}
