package dev.weir.access;

import dev.weir.identity.LimitKeyInputs;
import dev.weir.policy.AccessPolicy.AccessRule;
import dev.weir.route.ResolvedClientOrigin;
import dev.weir.token.TokenClaims;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One {@code allow} or {@code deny}. Each method looks for a key whose test gives {@code wanted}: a
 * key that holds refuses under {@code deny}, and one that does not hold under {@code allow}.
 */
final class CompiledAccessRule {
  private final AccessRule rule;
  private final @Nullable IpSet ips;
  private final @Nullable AutoReloadingFile<IpSet> file;

  CompiledAccessRule(AccessRule rule, @Nullable AutoReloadingFile<IpSet> file) {
    this.rule = rule;
    this.ips = rule.ips().isEmpty() ? null : IpSet.of(rule.ips());
    this.file = file;
  }

  /** A proxy that names no client could be passing on anyone, so its own address allows nothing. */
  @Nullable AccessDenial findByAddress(ResolvedClientOrigin origin, boolean wanted) {
    boolean counts = wanted || !origin.isProxy();
    if (ips != null && (counts && ips.contains(origin.address())) == wanted) {
      return by("ips");
    }
    return file != null && (counts && file.get().contains(origin.address())) == wanted
        ? by("ips_file")
        : null;
  }

  /** A request that gives several names or tokens is taken to have the one that is refused. */
  @Nullable AccessDenial findByIdentity(LimitKeyInputs request, boolean wanted) {
    if (!rule.clients().isEmpty()
        && refuses(rule.clients(), request.client().name(), request, wanted)) {
      return by("clients");
    }
    if (!rule.plans().isEmpty()
        && refuses(rule.plans(), request.client().plan(), request, wanted)) {
      return by("plans");
    }
    TokenClaims claims = request.claims();
    for (Map.Entry<String, List<String>> claim : rule.claims().entrySet()) {
      if (claims.status() == TokenClaims.Status.AMBIGUOUS
          || claims.containsAny(claim.getKey(), claim.getValue()) == wanted) {
        return by("claims");
      }
    }
    return null;
  }

  private static boolean refuses(
      Set<String> listed, @Nullable String value, LimitKeyInputs request, boolean wanted) {
    return request.client().isAmbiguous() || (value != null && listed.contains(value)) == wanted;
  }

  private AccessDenial by(String key) {
    return new AccessDenial(rule.name(), key);
  }
}
