package dev.weir.policy;

import java.net.URI;
import java.nio.file.Path;
import java.security.PublicKey;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which tokens are believed.
 *
 * @param issuers none for any
 * @param audiences none for any
 * @param requiresExpiry whether a token without {@code exp} is disbelieved
 * @param algorithms none for all that fit the keys
 * @param from the first of these that holds a token gives the request's
 */
public record JwtSettings(
    KeyProvider keys,
    List<String> issuers,
    List<String> audiences,
    boolean requiresExpiry,
    List<String> algorithms,
    List<RequestAttribute> from,
    Duration leeway) {

  /** Where the keys that verify tokens come from. */
  public sealed interface KeyProvider {}

  public record Jwks(URI url, Redactor redactor) implements KeyProvider {}

  /**
   * Keys in PEM.
   *
   * @param file where they were read, or null if the policy holds them
   */
  public record Pem(List<PublicKey> keys, @Nullable Path file) implements KeyProvider {}

  public record Secret(String text) implements KeyProvider {
    @Override
    public String toString() {
      return "Secret[hidden]";
    }
  }
}
