package dev.weir.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  @ParameterizedTest
  @CsvSource({
    "'a{1000}', '', 100, 100000 characters",
    "(, ), 1500, 3000 operators",
    "(?:, )?, 1000, 3000 operators",
    "a?, '', 3000, 3000 operators",
    "'(a?){0,333}', '', 3, 3000 operators"
  })
  void aRegexAtItsCapMatchesWithinAThreadsStackAndALargerOneIsRefused(
      String start, String end, int most, String cause) throws Exception {
    String largest = start.repeat(most) + end.repeat(most);
    FutureTask<Boolean> match =
        new FutureTask<>(() -> Regexes.compile(largest, false).matcher("ab").matches());
    new Thread(null, match, "one megabyte", 1 << 20).start();
    assertThat(match.get()).isFalse();
    assertThatThrownBy(() -> Regexes.compile(start + largest + end, false))
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[", "(", "\\Q", "\\p{", "(a{100}){100}"})
  void aHugeRegexIsRefusedAfterOneReading(String part) {
    assertThatThrownBy(() -> Regexes.compile(part.repeat(200_000), true))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
