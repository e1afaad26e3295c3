package dev.weir.loader;

import static dev.weir.loader.Policies.errors;
import static dev.weir.loader.Policies.resource;
import static dev.weir.loader.Policies.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In {@code errors.txt} each case is a sentence, a policy, and exactly the errors that it has. */
class PolicyErrorsTest {
  @TestFactory
  Stream<DynamicTest> eachMistakeMakesOneErrorAtItsPlace() {
    return Arrays.stream(resource("errors.txt").split("(?m)^=== ")).skip(1).map(this::toTest);
  }

  private DynamicTest toTest(String text) {
    String[] titleAndRest = text.split("\n", 2);
    List<String> parts = List.of(titleAndRest[1].split("(?m)^--> "));
    List<String> expected = parts.stream().skip(1).map(String::strip).toList();
    return DynamicTest.dynamicTest(
        titleAndRest[0], () -> assertThat(errors(parts.get(0))).isNotEmpty().isEqualTo(expected));
  }

  @Test
  void theMessageHasOneLineForEachProblem() {
    assertThatThrownBy(() -> PolicyLoader.load("threads: 0\nlisten: x", "a.yaml", name -> null))
        .hasMessageMatching("a.yaml:1:10: threads: .*\na.yaml:2:9: listen: .*");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "clients: { from: 'api_key:K', known: { s3cret: acme } } | 1:48: known: expected keys",
        "clients: { from: 'api_key:K', known: { s3cret: [a] } } | 1:48: known: expected keys",
        "clients: { from: 'api_key:K', known: { a: { s3cret: b } } } | 1:45: unknown key in a known",
        "clients: { s3cret: acme } | 1:12: unknown key in 'clients'",
        "admin: { s3cret: true } | 1:10: unknown key in 'admin'",
        "sk_s3cret4eC39HqLyj: acme | 1:1: unknown key in the top level",
        "redis://u:s3cret@db: 6379 | 1:1: unknown key in the top level",
        "{ s3cret4eC39HqLyj: a, s3cret4eC39HqLyj: b } | 1:24: this key is repeated",
      })
  void aSecretThatIsTypedAsAKeyIsPlacedButNotRepeated(String text, String error) {
    assertThat(errors(text))
        .anyMatch(line -> line.startsWith(error))
        .noneMatch(line -> line.contains("s3cret"));
  }

  @Test
  void quotedTextCannotSteerATerminal() {
    assertThat(errors("threads: \"\\e[2J\\nx\""))
        .singleElement()
        .asString()
        .doesNotContain("\033", "\n")
        .contains("001b[2J");
  }

  @Test
  void aFloodOfErrorsEndsWithWordThatItWasCut() {
    StringBuilder text = new StringBuilder("limits:\n");
    for (int i = 0; i < 2000; i++) {
      text.append("  l").append(i).append(": { rate: x }\n");
    }
    assertThat(errors(text.toString()))
        .hasSize(501)
        .last()
        .asString()
        .endsWith("stopped after 500 errors");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          listen: 80 | there are no routes
          routes: { a: { to: "http://localhost:8080" } } | requests would loop
          { routes: { a: {} }, groups: { g: {} } } | no route is in this group
          { routes: { a: {} }, trusted_proxies: 0.0.0.0/0 } | trusts everyone
          { routes: { a: {} }, clients: { from: api_key:K } } | names nobody
          routes: { a: { limits: { l: { rate: 0/s } } } } | refuses every request
          routes: { a: { limits: { l: { rate: 1/s, missing: skip } } } } | does nothing without 'per'
          routes: { a: { limits: { l: { rate: 1/s, plans: { vip: 2/s } } } } } | no client is on any of these
          { routes: { a: {} }, clients: { plan: header:P }, limits: { l: { rate: 1/s, cost: 2, plans: { vip: 2/s } } } } | only a client with a larger allowance
          { routes: { a: {} }, limits: { l: { rate: 50/s, burst: 5, cost: 6 } } } | no request could pass
          { routes: { a: {} }, clients: { from: header:U, plan: header:P, known: { c: { plan: vpi } } }, limits: { l: { rate: 1/s, plans: { vip: 2/s } } } } | did you mean 'vip'?
          """)
  void whatIsAllowedButUnlikelyIsAWarning(String text, String cause) {
    assertThat(warnings(text)).singleElement().asString().contains(cause);
  }

  @Test
  void aLessLimitedWayToTheSameUpstreamIsAWarningAtARoute() {
    String text =
        """
        routes:
          login: { path: /login, host: a.example, to: "http://a:1", limits: { l: { rate: 1/s } } }
          rest: { to: "http://a:1" }
        """;
    assertThat(warnings(text))
        .singleElement()
        .asString()
        .matches("[23]:3: .*")
        .contains("'login'", "'rest'");
  }
}
