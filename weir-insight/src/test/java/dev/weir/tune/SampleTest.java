package dev.weir.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.log.LogEntry;
import dev.weir.log.LogException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SampleTest {
  private static Sample sample(int mostRequests) throws LogException {
    Sample sample = new Sample(mostRequests, 60_000);
    new Traffic().visitors(0, 36_000).logs().forEach(sample);
    return sample;
  }

  @Test
  void aLogThatFitsIsKeptWholeAndCutOnce() throws LogException {
    Sample sample = sample(100_000);
    Sample.Split split = sample.split();
    Stretch learning = split.learning().get(0);
    Stretch later = split.later().get(0);
    assertThat(learning.scored().size() + later.scored().size()).isEqualTo(sample.seen());
    assertThat((double) learning.scored().size() / sample.seen()).isBetween(0.69, 0.7);
    assertThat(learning.endMillis()).isLessThan(later.startMillis());
    assertThat(learning.pieces(200, 600_000))
        .allMatch(piece -> piece.scored().size() >= 200 && piece.spanMillis() > 570_000)
        .flatMap(Stretch::scored)
        .isEqualTo(learning.entries());
  }

  @Test
  void aLargerLogLeavesUnbrokenBlocksFromItsStartToItsEnd() throws LogException {
    Sample.Split split = sample(4000).split();
    List<Stretch> all = Stream.concat(split.learning().stream(), split.later().stream()).toList();
    assertThat(Stretch.requests(all)).isBetween(2000L, 4000L);
    for (Stretch stretch : all) {
      List<LogEntry> entries = stretch.entries();
      assertThat(entries.get(entries.size() - 1).line() - entries.get(0).line() + 1)
          .isEqualTo(entries.size());
    }
    assertThat(all.get(all.size() - 1).endMillis() - all.get(0).startMillis())
        .isGreaterThan(30_000_000);
  }
}
