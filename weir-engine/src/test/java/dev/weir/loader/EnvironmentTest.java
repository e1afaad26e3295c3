package dev.weir.loader;

import static dev.weir.loader.Policies.errors;
import static dev.weir.loader.Policies.loaded;
import static dev.weir.loader.Policies.policy;
import static dev.weir.loader.Policies.resource;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvironmentTest {
  private static String text(String value, Map<String, String> env) {
    return loaded("routes: { a: { respond: { text: '" + value + "' } } }", env)
        .policy()
        .routes()
        .get(0)
        .respond()
        .text();
  }

  @ParameterizedTest
  @CsvSource({
    "a${SET}b${SET}, axbx",
    "${SET:-d}, x",
    "${UNSET:-d:e}, d:e",
    "${EMPTY:-d}, d",
    "a${EMPTY}, a",
    "$${SET}, ${SET}",
    "$5 $$ $SET, $5 $$ $SET",
    "${NESTED}, ${SET} $1"
  })
  void aReferenceIsReplacedOnce(String written, String expanded) {
    assertThat(text(written, Map.of("SET", "x", "EMPTY", "", "NESTED", "${SET} $1")))
        .isEqualTo(expanded);
  }

  @Test
  void aVariableIsTextAndNeverYaml() {
    Policy policy =
        loaded(
                "routes:\n  a:\n    respond:\n      json:\n        k: ${V}",
                Map.of("V", "1, \"b\": {"))
            .policy();
    assertThat(policy.routes().get(0).respond().json()).isEqualTo("{\"k\":\"1, \\\"b\\\": {\"}");
  }

  @Test
  void aSecretsTrailingNewlineIsDroppedAndTheSecretIsNotPrinted() {
    Policy policy = loaded("admin: { token: '${T}' }", Map.of("T", "hunter2\n")).policy();
    assertThat(policy.server().admin().token()).isEqualTo("hunter2");
    assertThat(policy.toString()).doesNotContain("hunter2");
  }

  @Test
  void aBlankTokenIsAnErrorAndNotAnOpenDoor() {
    assertThat(errors("admin: { token: '${T}' }", Map.of("T", "")))
        .containsExactly("1:17: token: the value of '${T}' is blank; expected text in ASCII");
  }

  @Test
  void aValueIsShownAsItsReference() {
    LoadedPolicy loaded =
        loaded(
            "routes: { a: { path: '/hook/${KEY}', host: '${HOST}', to: '${URL}' } }",
            Map.of("KEY", "k3y", "HOST", "Secret.Example", "URL", "http://inner:81"));
    Route route = loaded.policy().routes().get(0);
    assertThat(route.to().get(0).upstream()).isEqualTo("${URL}");
    assertThat(loaded.policy().shown(route.conditions().paths().get(0))).isEqualTo("/hook/${KEY}");
    assertThat(loaded.policy().shown(route.conditions().hosts().get(0))).isEqualTo("${HOST}");
    assertThat(loaded.policy().shown("inner:81")).isEqualTo("${URL}");
    assertThat(loaded.policy().shown("/other")).isEqualTo("/other");
  }

  /** Puts the reference in place of each single value of the large example in turn. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "hunter2",
        "/hunter2/(*",
        "http://hunter2:hunter2",
        "param:hunter2",
        "{hunter2}",
        "7 hunter2"
      })
  void noMessageShowsWhatAVariableHolds(String secret) {
    String shop = resource("shop.yaml");
    List<String> messages = new ArrayList<>();
    Pattern.compile("(?<=: |\\[|, )(\"[^\"]*\"|[^\\s,\"{}\\[\\]]+)(?=,| }|]|\n)")
        .matcher(shop)
        .results()
        .map(value -> shop.substring(0, value.start()) + "'${S}'" + shop.substring(value.end()))
        .forEach(text -> messages.addAll(errors(text, Map.of("S", secret))));
    assertThat(messages)
        .hasSizeGreaterThan(80)
        .noneMatch(message -> message.toLowerCase(Locale.ROOT).contains("hunter"));
  }
}
