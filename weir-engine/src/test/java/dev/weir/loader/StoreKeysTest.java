package dev.weir.loader;

import static dev.weir.loader.Policies.errors;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreKeysTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis: "redis://:hunter2/x@cache"             | 1:17: redis: has a '/', '?' or '#' before
          redis: [redis://a, "redis://:hunter2@b"]      | 1:10: redis: must be URLs of one store
          redis: redis://a, ca: ca.pem                  | 1:28: 'ca' is for TLS
          redis: redis://a, prefix: "{shop}"            | 1:36: prefix: may hold
          """)
  void aStoreThatCannotWorkIsOneErrorWithNoPassword(String keys, String error) {
    assertThat(errors("store: { " + keys + " }"))
        .singleElement()
        .asString()
        .startsWith(error)
        .doesNotContain("hunter2");
  }
}
