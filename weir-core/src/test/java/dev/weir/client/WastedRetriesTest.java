package dev.weir.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.Trial.Limit;
import dev.weir.client.Trial.Score;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WastedRetriesTest {
  static List<Limit> limits() {
    return WastedRetries.LIMITS;
  }

  @ParameterizedTest
  @MethodSource("limits")
  void itWastesUnderTwoFifthsOfPlainBackOffsRetriesAndCompletesAsMany(Limit limit) {
    Score plain = new Trial(limit, 7).run(5, false);
    Score polite = new Trial(limit, 7).run(5, true);
    assertThat(polite.wasted()).isLessThan(plain.wasted() * 2 / 5);
    assertThat(polite.completed()).isGreaterThanOrEqualTo(plain.completed());
  }
}
