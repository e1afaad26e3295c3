package dev.weir.embedded;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.policy.Copies;
import dev.weir.policy.Fallback;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.ServerSettings;
import dev.weir.request.Latin1Text;
import dev.weir.response.LimitNames;
import dev.weir.response.ResponseTemplate;
import dev.weir.response.StandardRefusal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One policy, compiled for an application. A flight stays with the edition that it started on. */
public final class EmbeddedPolicy {
  /** A route's answers. */
  record Replies(
      @Nullable ResponseTemplate respond,
      @Nullable ResponseTemplate fallback,
      @Nullable ResponseTemplate refusal,
      @Nullable ResponseTemplate maintenance,
      Map<String, String> headers) {}

  final Policy written;
  final LimitNames names;
  final boolean plainHeaders;
  final boolean ietfHeaders;
  private final CompiledPolicy plan;
  private final List<String> unhonoured;
  private final Map<String, CompiledRoute> routes = new HashMap<>();
  private final List<Replies> replies;
  private final Replies ofTopLevel;
  private final @Nullable ResponseTemplate[] limitRefusals;

  EmbeddedPolicy(Policy written, CompiledPolicy plan, List<String> unhonoured) {
    this.written = written;
    this.plan = plan;
    this.unhonoured = unhonoured;
    names = new LimitNames(plan);
    plainHeaders =
        written.serving().rateLimitHeaders().contains(ServerSettings.HeaderStyle.X_RATELIMIT);
    ietfHeaders = written.serving().rateLimitHeaders().contains(ServerSettings.HeaderStyle.IETF);
    plan.routes().forEach(route -> routes.put(route.route().name(), route));
    replies = plan.routes().stream().map(route -> compile(route.route())).toList();
    ofTopLevel =
        new Replies(
            null,
            null,
            word(written.refusal(), ResponseTemplate::refusal),
            word(written.maintenance(), ResponseTemplate::maintenance),
            sent(written.responseHeaders()));
    limitRefusals =
        plan.limits().stream()
            .map(limit -> word(limit.limit().refusal(), ResponseTemplate::refusal))
            .toArray(ResponseTemplate[]::new);
  }

  /** The policy without the limits that would have to read an application's request bodies. */
  static Policy forRequests(Policy policy) {
    return Copies.with(
        policy, "routes", policy.routes().stream().map(EmbeddedPolicy::withoutBodyKeys).toList());
  }

  private static Route withoutBodyKeys(Route route) {
    return Copies.with(
        route,
        "limits",
        route.limits().stream().filter(limit -> !UnsupportedRuleCheck.readsBody(limit)).toList());
  }

  /** The policy as it was loaded, with the rules that do not apply here. */
  public Policy written() {
    return written;
  }

  public CompiledPolicy plan() {
    return plan;
  }

  /** Each rule of the policy that does not hold here, or holds only in part. */
  public List<String> unhonoured() {
    return unhonoured;
  }

  CompiledRoute route(String name) {
    return requireNonNull(routes.get(name));
  }

  Replies replies(Ticket ticket) {
    CompiledRoute route = ticket.route();
    return route == null ? ofTopLevel : replies.get(route.index());
  }

  /** For a limit, the nearest {@code refusal}: its own, then the route's, then Weir's. */
  ResponseTemplate refusal(Ticket ticket) {
    return switch (ticket.reason()) {
      case MAINTENANCE -> requireNonNull(replies(ticket).maintenance);
      case OVER_LIMIT, MISSING_KEY -> {
        ResponseTemplate own = limitRefusals[ticket.limitAt(ticket.tightest()).index()];
        yield Objects.requireNonNullElse(
            own == null ? replies(ticket).refusal : own,
            ticket.reason() == Ticket.Reason.OVER_LIMIT
                ? ResponseTemplate.OVER_LIMIT
                : ResponseTemplate.MISSING_KEY);
      }
      default -> ResponseTemplate.of(StandardRefusal.of(ticket.reason()));
    };
  }

  private static Replies compile(Route route) {
    ResponseTemplate fallback = null;
    for (Fallback each : route.fallbacks()) {
      if (each instanceof Fallback.Respond respond) {
        fallback = ResponseTemplate.fixed(respond.reply());
      }
    }
    return new Replies(
        word(route.respond(), ResponseTemplate::fixed),
        fallback,
        word(route.refusal(), ResponseTemplate::refusal),
        word(route.maintenance(), ResponseTemplate::maintenance),
        sent(route.responseHeaders()));
  }

  private static @Nullable ResponseTemplate word(
      @Nullable FixedResponse reply, Function<FixedResponse, ResponseTemplate> how) {
    return reply == null ? null : how.apply(reply);
  }

  private static Map<String, String> sent(Map<String, String> written) {
    Map<String, String> headers = new LinkedHashMap<>();
    written.forEach((name, value) -> headers.put(name, Latin1Text.toBytes(value)));
    headers.values().removeIf(String::isEmpty);
    return headers;
  }
}
