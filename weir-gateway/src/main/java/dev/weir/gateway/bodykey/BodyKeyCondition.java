package dev.weir.gateway.bodykey;

import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.TrustedProxies;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.ClientAddressResolver;
import dev.weir.route.ConditionMatcher;
import dev.weir.route.ResolvedClientOrigin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a request's header section whether any limit wants a key from its body. The client may
 * not be known until its token is verified, so it is taken to be one that the limit applies to.
 */
public final class BodyKeyCondition {
  /** Which kind of limit asks, at most. */
  public enum LimitKind {
    NONE,
    SHADOW,
    ENFORCED
  }

  private record KeyConsumer(
      @Nullable ConditionMatcher when,
      @Nullable String client,
      @Nullable ConditionMatcher unless,
      boolean shadow) {
    static KeyConsumer of(Limit limit) {
      MatchConditions when = limit.when();
      MatchConditions unless = limit.unless();
      return new KeyConsumer(
          when == null ? null : new ConditionMatcher(when),
          when == null ? null : when.clients().stream().findFirst().orElse(null),
          unless == null ? null : new ConditionMatcher(unless),
          limit.shadow());
    }

    boolean asks(RequestView request, RequestTarget target, ResolvedClientOrigin origin) {
      return (when == null || when.mayMatch(request, target, origin, client))
          && (unless == null || !unless.surelyMatches(request, target, origin, null));
    }
  }

  private final List<KeyConsumer> consumers;
  private final ClientAddressResolver addresses;

  public BodyKeyCondition(List<Limit> limits, TrustedProxies proxies) {
    addresses = new ClientAddressResolver(proxies);
    consumers =
        limits.stream()
            .filter(
                limit ->
                    limit.per().stream()
                        .anyMatch(part -> part.kind() == RequestAttribute.AttributeKind.BODY))
            .map(KeyConsumer::of)
            .toList();
  }

  public LimitKind of(RequestView request, RequestTarget target) {
    ResolvedClientOrigin origin = addresses.origin(request);
    LimitKind need = LimitKind.NONE;
    for (KeyConsumer consumer : consumers) {
      if (need != LimitKind.ENFORCED && consumer.asks(request, target, origin)) {
        need = consumer.shadow() ? LimitKind.SHADOW : LimitKind.ENFORCED;
      }
    }
    return need;
  }
}
