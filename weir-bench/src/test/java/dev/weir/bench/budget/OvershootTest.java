package dev.weir.bench.budget;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class OvershootTest {
  private static final String HEADER = "TIMESTAMP,ContextTokens,GeneratedTokens\r\n";

  @Test
  void callsThatOverlapOvershootOnlyWithoutAReserve() throws Exception {
    List<Call> calls = read(HEADER + "2023-11-16 18:15:46.68,400,100\r\n".repeat(6) + "\r\n");
    assertThat(Overshoot.report(calls, 1000).replaceAll(" +", " ").lines().skip(3))
        .containsExactly(
            " 0 1 200.0% 200.0% 0.0%", " 500 0 0.0% 0.0% 0.0%", " 1000 0 0.0% 0.0% 50.0%");
  }

  @Test
  void aCallThatHasEndedIsChargedBeforeTheNextStarts() throws Exception {
    List<Call> calls = read(HEADER + "2023-11-16 18:15:10,5,5\n2023-11-16 18:15:00,900,100");
    assertThat(Playback.spent(calls, 1000, 0)).isEqualTo(1000);
  }

  @Test
  void aBadLineIsNamed() {
    assertThatThrownBy(() -> read(HEADER + "2023-11-16 18:15:10,5")).hasMessageContaining("line 2");
  }

  private static List<Call> read(String trace) {
    return Call.read(trace.lines().toList());
  }
}
