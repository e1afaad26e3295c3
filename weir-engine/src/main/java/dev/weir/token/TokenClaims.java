package dev.weir.token;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What came of a request's token.
 *
 * @param values the claims that the policy reads, as text; none unless the token is good
 * @param members the items of those that are lists, or scopes with spaces between them
 */
public record TokenClaims(
    Status status, Map<String, String> values, Map<String, List<String>> members) {
  /** Among the names that a policy reads, this stands for all of a token's. */
  public static final String EVERY_CLAIM = "*";

  public static final TokenClaims NONE = of(Status.ABSENT);

  /** Whether a token is believed, and if not, why. */
  public enum Status {
    GOOD,
    ABSENT,
    /** The request has several, and Weir cannot know which one the backend will believe. */
    AMBIGUOUS,
    MALFORMED,
    WRONG_ALGORITHM,
    WRONG_ISSUER,
    WRONG_AUDIENCE,
    NO_EXPIRY,
    EXPIRED,
    NOT_YET_VALID,
    UNKNOWN_KEY,
    BAD_SIGNATURE,
    /** Too many tokens were waiting for this one to be looked at. */
    TOO_BUSY
  }

  public static TokenClaims of(Status fault) {
    return new TokenClaims(fault, Map.of(), Map.of());
  }

  /** Whether the claim is one of these, or has one among its members. */
  public boolean containsAny(String name, List<String> wanted) {
    List<String> items = members.get(name);
    String value = values.get(name);
    return items != null
        ? !Collections.disjoint(items, wanted)
        : value != null && wanted.contains(value);
  }

  public @Nullable String get(String name) {
    return values.get(name);
  }
}
