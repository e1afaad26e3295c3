package dev.weir.policy;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How callers are named.
 *
 * @param from the first of these that a request has names its client
 * @param plan where the plan is read for a client that {@code known} gives none
 */
public record Clients(List<Source> from, @Nullable Source plan, Map<String, Client> known) {
  /**
   * A client that the policy names.
   *
   * @param apiKeyHashes the SHA-256 of each key, in lower-case hex
   * @param rates its own allowances, by the limit's full name
   */
  public record Client(
      String name,
      List<String> apiKeyHashes,
      @Nullable String plan,
      double weight,
      Map<String, Allowance> rates) {}
}
