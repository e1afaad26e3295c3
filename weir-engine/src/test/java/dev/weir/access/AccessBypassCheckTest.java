package dev.weir.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.PolicyProblem;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessBypassCheckTest {
  private static final String KEYS =
      "clients: { from: api_key:X-Key, known: { a: { api_keys: [key-0123456789abcdef], plan: pro } } }\n";
  private static final String ALL = "all: { path: /**, to: 'http://b:1' }";

  @Test
  void aRefusingRouteThatLosesIsPointedToDeny() throws PolicyException {
    assertThat(
            warnings(
                "routes: { block: { ips: [192.0.2.0/24], respond: { status: 403 } }, api: { path: /api/**, to: 'http://b:1' } }"))
        .contains("route 'api' goes before it", "'deny'");
    assertThat(
            warnings(
                "routes: { rest: { respond: { status: 403 } }, api: { path: /api/**, to: 'http://b:1' } }"))
        .isEmpty();
  }

  @Test
  void aRestrictedRouteThatFallsThroughIsPointedToAllow() throws PolicyException {
    assertThat(
            warnings(
                "routes: { ops: { path: /ops/**, ips: [10.0.0.0/8], to: 'http://b:1' }, "
                    + ALL
                    + " }"))
        .contains("through route 'all'", "allow: { ips");
    assertThat(
            warnings(
                "routes: { ops: { path: /ops/**, allow: { ips: [10.0.0.0/8] }, to: 'http://b:1' }, "
                    + ALL
                    + " }"))
        .isEmpty();
  }

  @Test
  void aCatchAllThatWinsByItsHostIsNamed() throws PolicyException {
    String admin =
        "routes: { admin: { path: /admin/**, to: 'http://b:1', allow: { ips: [10.0.0.0/8] } }, ";

    assertThat(warnings(admin + "site: { host: a.example, to: 'http://b:1' } }"))
        .contains("do not apply where route 'site'");
    assertThat(warnings(admin + "site: { host: a.example, to: 'http://other:1' } }")).isEmpty();
  }

  @Test
  void anOpenRouteThatAddsCredentialsIsPointedToAuth() throws PolicyException {
    String route =
        "routes: { llm: { to: 'http://b:1', set_headers: { Authorization: Bearer x }, %s } }";

    assertThat(warnings(KEYS + route.formatted(""))).contains("made-up key", "auth: api_key");
    assertThat(warnings(KEYS + route.formatted("auth: api_key"))).isEmpty();
  }

  @Test
  void aMisspeltPlanIsCaughtEvenIfOthersSpellItRight() throws PolicyException {
    String policy =
        """
        clients: { from: header:X-User, known: { a: { plan: pro }, b: { plan: proo } } }
        limits: { l: { per: client, rate: 1/s, plans: { pro: 9/s } } }
        routes: { %s }
        """;

    assertThat(warnings(policy.formatted(ALL))).contains("no limit has the plan 'proo'");
    assertThat(warnings(KEYS + "deny: { plans: proo }\nroutes: { " + ALL + " }"))
        .contains("'proo'", "'pro'");
  }

  @Test
  void aRuleThatBelievesTheClientIsNamed() throws PolicyException {
    assertThat(
            warnings(
                "clients: { from: header:X-User }\nallow: { clients: root }\nroutes: { "
                    + ALL
                    + " }"))
        .contains("any client can send");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "auth: jwt | add 'jwt' at the top level",
        "auth: api_key | nothing says where the key is",
        "auth: [none, { basic: f }] | lets everyone in",
        "auth: basic | { basic: FILE }",
        "auth: {} | needs 'basic' or 'forward'",
        "allow: {} | names nobody",
        "deny: { ips: [] } | the list is empty",
        "allow: { claims: { a: b } } | add 'jwt' at the top level"
      })
  void aRuleThatCannotWorkIsAnError(String rule, String cause) {
    assertThatThrownBy(() -> warnings(rule + "\nroutes: { " + ALL + " }"))
        .hasMessageContaining(":1:")
        .hasMessageContaining(cause);
  }

  private static String warnings(String policy) throws PolicyException {
    return PolicyLoader.load(policy, "weir.yaml", name -> null).warnings().stream()
        .map(PolicyProblem::cause)
        .collect(Collectors.joining("\n"));
  }
}
