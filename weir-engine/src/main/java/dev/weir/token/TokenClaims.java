package dev.weir.token;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What came of a request's token.
 *
 * @param values the claims that the policy reads, as text; none unless the token is good
 */
public record TokenClaims(Status status, Map<String, String> values) {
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
    return new TokenClaims(fault, Map.of());
  }

  public @Nullable String get(String name) {
    return values.get(name);
  }
}
