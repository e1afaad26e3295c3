package dev.weir.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import org.junit.jupiter.api.Test;

class PolicyCopiesTest {
  private static final String TEXT =
      """
      limits: { site: { rate: 9/s, mode: %1$s } }
      groups: { shop: { limits: { all: { rate: 5/s, mode: %1$s } } } }
      routes:
        cart: { path: /cart, group: shop, limits: { own: { rate: 1/s, per: ip, mode: %1$s } } }
      """;

  private static Policy load(String text) throws PolicyException {
    return PolicyLoader.load(text, "weir.yaml", name -> null).policy();
  }

  @Test
  void aChangeOfEachLimitReachesEveryLevel() throws PolicyException {
    Policy changed = load(TEXT.formatted("enforce")).withEachLimit(limit -> limit.withShadow(true));
    Policy written = load(TEXT.formatted("shadow"));
    assertThat(changed.limits()).isEqualTo(written.limits());
    assertThat(changed.groups()).isEqualTo(written.groups());
    assertThat(changed.routes()).isEqualTo(written.routes());
    assertThat(changed.preflights().shadow()).isTrue();
  }

  @Test
  void withoutAbuseAPolicyHasTheLimitsOfOneThatNeverHadIt() throws PolicyException {
    Policy written = load(TEXT.formatted("enforce"));
    Policy changed = load("abuse: true\n" + TEXT.formatted("enforce")).withoutAbuse();
    assertThat(changed.abuse()).isNull();
    assertThat(changed.limits()).isEqualTo(written.limits());
    assertThat(changed.routes()).isEqualTo(written.routes());
  }
}
