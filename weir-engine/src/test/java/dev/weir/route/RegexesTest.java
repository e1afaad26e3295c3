package dev.weir.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegexesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"/((a{1000}){1000}){1000}", "((a{1,200}b)c[)]){60,}", "(\\({500}|x){500}"})
  void repeatsThatWouldFillTheHeapAreRefused(String regex) {
    assertThatThrownBy(() -> Regexes.compile(regex, true)).hasMessageContaining("nested repeats");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a{1000}b{1000}", "(/[a-z]{1,255}){1,20}", "(\\x{1000}[{999}]){100}"})
  void repeatsSideBySideAndBracesThatAreNoRepeatPass(String regex) {
    assertThat(Regexes.compile(regex, true).pattern()).isEqualTo(regex);
  }
}
