package dev.weir.policy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How clients are named.
 *
 * @param from the first of these that a request has names its client
 * @param plan where the plan is read for a client that {@code known} gives none
 */
public record ClientSettings(
    List<RequestAttribute> from,
    @Nullable RequestAttribute plan,
    Map<String, KnownClient> known,
    @Nullable JwtSettings jwt,
    @Nullable SqlSettings sql) {
  /** Every place that a client's name or plan is read from. */
  public List<RequestAttribute> sources() {
    return Stream.concat(from.stream(), Stream.ofNullable(plan)).toList();
  }

  /**
   * A database that holds more clients.
   *
   * @param baseLimitFor the full names of the limits whose count a row's {@code base_limit}
   *     replaces
   */
  public record SqlSettings(
      String url,
      @Nullable String user,
      @Nullable String password,
      String query,
      Duration every,
      Set<String> baseLimitFor,
      Redactor redactor) {
    @Override
    public String toString() {
      return "Sql[hidden]";
    }
  }

  /**
   * A client that the policy names.
   *
   * @param apiKeyHashes the SHA-256 of each key, in lower-case hex
   * @param rates its own allowances, by the limit's full name
   */
  public record KnownClient(
      String name,
      List<String> apiKeyHashes,
      @Nullable String plan,
      double weight,
      int priority,
      Map<String, RateOverride> rates) {}
}
