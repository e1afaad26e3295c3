package dev.weir.explain;

import dev.weir.breaker.BreakerSettings;
import dev.weir.engine.admission.AdmissionPreview;
import dev.weir.engine.admission.AdmissionPreview.LimitProspect;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.json.StructuredOutput;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.Limit;
import dev.weir.policy.PluginFilter;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.StatusSet;
import dev.weir.policy.SurgeSettings;
import dev.weir.policy.UsageSource;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.RouteExplanation.Verdict;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.token.TokenClaims;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@code weir explain} says. Of the request it repeats only the method, the path and the
 * address, since a query or a header may hold a secret.
 */
public record ExplainReport(RequestView request, AdmissionPreview prospect, Policy policy) {
  public StructuredOutput outline() {
    RequestTarget target = prospect.target();
    CompiledRoute plan = prospect.route();
    Route route = plan == null ? null : plan.route();
    Verdict winner = prospect.routing().winner();
    BreakerPolicy breaker = route == null ? null : route.breaker();
    ForwardingExplanation onward =
        route == null ? null : new ForwardingExplanation(route, prospect, policy);
    List<PluginFilter> filters = route == null ? policy.filters() : route.filters();
    return new StructuredOutput()
        .with("method", request.method())
        .with("path", target == null ? null : shown(target.path(true)))
        .with("address", prospect.origin().address().toString())
        .with("address_from", addressFrom())
        .with("token", policy.clients().jwt() == null ? null : token())
        .with("client", prospect.client().shownName())
        .with("preflight", prospect.preflight() ? true : null)
        .with("route", route == null ? null : route.name())
        .with("group", route == null ? null : shown(route.group()))
        .with("why", winner == null ? null : winner.reason())
        .with(
            "other_routes",
            prospect.routing().others().stream()
                .map(
                    other ->
                        new StructuredOutput()
                            .with("name", other.route())
                            .with("why_not", other.reason()))
                .toList())
        .with(
            "filters", filters.isEmpty() ? null : filters.stream().map(PluginFilter::name).toList())
        .with("limits", prospect.limits().stream().map(this::limit).toList())
        .with("breaker", breaker == null ? null : breaker(breaker))
        .with("split", onward == null ? List.of() : onward.split())
        .with("overload", onward == null ? null : onward.overload())
        .with("upstream_request", onward == null ? null : onward.request())
        .with("response_headers", onward == null ? List.of() : onward.responseHeaders())
        .with("cors", onward == null ? null : onward.cors())
        .with("fallbacks", onward == null ? List.of() : onward.fallbacks())
        .with("outcome", outcome(route));
  }

  private String token() {
    String status = prospect.token().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return prospect.token() == TokenClaims.Status.GOOD
        ? status
        : status + ", so it gives no claims";
  }

  private String addressFrom() {
    if (prospect.origin().isProxy()) {
      return "a trusted proxy that names no caller";
    }
    if (!prospect.origin().address().equals(request.peer())) {
      return "X-Forwarded-For, sent by the trusted proxy " + request.peer();
    }
    return request.header("x-forwarded-for").hasNext()
        ? "the connection; X-Forwarded-For is read only from trusted_proxies"
        : "the connection";
  }

  private StructuredOutput limit(LimitProspect seen) {
    Limit limit = seen.limit().limit();
    StructuredOutput outline =
        new StructuredOutput()
            .with("name", limit.fullName())
            .with("applies", seen.applies())
            .with("why", seen.why());
    Rate rate = seen.rate();
    if (!seen.applies() || rate == null) {
      return outline;
    }
    UsageSource settle = limit.settle();
    StatusSet chargeOn = limit.chargeOn();
    List<String> key =
        seen.key().stream()
            .map(part -> shown(part.source()) + " = " + shown(part.value()))
            .toList();
    return outline
        .with("mode", limit.shadow() ? "shadow" : null)
        .with("algorithm", limit.algorithm().label())
        .with("rate", shown(PolicySyntax.rate(rate, limit.algorithm())))
        .with("burst", limit.algorithm() == Algorithm.TOKEN_BUCKET ? rate.burst() : null)
        .with("rate_from", seen.rateWhy())
        .with("learn", learn(seen.limit().learned(), rate))
        .with("surge", surge(limit))
        .with("warm_up", limit.warmUp().isZero() ? null : PolicySyntax.duration(limit.warmUp()))
        .with("wait", limit.maxWait().isZero() ? null : PolicySyntax.duration(limit.maxWait()))
        .with("cost", limit.cost() == 1 || settle != null ? null : limit.cost())
        .with("reserve", settle == null ? null : limit.cost())
        .with(
            "settle",
            settle == null
                ? null
                : settle.kind().name().toLowerCase(Locale.ROOT) + ":" + shown(settle.name()))
        .with("charge_on", chargeOn == null ? null : PolicySyntax.statuses(chargeOn))
        .with("key", key.isEmpty() ? "one counter for all" : String.join("; ", key));
  }

  private @Nullable String learn(@Nullable LearnedRate learned, Rate usual) {
    if (learned == null) {
      return null;
    }
    Limit limit = learned.limit();
    if (!usual.period().equals(limit.rate().period())) {
      return "does not move this client's rate, which has another period";
    }
    String bounds =
        "the limit's %s follows the forecast, from %s to %s"
            .formatted(
                shown(PolicySyntax.rate(limit.rate(), limit.algorithm())),
                shown(PolicySyntax.count(learned.rule().min(), limit)),
                shown(PolicySyntax.count(learned.rule().max(), limit)));
    return learned.isFollowing()
        ? bounds + ", and is now " + PolicySyntax.rate(learned.rate(), limit.algorithm())
        : bounds + ", once a running gateway has enough history";
  }

  private @Nullable String surge(Limit limit) {
    SurgeSettings rule = limit.surge();
    return rule == null
        ? null
        : "%s in place of %s, while many callers send %sx the mean over %s and the upstream is well"
            .formatted(
                shown(PolicySyntax.rate(rule.rate(), limit.algorithm())),
                shown(PolicySyntax.rate(limit.rate(), limit.algorithm())),
                BigDecimal.valueOf(rule.over()).stripTrailingZeros().toPlainString(),
                PolicySyntax.duration(rule.window()));
  }

  private StructuredOutput breaker(BreakerPolicy rule) {
    BreakerSettings settings = rule.settings();
    return new StructuredOutput()
        .with("watch", shown(rule.watch()))
        .with("window", PolicySyntax.window(settings.window()))
        .with("min_calls", settings.minCalls())
        .with("failure_on", PolicySyntax.statuses(rule.failureOn()))
        .with("open_when", settings.openWhen().stream().map(PolicySyntax::trigger).toList())
        .with("open_for", PolicySyntax.duration(settings.openFor()))
        .with("probes", settings.probes())
        .with("close_after", settings.closeAfter());
  }

  private String outcome(@Nullable Route route) {
    if (prospect.target() == null) {
      return "400: the target holds a space, a control byte, a broken escape or an unsafe dot segment";
    }
    CompiledRoute plan = prospect.route();
    if (prospect.preflight() && plan != null && plan.setsCors()) {
      Route met = plan.route();
      if (met.cors() != null || !met.enabled() || met.maintenance() != null) {
        return "a preflight that Weir answers itself";
      }
    }
    FixedResponse maintenance = route == null ? policy.maintenance() : route.maintenance();
    if (maintenance != null) {
      return maintenance.status() + ": under maintenance";
    }
    if (!prospect.fillsTemplates()) {
      return "400: a rewrite of this path would hold a dot segment";
    }
    for (LimitProspect seen : prospect.limits()) {
      if (seen.keyMissing() && !seen.limit().limit().shadow()) {
        return "refused: it lacks the key of " + seen.limit().limit().fullName();
      }
    }
    String passed = prospect.limits().isEmpty() ? "" : "within its limits, ";
    if (route == null) {
      return passed + "404: no route matches";
    }
    FixedResponse respond = route.respond();
    if (!route.enabled()) {
      boolean fallsBack = !prospect.preflight() && !route.fallbacks().isEmpty();
      return passed + (fallsBack ? "left to the fallbacks" : "503") + ": the route is off";
    }
    if (respond != null) {
      return passed + "answered by Weir with " + respond.status();
    }
    return route.to().isEmpty()
        ? passed + "allowed, but the route has neither to nor respond"
        : passed + "forwarded to " + shown(route.to().get(prospect.splitIndex()).upstream());
  }

  /** A value that came from the environment is shown as its reference. */
  private @Nullable String shown(@Nullable String value) {
    return value == null ? null : policy.shown(value);
  }
}
