package dev.weir.policy;

import com.google.re2j.Pattern;
import dev.weir.request.IpNetwork;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a request must look like to meet a route, a {@code when} or an {@code unless}. All parts
 * must hold, and an empty part always does.
 *
 * @param paths patterns as written, any of which may match
 * @param regex the whole path's pattern, as written
 * @param hosts lower-case names, which may start with {@code *.}
 * @param methods in upper case
 * @param headers by lower-case name
 * @param clients client names; never set on a route
 * @param scheme {@code http} or {@code https}; null for either
 */
public record MatchConditions(
    List<String> paths,
    @Nullable String regex,
    boolean caseSensitive,
    List<String> hosts,
    Set<String> methods,
    List<IpNetwork> ips,
    Map<String, ValueTest> headers,
    Map<String, ValueTest> query,
    Set<String> clients,
    @Nullable String scheme) {

  /** Those of a route that says {@code in_code}. No request has their method. */
  public static final MatchConditions IN_CODE = ofNoRequest("in code");

  /** The {@code when} of the abuse limit, which the engine decides by the client's flag. */
  public static final MatchConditions FLAGGED = ofNoRequest("while flagged");

  private static MatchConditions ofNoRequest(String method) {
    return new MatchConditions(
        List.of(),
        null,
        false,
        List.of(),
        Set.of(method),
        List.of(),
        Map.of(),
        Map.of(),
        Set.of(),
        null);
  }

  /** What a header or a query parameter must be. */
  public sealed interface ValueTest {}

  public record Equals(String value) implements ValueTest {}

  /** The whole value matches. */
  public record Matches(Pattern regex) implements ValueTest {}

  public record Present(boolean present) implements ValueTest {}
}
