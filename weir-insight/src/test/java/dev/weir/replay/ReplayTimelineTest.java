package dev.weir.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.replay.ReplayTimeline.CountedOutcome;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTimelineTest {
  private final ReplayTimeline history = new ReplayTimeline();

  @ParameterizedTest
  @ValueSource(longs = {1, 200_000, 90_000_000, 4_000_000_000L, 900_000_000_000L})
  void mergedBucketsHoldWhatCountingAfreshWould(long spanMillis) {
    long first = 1_738_144_813_123L;
    long[] times = new Random(3).longs(2000, first, first + spanMillis).sorted().toArray();
    for (long time : times) {
      history.reach(time);
      history.add(CountedOutcome.PASSED, "a", time);
    }
    long step = history.stepMillis();
    double[] expected = new double[history.size()];
    LongStream.of(times).forEach(time -> expected[(int) (time / step - times[0] / step)]++);
    assertThat(history.counts(CountedOutcome.PASSED, "a")).isEqualTo(expected);
    assertThat(history.startMillis()).isEqualTo(times[0] / step * step);
    assertThat(history.size())
        .isBetween(step == 1000 ? 1 : ReplayTimeline.BUCKETS / 5, ReplayTimeline.BUCKETS);
  }

  @Test
  void pastItsNamesItStillCountsTheWholeLog() {
    history.reach(0);
    for (int i = 0; i < 1500; i++) {
      history.add(CountedOutcome.PASSED, ReplayTimeline.ALL, 0);
      history.add(CountedOutcome.PASSED, "route" + i, 0);
    }
    assertThat(history.isComplete()).isFalse();
    assertThat(history.counts(CountedOutcome.PASSED, ReplayTimeline.ALL)).containsExactly(1500);
  }
}
