package dev.weir.gateway.bodykey;

import dev.weir.policy.Conditions;
import dev.weir.policy.Limit;
import dev.weir.policy.Source;
import dev.weir.policy.TrustedProxies;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.route.CallerAddresses;
import dev.weir.route.Matcher;
import dev.weir.route.Origin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a request's head whether any limit wants a key from its body. The client may not be
 * known until its token is verified, so it is taken to be one that the limit applies to.
 */
public final class KeyNeed {
  /** Which kind of limit asks, at most. */
  public enum By {
    NONE,
    SHADOW,
    ENFORCED
  }

  private record Asker(
      @Nullable Matcher when, @Nullable String client, @Nullable Matcher unless, boolean shadow) {
    static Asker of(Limit limit) {
      Conditions when = limit.when();
      Conditions unless = limit.unless();
      return new Asker(
          when == null ? null : new Matcher(when),
          when == null ? null : when.clients().stream().findFirst().orElse(null),
          unless == null ? null : new Matcher(unless),
          limit.shadow());
    }

    boolean asks(Request request, Target target, Origin origin) {
      return (when == null || when.mayMatch(request, target, origin, client))
          && (unless == null || !unless.surelyMatches(request, target, origin, null));
    }
  }

  private final List<Asker> askers;
  private final CallerAddresses addresses;

  public KeyNeed(List<Limit> limits, TrustedProxies proxies) {
    addresses = new CallerAddresses(proxies);
    askers =
        limits.stream()
            .filter(limit -> limit.per().stream().anyMatch(part -> part.kind() == Source.Kind.BODY))
            .map(Asker::of)
            .toList();
  }

  public By of(Request request, Target target) {
    Origin origin = addresses.origin(request);
    By need = By.NONE;
    for (Asker asker : askers) {
      if (need != By.ENFORCED && asker.asks(request, target, origin)) {
        need = asker.shadow() ? By.SHADOW : By.ENFORCED;
      }
    }
    return need;
  }
}
