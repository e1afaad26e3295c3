package dev.weir.gateway.proxy;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.filter.HeaderChanges;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHandler;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.response.CompiledResponse;
import dev.weir.gateway.response.RateLimitHeaders;
import dev.weir.gateway.telemetry.Telemetry;
import dev.weir.plugin.UpstreamRef;
import dev.weir.request.AcmeChallengePath;
import dev.weir.response.EncodedLimitNames;
import dev.weir.response.RefusalResponses;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One policy, compiled for serving. A request stays with the config that it started on. */
public final class CompiledConfig implements RequestHandler {
  final CompiledPolicy compiledPolicy;
  final GatewayMeters meters;
  final Telemetry telemetry;
  final EncodedLimitNames limitNames;
  final RefusalResponses<CompiledResponse> refusals;
  final RateLimitHeaders rateLimitHeaders;
  final ForwardingLoopGuard forwardingLimits = new ForwardingLoopGuard();
  private final GatewayLiveState parts;
  private final RouteConfig[] routes;
  private final RouteConfig unrouted;
  private final Map<String, UpstreamTarget> upstreams;
  private final HeaderChanges topLevelHeaders;
  private final @Nullable ExchangeMode acme;

  /** The header that gives the client's address, which only a trusted proxy may send. */
  final String addressHeader;

  public CompiledConfig(CompiledPolicy compiledPolicy, GatewayLiveState parts) {
    this.compiledPolicy = compiledPolicy;
    this.meters = parts.meters();
    this.telemetry = parts.telemetry();
    this.parts = parts;
    this.limitNames = new EncodedLimitNames(compiledPolicy);
    this.rateLimitHeaders =
        new RateLimitHeaders(compiledPolicy.policy().server().rateLimitHeaders(), limitNames);
    RouteCompiler compiler = new RouteCompiler(compiledPolicy.policy(), parts);
    this.routes =
        compiledPolicy.routes().stream().map(compiler::compile).toArray(RouteConfig[]::new);
    this.unrouted = compiler.compileUnrouted();
    this.upstreams = compiler.upstreams();
    this.topLevelHeaders = HeaderChanges.ofResponse(compiledPolicy.policy().responseHeaders());
    Path acmeRoot = compiledPolicy.policy().server().acmeChallenges();
    this.acme = acmeRoot == null ? null : new ExchangeMode.AcmeChallenge(acmeRoot);
    this.addressHeader = compiledPolicy.policy().trustedProxies().header();
    this.refusals = new RefusalResponses<>(compiledPolicy, CompiledResponse::new);
  }

  public GatewayLiveState parts() {
    return parts;
  }

  public CompiledPolicy compiledPolicy() {
    return compiledPolicy;
  }

  @Override
  public void serve(RequestHead request, ClientStream client) {
    ExchangeMode mode =
        acme != null && AcmeChallengePath.isAskedFor(request) ? acme : ExchangeMode.CLIENT;
    new Exchange(this, request, client, mode).start();
  }

  /** Judges a request that another proxy holds. */
  public void decide(RequestHead request, DecisionServiceClient decisionClient) {
    new Exchange(this, request, decisionClient, new ExchangeMode.DecisionOnly(decisionClient))
        .start();
  }

  @Override
  public void reject(ProblemResponse problem, ClientStream client) {
    unrouted.meter.record(client.loop(), problem.status(), RequestOutcome.of(problem), 0);
    ResponseWriter.reject(problem, topLevelHeaders, client);
  }

  /** An upstream that a fallback or a filter's settings name. */
  UpstreamTarget upstream(UpstreamRef reference) {
    UpstreamTarget target = upstreams.get(reference.name());
    if (target == null) {
      throw new IllegalArgumentException("An UpstreamRef must come from the filter's settings");
    }
    return target;
  }

  RouteConfig route(Ticket ticket) {
    CompiledRoute route = ticket.route();
    return route == null ? unrouted : routes[route.index()];
  }
}
