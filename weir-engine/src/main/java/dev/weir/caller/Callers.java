package dev.weir.caller;

import dev.weir.policy.Clients;
import dev.weir.policy.Jwt;
import dev.weir.policy.Policy;
import dev.weir.policy.Source;
import dev.weir.time.Clock;
import dev.weir.token.Tokens;
import dev.weir.token.Verifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What is known of callers beyond the policy, and outlives it: tokens, and a database's rows. */
public final class Callers {
  private final Tokens tokens;
  private volatile @Nullable ClientTable table;

  public Callers(Clock clock, Consumer<String> warnings) {
    this.tokens = new Tokens(clock, warnings);
  }

  public Tokens tokens() {
    return tokens;
  }

  /** Gives every plan these rows of {@code clients.sql}, from its next request on. */
  public void setTable(@Nullable ClientTable table) {
    this.table = table;
  }

  /** Compiles a policy's {@code clients} and {@code jwt}. */
  public ClientDirectory directory(Policy policy) {
    Clients clients = policy.clients();
    Jwt jwt = clients.jwt();
    Verifier verifier = tokens.apply(jwt, jwt == null ? Set.of() : claimNames(policy));
    TokenReader reader = jwt == null || verifier == null ? null : new TokenReader(jwt, verifier);
    return new ClientDirectory(clients, reader, () -> table);
  }

  private static Set<String> claimNames(Policy policy) {
    List<Source> sources = new ArrayList<>(policy.clients().sources());
    policy.limits().forEach(limit -> sources.addAll(limit.per()));
    policy.routes().forEach(route -> route.limits().forEach(limit -> sources.addAll(limit.per())));
    Set<String> names = new HashSet<>();
    for (Source source : sources) {
      if (source.kind() == Source.Kind.CLAIM) {
        names.add(source.name());
      }
    }
    return names;
  }
}
