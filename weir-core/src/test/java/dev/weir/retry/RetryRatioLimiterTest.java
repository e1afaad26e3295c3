package dev.weir.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class RetryRatioLimiterTest {
  private static final long SECOND = 1_000_000_000L;

  @Test
  void aQuietServiceHasTenRetriesAndGetsThemBack() {
    RetryRatioLimiter budget = new RetryRatioLimiter(0.1, 0);
    assertThat(granted(budget, 50, 0)).isEqualTo(10);
    assertThat(granted(budget, 50, 10 * SECOND - 1)).isZero();
    assertThat(granted(budget, 50, 11 * SECOND)).isEqualTo(10);
  }

  @Test
  void aNewShareKeepsWhatWasSpent() {
    RetryRatioLimiter budget = new RetryRatioLimiter(0.1, 0);
    IntStream.range(0, 1000).forEach(i -> budget.countRequest(0));
    assertThat(granted(budget, 500, 0)).isEqualTo(100);
    budget.setShare(0.25);
    assertThat(granted(budget, 500, 0)).isEqualTo(150);
    assertThatIllegalArgumentException().isThrownBy(() -> budget.setShare(Double.NaN));
  }

  @Test
  void threadsTogetherGetNoMoreThanTheShare() {
    RetryRatioLimiter budget = new RetryRatioLimiter(0.1, 0);
    IntStream.range(0, 100_000).parallel().forEach(i -> budget.countRequest(0));
    assertThat(IntStream.range(0, 100_000).parallel().filter(i -> budget.tryRetry(0)).count())
        .isEqualTo(10_000);
  }

  @Property(seed = "3", tries = 60)
  void retriesStayWithinTheShareOfTenSecondsAndAreRefusedAtMostASecondEarly(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 100) int percent) {
    Random random = new Random(seed);
    double share = percent / 100.0;
    long now = random.nextLong();
    RetryRatioLimiter budget = new RetryRatioLimiter(share, now);
    List<Long> requests = new ArrayList<>();
    List<Long> retries = new ArrayList<>();
    for (int i = 0; i < 1500; i++) {
      now += random.nextLong(random.nextInt(300) == 0 ? 15 * SECOND : SECOND / 20);
      budget.countRequest(now);
      requests.add(now);
      if (random.nextInt(4) == 0) {
        continue;
      }
      if (budget.tryRetry(now)) {
        retries.add(now);
        assertThat((double) within(10, retries, now))
            .isLessThanOrEqualTo(Math.max(10, share * within(10, requests, now)));
      } else {
        assertThat(within(11, retries, now) + 1.0)
            .isGreaterThan(Math.max(10, share * within(9, requests, now)));
      }
    }
  }

  private static int within(int seconds, List<Long> times, long now) {
    return (int) times.stream().filter(time -> now - time < seconds * SECOND).count();
  }

  private static long granted(RetryRatioLimiter budget, int tries, long now) {
    return IntStream.range(0, tries).filter(i -> budget.tryRetry(now)).count();
  }
}
