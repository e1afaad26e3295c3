package dev.weir.loader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.policy.JwtSettings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JwtKeysTest {
  private static final String SECRET = "secret: 0123456789abcdef0123456789abcdef";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        SECRET + ", audience: shop | needs 'issuer'",
        SECRET + ", issuer: id | 'audience: any'",
        "jwks: 'https://id.example/keys', issuer: id | needs 'audience'",
        SECRET + ", issuer: id, audience: [] | audience",
        SECRET + ", issuer: [id, any], audience: shop | cannot be combined with other values"
      })
  void aCheckIsNeverSkippedByOversight(String keys, String cause) {
    assertThat(Policies.errors("jwt: { " + keys + " }")).singleElement().asString().contains(cause);
  }

  @Test
  void anySkipsThatCheckAlone() {
    JwtSettings jwt =
        Policies.policy("jwt: { " + SECRET + ", issuer: id, audience: any }").clients().jwt();
    assertThat(jwt.issuers()).containsExactly("id");
    assertThat(jwt.audiences()).isEmpty();
    assertThat(jwt.requiresExpiry()).isTrue();
  }
}
