package dev.weir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryBudgetTest {
  @Test
  void retriesAreAShareOfRecentRequestsOrTen() {
    FakeClock clock = new FakeClock();
    RetryBudget budget = RetryBudget.of(0.2, clock);
    IntStream.range(0, 200).forEach(i -> budget.countRequest());
    assertThat(IntStream.range(0, 99).filter(i -> budget.tryRetry()).count()).isEqualTo(40);
    clock.advance(Duration.ofSeconds(11));
    assertThat(IntStream.range(0, 99).filter(i -> budget.tryRetry()).count()).isEqualTo(10);
  }
}
