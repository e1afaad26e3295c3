package dev.weir.route;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionMatcherTest {
  @ParameterizedTest
  @CsvSource({
    "header:x=1, /, x: 1, true, true",
    "header:x=1, /, x: 1|x: 1, true, true",
    "header:x=1, /, x: 1|x: 2, true, false",
    "header:x=1, /, x: 2|x: 1, true, false",
    "header:x=1, /, y: 1, false, false",
    "header:x=é, /, x: \303\251, true, true",
    "header:x=~\\d, /, x: 12, false, false",
    "header:x=*, /, x: 1|x: 2, true, true",
    "header:x=!, /, x: 1, false, false",
    "header:x=!, /, y: 1, true, true",
    "query:q=a, /?%71=%61, y: 1, true, true",
    "query:q=a, /?q=b&q=a, y: 1, true, false",
    "query:q=~a.*, /?q=a%0Ab, y: 1, true, true",
    "/health/*, /health/a, y: 1, true, true",
    "/health/*, /health%2Fa, y: 1, true, false",
    "/health/*, /health/a%2Fb, y: 1, true, false",
    "/health/**, /health/a%2Fb, y: 1, true, true",
    "@*.example, /, host: a.b.EXAMPLE:80, true, true",
    "@*.example, /, host: example, false, false",
    "POST, /, y: 1, false, false",
    "client:acme, /, y: 1, true, true",
    "client:other, /, y: 1, false, false"
  })
  void doubtImposesALimitAndNeverLiftsOne(
      String conditions, String target, String headers, boolean may, boolean surely) {
    ConditionMatcher matcher = new ConditionMatcher(Routes.conditions(conditions));
    Sent sent = Sent.of("GET " + target, headers.split("\\|"));
    assertThat(matcher.mayMatch(sent, sent.parsed(), sent.origin(), "acme")).isEqualTo(may);
    assertThat(matcher.surelyMatches(sent, sent.parsed(), sent.origin(), "acme")).isEqualTo(surely);
  }

  @Test
  void aTrustedProxysOwnAddressNeverSatisfiesIps() {
    ConditionMatcher matcher = new ConditionMatcher(Routes.conditions("ip:10.0.0.0/8"));
    Sent sent = Sent.of("GET /").from("10.0.0.1");
    assertThat(
            matcher.mayMatch(
                sent, sent.parsed(), new ResolvedClientOrigin(sent.peer(), false), null))
        .isTrue();
    assertThat(
            matcher.mayMatch(
                sent, sent.parsed(), new ResolvedClientOrigin(sent.peer(), true), null))
        .isFalse();
  }
}
