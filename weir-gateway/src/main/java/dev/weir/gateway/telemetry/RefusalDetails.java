package dev.weir.gateway.telemetry;

import dev.weir.access.AccessDenial;
import dev.weir.engine.admission.AccessCheck;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.policy.Limit;
import dev.weir.policy.RequestAttribute;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Why Weir refused a request or answered it from a fallback, as spans and the decision log both say
 * it. It holds nothing of a client's, so a policy allows only so many different ones.
 *
 * @param route its name, or empty
 * @param policy the name of the limit, upstream or route whose rule applied
 * @param cause of a refusal by an access rule
 */
record RefusalDetails(RefusalType type, String route, String policy, @Nullable String cause) {
  enum RefusalType {
    RATE_LIMIT("rate_limit", "limit_spent"),
    MISSING_KEY("missing_key", "key_missing"),
    UNAUTHENTICATED("unauthenticated", "filter"),
    DENIED("access_denied", "filter"),
    BREAKER("circuit_breaker_open", "breaker_open"),
    SHED("load_shed", "upstream_overloaded"),
    OFF("route_off", "switched_off"),
    MAINTENANCE("maintenance", "maintenance"),
    STORE_AWAY("store_away", "on_failure"),
    TOKENS_BUSY("tokens_busy", "token_queue_full"),
    OVERLOADED("gateway_overloaded", "resource_budget"),
    UPSTREAM_FAILED("upstream_failed", "upstream_failure");

    final String label;
    private final String trigger;

    RefusalType(String label, String trigger) {
      this.label = label;
      this.trigger = trigger;
    }
  }

  /** Null if the request was neither refused nor given to a fallback. */
  static @Nullable RefusalDetails of(CompletedRequest served) {
    RefusalType type = type(served);
    if (type == null) {
      return null;
    }
    Ticket ticket = served.ticket();
    CompiledRoute route = ticket.route();
    String policy = served.routeName();
    AccessDenial denial = denial(served);
    if (served.outcome() == RequestOutcome.REFUSED) {
      policy = limit(served).fullName();
    } else if (denial != null) {
      policy = denial.rule();
    } else if (route != null
        && !route.route().to().isEmpty()
        && (type == RefusalType.SHED || type == RefusalType.UPSTREAM_FAILED)) {
      policy = route.route().to().get(ticket.context().splitIndex()).upstream();
    }
    return new RefusalDetails(
        type, served.routeName(), policy, denial == null ? null : denial.cause());
  }

  /** For a limit, what it counts by; otherwise a word for the cause. */
  String triggeredBy(CompletedRequest served) {
    if (served.outcome() != RequestOutcome.REFUSED) {
      return cause == null ? type.trigger : cause;
    }
    Limit limit = limit(served);
    return limit.per().isEmpty()
        ? "total"
        : limit.per().stream().map(RequestAttribute::label).collect(Collectors.joining(","));
  }

  /** The same as a sentence. */
  String condition(CompletedRequest served) {
    return switch (type) {
      case RATE_LIMIT -> "limit %s is spent, counted by %s".formatted(policy, triggeredBy(served));
      case MISSING_KEY -> "limit %s needs %s".formatted(policy, triggeredBy(served));
      case UNAUTHENTICATED, DENIED -> "%s refused it: %s".formatted(policy, triggeredBy(served));
      case BREAKER -> "the breaker is open";
      case SHED -> "upstream %s is overloaded".formatted(policy);
      case OFF -> "the route is switched off";
      case MAINTENANCE -> "maintenance is on";
      case STORE_AWAY -> "the store is unavailable, and a limit says on_failure: refuse";
      case TOKENS_BUSY -> "too many tokens wait to be verified";
      case OVERLOADED -> "the gateway is short of memory or connections";
      case UPSTREAM_FAILED -> "upstream %s failed".formatted(policy);
    };
  }

  private static @Nullable AccessDenial denial(CompletedRequest served) {
    AccessCheck access = served.ticket().context().access();
    return access == null ? null : access.denial();
  }

  private static Limit limit(CompletedRequest served) {
    return served.ticket().decision().limitAt(served.ticket().decision().tightest()).limit();
  }

  private static @Nullable RefusalType type(CompletedRequest served) {
    return switch (served.outcome()) {
      case ALLOWED, FAILED, INVALID, UNROUTED, CANCELLED -> null;
      case OVERLOADED -> RefusalType.OVERLOADED;
      case UNAUTHENTICATED -> RefusalType.UNAUTHENTICATED;
      case DENIED -> RefusalType.DENIED;
      default ->
          served.ticket().decision().hasReason()
              ? type(served.ticket().decision().reason())
              : RefusalType.UPSTREAM_FAILED;
    };
  }

  private static @Nullable RefusalType type(RefusalReason reason) {
    return switch (reason) {
      case OVER_LIMIT -> RefusalType.RATE_LIMIT;
      case MISSING_KEY -> RefusalType.MISSING_KEY;
      case BREAKER_OPEN -> RefusalType.BREAKER;
      case SHED -> RefusalType.SHED;
      case ROUTE_OFF -> RefusalType.OFF;
      case MAINTENANCE -> RefusalType.MAINTENANCE;
      case STORE_UNAVAILABLE -> RefusalType.STORE_AWAY;
      case TOKENS_BUSY -> RefusalType.TOKENS_BUSY;
      case UNAUTHENTICATED -> RefusalType.UNAUTHENTICATED;
      case FORBIDDEN -> RefusalType.DENIED;
      case BAD_TARGET -> null;
    };
  }
}
