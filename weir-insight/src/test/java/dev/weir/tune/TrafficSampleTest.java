package dev.weir.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.log.LogEntry;
import dev.weir.log.LogException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrafficSampleTest {
  private static TrafficSample sample(int mostRequests) throws LogException {
    TrafficSample sample = new TrafficSample(mostRequests, 60_000);
    new Traffic().visitors(0, 36_000).logs().forEach(sample);
    return sample;
  }

  @Test
  void aLogThatFitsIsKeptWholeAndCutOnce() throws LogException {
    TrafficSample sample = sample(100_000);
    TrafficSample.TrainTestSplit split = sample.split();
    LogSlice learning = split.learning().get(0);
    LogSlice later = split.later().get(0);
    assertThat(learning.scored().size() + later.scored().size()).isEqualTo(sample.seen());
    assertThat((double) learning.scored().size() / sample.seen()).isBetween(0.69, 0.7);
    assertThat(learning.endMillis()).isLessThan(later.startMillis());
    assertThat(learning.pieces(200, 600_000))
        .allMatch(piece -> piece.scored().size() >= 200 && piece.spanMillis() > 570_000)
        .flatMap(LogSlice::scored)
        .isEqualTo(learning.entries());
  }

  @Test
  void aLargerLogLeavesUnbrokenBlocksFromItsStartToItsEnd() throws LogException {
    TrafficSample.TrainTestSplit split = sample(4000).split();
    List<LogSlice> all = Stream.concat(split.learning().stream(), split.later().stream()).toList();
    assertThat(LogSlice.requests(all)).isBetween(2000L, 4000L);
    for (LogSlice stretch : all) {
      List<LogEntry> entries = stretch.entries();
      assertThat(entries.get(entries.size() - 1).line() - entries.get(0).line() + 1)
          .isEqualTo(entries.size());
    }
    assertThat(all.get(all.size() - 1).endMillis() - all.get(0).startMillis())
        .isGreaterThan(30_000_000);
  }
}
