package dev.weir.embedded;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.ServerSettings;
import dev.weir.response.EncodedLimitNames;
import dev.weir.response.RefusalResponses;
import dev.weir.response.ResponseTemplate;
import dev.weir.template.TextTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One policy, compiled for an application. A call stays with the policy that it started on. */
public final class EmbeddedPolicy {
  /** A route's responses. */
  record RouteResponses(
      @Nullable ResponseTemplate respond,
      @Nullable ResponseTemplate fallback,
      List<ResponseTemplate.HeaderTemplate> headers) {}

  final Policy written;
  final EncodedLimitNames names;
  final RefusalResponses<ResponseTemplate> refusals;
  final boolean plainHeaders;
  final boolean ietfHeaders;
  private final CompiledPolicy compiled;
  private final List<String> unsupportedRules;
  private final Map<String, CompiledRoute> routes = new HashMap<>();
  private final List<RouteResponses> responses;
  private final RouteResponses ofTopLevel;

  EmbeddedPolicy(Policy written, CompiledPolicy compiled, List<String> unsupportedRules) {
    this.written = written;
    this.compiled = compiled;
    this.unsupportedRules = unsupportedRules;
    names = new EncodedLimitNames(compiled);
    plainHeaders =
        written.server().rateLimitHeaders().contains(ServerSettings.HeaderStyle.X_RATELIMIT);
    ietfHeaders = written.server().rateLimitHeaders().contains(ServerSettings.HeaderStyle.IETF);
    compiled.routes().forEach(route -> routes.put(route.route().name(), route));
    responses = compiled.routes().stream().map(route -> compile(route.route())).toList();
    ofTopLevel = new RouteResponses(null, null, sent(written.responseHeaders()));

    refusals = new RefusalResponses<>(compiled, template -> template);
  }

  /** The policy without the limits that would have to read an application's request bodies. */
  static Policy forRequests(Policy policy) {
    return policy.withEachRoute(EmbeddedPolicy::withoutBodyKeys);
  }

  private static Route withoutBodyKeys(Route route) {
    return route.withLimits(
        route.limits().stream().filter(limit -> !UnsupportedRuleCheck.readsBody(limit)).toList());
  }

  /** The policy as it was loaded, with the rules that do not apply here. */
  public Policy written() {
    return written;
  }

  public CompiledPolicy compiled() {
    return compiled;
  }

  /** Each rule of the policy that does not hold here, or holds only in part. */
  public List<String> unsupportedRules() {
    return unsupportedRules;
  }

  CompiledRoute route(String name) {
    return requireNonNull(routes.get(name));
  }

  RouteResponses responses(Ticket ticket) {
    CompiledRoute route = ticket.route();
    return route == null ? ofTopLevel : responses.get(route.index());
  }

  private static RouteResponses compile(Route route) {
    ResponseTemplate fallback = null;
    for (Fallback each : route.fallbacks()) {
      if (fallback == null && each instanceof Fallback.Fixed respond && route.answers(each, 503)) {
        fallback = ResponseTemplate.fixed(respond.response());
      }
    }
    return new RouteResponses(
        route.respond() == null ? null : ResponseTemplate.fixed(route.respond()),
        fallback,
        sent(route.responseHeaders()));
  }

  private static List<ResponseTemplate.HeaderTemplate> sent(Map<String, String> written) {
    return written.entrySet().stream()
        .filter(header -> !header.getValue().isEmpty())
        .map(
            header ->
                new ResponseTemplate.HeaderTemplate(
                    header.getKey(), TextTemplate.ofRequest(header.getValue())))
        .toList();
  }
}
