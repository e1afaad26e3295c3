package dev.weir.loader.edit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitNumberEditorTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "routes:\n  a:\n    limits:\n      ip: { rate: %s/min } # was 100/min\n",
        "routes:\r\n  a:\r\n    limits:\r\n      ip:\r\n        rate: '%s per minute'\r\n",
        "# \uD83D\uDE00\u200B\ngroups: { a: { limits: { ip: { rate: &r %sr/s } } } }",
        "routes:\n  a:\n    limits:\n      ip:\n        rate: >-\n          %s/100s\n",
        "{\n\t\"routes\": {\"a\": {\"limits\": {\"ip\": {\"rate\": \"%s/s\"}}}}\n}",
      })
  void changesTheCountAndNothingElse(String form) {
    for (String count : new String[] {"100", "1_000"}) {
      LimitNumberEditor numbers = new LimitNumberEditor(form.formatted(count));
      assertThat(numbers.with(Map.of(numbers.of("a/ip", "rate"), 7L))).isEqualTo(form.formatted(7));
    }
  }

  @Test
  void changesSeveralNumbersOfAnyLength() {
    LimitNumberEditor numbers = new LimitNumberEditor("limits: { ip: { rate: 5/s, burst: 1000 } }");
    assertThat(
            numbers.with(Map.of(numbers.of("ip", "rate"), 12000L, numbers.of("ip", "burst"), 3L)))
        .isEqualTo("limits: { ip: { rate: 12000/s, burst: 3 } }");
  }

  @ParameterizedTest
  @ValueSource(strings = {"${RATE}", "${RATE:-5/s}", "5/${PERIOD}", "1\\x30/s", "12 000/s"})
  void offersNoNumberThatItCannotChangeWhole(String rate) {
    LimitNumberEditor numbers = new LimitNumberEditor("limits: { ip: { rate: \"" + rate + "\" } }");
    assertThat(numbers.has("ip", "rate")).isTrue();
    assertThat(numbers.of("ip", "rate")).isNull();
  }

  @Test
  void countsEveryUseOfAnAnchor() {
    LimitNumberEditor numbers =
        new LimitNumberEditor(
            """
            limits:
              a: &base { rate: &r 5/s, burst: 9 }
              b: { <<: *base, rate: 6/s, plans: { vip: *r } }
            """);
    assertThat(numbers.of("a", "burst")).isEqualTo(numbers.of("b", "burst"));
    assertThat(numbers.of("a", "burst").uses()).isEqualTo(2);
    assertThat(numbers.of("a", "rate").uses()).isEqualTo(2);
    assertThat(numbers.of("b", "rate").uses()).isEqualTo(1);
  }
}
