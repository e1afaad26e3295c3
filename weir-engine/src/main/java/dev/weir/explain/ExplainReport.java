package dev.weir.explain;

import dev.weir.access.AccessDenial;
import dev.weir.breaker.BreakerSettings;
import dev.weir.engine.admission.AdmissionPreview;
import dev.weir.engine.admission.AdmissionPreview.LimitPreview;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.cors.CorsPreflights;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.json.StructuredOutput;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import dev.weir.policy.PluginFilterSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.ResponseCostSource;
import dev.weir.policy.Route;
import dev.weir.policy.SurgeSettings;
import dev.weir.request.AcmeChallengePath;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.RouteExplanation.RouteReason;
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
public record ExplainReport(RequestView request, AdmissionPreview preview, Policy policy) {
  public StructuredOutput outline() {
    RequestTarget target = preview.target();
    CompiledRoute compiledRoute = preview.route();
    Route route = compiledRoute == null ? null : compiledRoute.route();
    RouteReason winner = preview.routing().winner();
    BreakerPolicy breaker = route == null ? null : route.breaker();
    ForwardingExplanation forwarding =
        route == null ? null : new ForwardingExplanation(route, preview, policy);
    List<PluginFilterSettings> filters = route == null ? policy.filters() : route.filters();
    return new StructuredOutput()
        .with("method", request.method())
        .with("path", target == null ? null : shown(target.path(true)))
        .with("address", preview.origin().address().toString())
        .with("address_from", addressFrom())
        .with("token", policy.clients().jwt() == null ? null : token())
        .with("client", preview.client().shownName())
        .with("preflight", CorsPreflights.isPreflight(preview) ? true : null)
        .with("route", route == null ? null : route.name())
        .with("group", route == null ? null : shown(route.group()))
        .with("why", winner == null ? null : winner.reason())
        .with(
            "other_routes",
            preview.routing().others().stream()
                .map(
                    other ->
                        new StructuredOutput()
                            .with("name", other.route())
                            .with("why_not", other.reason()))
                .toList())
        .with("access", access())
        .with(
            "filters",
            filters.isEmpty() ? null : filters.stream().map(PluginFilterSettings::name).toList())
        .with("limits", preview.limits().stream().map(this::limit).toList())
        .with("breaker", breaker == null ? null : breaker(breaker))
        .with("split", forwarding == null ? List.of() : forwarding.split())
        .with("discover", forwarding == null ? null : forwarding.discovery())
        .with("overload", forwarding == null ? null : forwarding.overload())
        .with("upstream_request", forwarding == null ? null : forwarding.request())
        .with("response_headers", forwarding == null ? List.of() : forwarding.responseHeaders())
        .with("cors", forwarding == null ? null : forwarding.cors())
        .with("cache", forwarding == null ? null : forwarding.cache())
        .with("compress", (route != null && route.compress()) ? true : null)
        .with("fallbacks", forwarding == null ? List.of() : forwarding.fallbacks())
        .with("outcome", outcome(route));
  }

  private @Nullable StructuredOutput access() {
    if (preview.access() == null) {
      return null;
    }
    AccessPolicy rules = preview.access().policy();
    AccessPolicy.Authentication auth = rules.auth();
    return new StructuredOutput()
        .with("auth", auth == null ? null : String.join(" or ", auth.methods()))
        .with("rules", rules.rules().map(AccessPolicy.AccessRule::name).toList());
  }

  private String token() {
    String status = preview.token().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return preview.token() == TokenClaims.Status.GOOD ? status : status + ", so it gives no claims";
  }

  private String addressFrom() {
    if (preview.origin().isProxy()) {
      return "a trusted proxy that names no client";
    }
    String header = policy.trustedProxies().header();
    if (!preview.origin().address().equals(request.peer())) {
      return header + ", sent by the trusted proxy " + request.peer();
    }
    return request.header(header.toLowerCase(Locale.ROOT)).hasNext()
        ? "the connection; " + header + " is read only from trusted_proxies"
        : "the connection";
  }

  private StructuredOutput limit(LimitPreview seen) {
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
    ResponseCostSource settle = limit.settle();
    HttpStatusSet chargeOn = limit.chargeOn();
    List<String> key =
        seen.key().stream()
            .map(part -> shown(part.source()) + " = " + shown(part.value()))
            .toList();
    return outline
        .with("mode", limit.shadow() ? "shadow" : null)
        .with("algorithm", limit.algorithm().label())
        .with("rate", shown(SettingFormatter.rate(rate, limit.algorithm())))
        .with("burst", limit.algorithm() == Algorithm.TOKEN_BUCKET ? rate.burst() : null)
        .with("rate_from", seen.rateWhy())
        .with("learn", learn(seen.limit().learned(), rate))
        .with("surge", surge(limit))
        .with("warm_up", limit.warmUp().isZero() ? null : SettingFormatter.duration(limit.warmUp()))
        .with("wait", limit.maxWait().isZero() ? null : SettingFormatter.duration(limit.maxWait()))
        .with("cost", limit.cost() == 1 || settle != null ? null : limit.cost())
        .with("reserve", settle == null ? null : limit.cost())
        .with(
            "settle",
            settle == null
                ? null
                : settle.kind().name().toLowerCase(Locale.ROOT) + ":" + shown(settle.name()))
        .with("charge_on", chargeOn == null ? null : SettingFormatter.statuses(chargeOn))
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
                shown(SettingFormatter.rate(limit.rate(), limit.algorithm())),
                shown(SettingFormatter.count(learned.rule().min(), limit)),
                shown(SettingFormatter.count(learned.rule().max(), limit)));
    return learned.isFollowing()
        ? bounds + ", and is now " + SettingFormatter.rate(learned.rate(), limit.algorithm())
        : bounds + ", once a running gateway has enough history";
  }

  private @Nullable String surge(Limit limit) {
    SurgeSettings settings = limit.surge();
    return settings == null
        ? null
        : "%s instead of %s, while many clients send %sx the mean over %s and the upstream is healthy"
            .formatted(
                shown(SettingFormatter.rate(settings.rate(), limit.algorithm())),
                shown(SettingFormatter.rate(limit.rate(), limit.algorithm())),
                BigDecimal.valueOf(settings.over()).stripTrailingZeros().toPlainString(),
                SettingFormatter.duration(settings.window()));
  }

  private StructuredOutput breaker(BreakerPolicy rule) {
    BreakerSettings settings = rule.settings();
    return new StructuredOutput()
        .with("watch", shown(rule.watch()))
        .with("window", SettingFormatter.window(settings.window()))
        .with("min_calls", settings.minCalls())
        .with("failure_on", SettingFormatter.statuses(rule.failureOn()))
        .with("open_when", settings.openWhen().stream().map(SettingFormatter::trigger).toList())
        .with("open_for", SettingFormatter.duration(settings.openFor()))
        .with("probes", settings.probes())
        .with("close_after", settings.closeAfter());
  }

  private String outcome(@Nullable Route route) {
    if (policy.server().acmeChallenges() != null && AcmeChallengePath.isAskedFor(request)) {
      return "served from acme_challenges, before any route";
    }
    if (preview.target() == null) {
      return "400: the target holds a space, a control byte, a broken escape or an unsafe dot segment";
    }
    AccessDenial denial = preview.access() == null ? null : preview.access().denial();
    if (denial != null) {
      return "%d: %s refuses it (%s)"
          .formatted(
              preview.denied() == RefusalReason.FORBIDDEN ? 403 : 401,
              denial.rule(),
              denial.cause().replace('_', ' '));
    }
    CompiledRoute compiledRoute = preview.route();
    if (CorsPreflights.isPreflight(preview)
        && compiledRoute != null
        && CorsPreflights.setsCors(compiledRoute.route())) {
      Route met = compiledRoute.route();
      if (met.cors() != null || !met.enabled() || met.maintenance() != null) {
        return "a preflight that Weir responds to itself";
      }
    }
    FixedResponse maintenance = route == null ? policy.maintenance() : route.maintenance();
    if (maintenance != null) {
      return maintenance.status() + ": under maintenance";
    }
    if (!preview.fillsTemplates()) {
      if (preview.access() != null && preview.access().isAmbiguous()) {
        return "400: its readings lead to routes with different access rules";
      }
      return route != null && route.redirect() != null
          ? "400: the request does not give the host of the redirect"
          : "400: a rewrite of this path would hold a dot segment";
    }
    for (LimitPreview seen : preview.limits()) {
      if (seen.keyMissing() && !seen.limit().limit().shadow()) {
        return "refused: it lacks the key of " + seen.limit().limit().fullName();
      }
    }
    boolean asks = preview.access() != null && preview.access().awaitsForwardAuth();
    String passed =
        (asks ? "if forward auth lets it in, " : "")
            + (preview.limits().isEmpty() ? "" : "within its limits, ");
    if (route == null) {
      return passed + "404: no route matches";
    }
    FixedResponse respond = route.respond();
    if (!route.enabled()) {
      boolean fallsBack =
          !CorsPreflights.isPreflight(preview)
              && route.fallbacks().stream().anyMatch(each -> route.answers(each, 503));
      return passed + (fallsBack ? "left to the fallbacks" : "503") + ": the route is off";
    }
    if (respond != null && respond.redirect() != null) {
      return passed
          + "redirected with "
          + respond.status()
          + " to "
          + shown(respond.redirect().text());
    }
    if (respond != null) {
      return passed + "Weir responds with " + respond.status();
    }
    return route.to().isEmpty()
        ? passed + "allowed, but the route has neither to nor respond"
        : passed + "forwarded to " + shown(route.to().get(preview.splitIndex()).upstream());
  }

  /** A value that came from the environment is shown as its reference. */
  private @Nullable String shown(@Nullable String value) {
    return value == null ? null : policy.shown(value);
  }
}
