package dev.weir.identity;

import dev.weir.policy.AccessPolicy;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.JwtSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.reload.ReloadTransaction;
import dev.weir.template.Placeholder;
import dev.weir.time.Clock;
import dev.weir.token.CachingJwtVerifier;
import dev.weir.token.TokenClaims;
import dev.weir.token.TokenService;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What is known of clients beyond the policy, and outlives it: tokens, and a database's rows. */
public final class ClientIdentitySources {
  private final TokenService tokens;
  private volatile @Nullable ClientTable table;

  public ClientIdentitySources(Clock clock, Consumer<String> warnings) {
    this.tokens = new TokenService(clock, warnings);
  }

  public TokenService tokens() {
    return tokens;
  }

  /** Gives every plan these rows of {@code clients.sql}, from its next request on. */
  public void setTable(@Nullable ClientTable table) {
    this.table = table;
  }

  /** Compiles a policy's {@code clients} and {@code jwt}. */
  public ClientDirectory directory(Policy policy, ReloadTransaction reload) {
    ClientSettings clients = policy.clients();
    JwtSettings jwt = clients.jwt();
    CachingJwtVerifier verifier =
        tokens.prepare(jwt, jwt == null ? Set.of() : claimNames(policy), reload);
    TokenReader reader = jwt == null || verifier == null ? null : new TokenReader(jwt, verifier);
    return new ClientDirectory(clients, reader, () -> table);
  }

  private static Set<String> claimNames(Policy policy) {
    List<RequestAttribute> sources = new ArrayList<>(policy.clients().sources());
    policy.limits().forEach(limit -> sources.addAll(limit.per()));
    policy.routes().forEach(route -> route.limits().forEach(limit -> sources.addAll(limit.per())));
    Set<String> names = new HashSet<>();
    for (RequestAttribute source : sources) {
      if (source.kind() == RequestAttribute.AttributeKind.CLAIM) {
        names.add(source.name());
      }
    }
    policy.routes().stream()
        .flatMap(Route::placeholders)
        .filter(placeholder -> placeholder.kind() == Placeholder.PlaceholderKind.CLAIM)
        .forEach(claim -> names.add(claim.name()));
    policy.accessPolicies().stream()
        .flatMap(AccessPolicy::rules)
        .forEach(rule -> names.addAll(rule.claims().keySet()));
    if (policy.routes().stream().anyMatch(route -> !route.filters().isEmpty())) {
      names.add(TokenClaims.EVERY_CLAIM);
    }
    return names;
  }
}
