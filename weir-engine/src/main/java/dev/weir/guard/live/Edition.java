package dev.weir.guard.live;

import static java.util.Objects.requireNonNull;

import dev.weir.answer.LimitNames;
import dev.weir.answer.Refusal;
import dev.weir.answer.Wording;
import dev.weir.engine.Plan;
import dev.weir.engine.RoutePlan;
import dev.weir.engine.Ticket;
import dev.weir.policy.Copies;
import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Reply;
import dev.weir.policy.Route;
import dev.weir.policy.Serving;
import dev.weir.request.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One policy, compiled for an application. A flight stays with the edition that it started on. */
public final class Edition {
  /** A route's answers. */
  record Replies(
      @Nullable Wording respond,
      @Nullable Wording fallback,
      @Nullable Wording refusal,
      @Nullable Wording maintenance,
      Map<String, String> headers) {}

  final Policy written;
  final LimitNames names;
  final boolean plainHeaders;
  final boolean ietfHeaders;
  private final Plan plan;
  private final List<String> unhonoured;
  private final Map<String, RoutePlan> routes = new HashMap<>();
  private final List<Replies> replies;
  private final Replies ofTopLevel;
  private final @Nullable Wording[] limitRefusals;

  Edition(Policy written, Plan plan, List<String> unhonoured) {
    this.written = written;
    this.plan = plan;
    this.unhonoured = unhonoured;
    names = new LimitNames(plan);
    plainHeaders = written.serving().rateLimitHeaders().contains(Serving.HeaderStyle.X_RATELIMIT);
    ietfHeaders = written.serving().rateLimitHeaders().contains(Serving.HeaderStyle.IETF);
    plan.routes().forEach(route -> routes.put(route.route().name(), route));
    replies = plan.routes().stream().map(route -> compile(route.route())).toList();
    ofTopLevel =
        new Replies(
            null,
            null,
            word(written.refusal(), Wording::refusal),
            word(written.maintenance(), Wording::maintenance),
            sent(written.responseHeaders()));
    limitRefusals =
        plan.limits().stream()
            .map(limit -> word(limit.limit().refusal(), Wording::refusal))
            .toArray(Wording[]::new);
  }

  /** The policy without the limits that would have to read an application's request bodies. */
  static Policy forRequests(Policy policy) {
    return Copies.with(
        policy, "routes", policy.routes().stream().map(Edition::withoutBodyKeys).toList());
  }

  private static Route withoutBodyKeys(Route route) {
    return Copies.with(
        route,
        "limits",
        route.limits().stream().filter(limit -> !Unhonoured.readsBody(limit)).toList());
  }

  public Plan plan() {
    return plan;
  }

  /** Each rule of the policy that does not hold here, or holds only in part. */
  public List<String> unhonoured() {
    return unhonoured;
  }

  RoutePlan route(String name) {
    return requireNonNull(routes.get(name));
  }

  Replies replies(Ticket ticket) {
    RoutePlan route = ticket.route();
    return route == null ? ofTopLevel : replies.get(route.index());
  }

  /** For a limit, the nearest {@code refusal}: its own, then the route's, then Weir's. */
  Wording refusal(Ticket ticket) {
    return switch (ticket.reason()) {
      case MAINTENANCE -> requireNonNull(replies(ticket).maintenance);
      case OVER_LIMIT, MISSING_KEY -> {
        Wording own = limitRefusals[ticket.limitAt(ticket.tightest()).index()];
        yield Objects.requireNonNullElse(
            own == null ? replies(ticket).refusal : own,
            ticket.reason() == Ticket.Reason.OVER_LIMIT ? Wording.OVER_LIMIT : Wording.MISSING_KEY);
      }
      default -> Wording.of(Refusal.of(ticket.reason()));
    };
  }

  private static Replies compile(Route route) {
    Wording fallback = null;
    for (Fallback each : route.fallbacks()) {
      if (each instanceof Fallback.Respond respond) {
        fallback = Wording.fixed(respond.reply());
      }
    }
    return new Replies(
        word(route.respond(), Wording::fixed),
        fallback,
        word(route.refusal(), Wording::refusal),
        word(route.maintenance(), Wording::maintenance),
        sent(route.responseHeaders()));
  }

  private static @Nullable Wording word(@Nullable Reply reply, Function<Reply, Wording> how) {
    return reply == null ? null : how.apply(reply);
  }

  private static Map<String, String> sent(Map<String, String> written) {
    Map<String, String> headers = new LinkedHashMap<>();
    written.forEach((name, value) -> headers.put(name, Text.toBytes(value)));
    headers.values().removeIf(String::isEmpty);
    return headers;
  }
}
