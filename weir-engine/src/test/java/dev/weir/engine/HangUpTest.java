package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HangUpTest {
  private static final String POLICY =
      """
      routes:
        api:
          path: /**
          to: http://127.0.0.1:9
          breaker: { open_when: [{ consecutive_failures: 1 }], open_for: 1s }
          limits:
            queue: { rate: 1/min, algorithm: leaky-bucket, wait: 1h }
            window: { rate: 10/h }
            open: { in_flight: 1 }
            trial: { rate: 2/h, mode: shadow }
      """;

  /** The request is a half-open breaker's probe, and asks the store before and after a wait. */
  @ParameterizedTest
  @CsvSource({"-1, 3", "1, 2", "2, 3"})
  void aHangUpAtAnyPauseLeavesNothingBehind(int failingCall, int pauses) {
    for (int steps = 0; steps <= pauses; steps++) {
      Door door = new Door(call -> call == failingCall, POLICY);
      door.send(get("/")).answer(500);
      door.pass(ofSeconds(1));
      Call call = door.open(get("/"));
      for (int i = 0; i < steps; i++) {
        door.runNext();
      }
      boolean forwarded = call.forwarded();
      assertThat(forwarded).isEqualTo(steps == pauses);
      int advances = call.advances;

      call.hangUp();
      door.pass(ofSeconds(0));
      assertThat(door.runNext()).as("a step is left over").isFalse();
      assertThat(call.advances).isEqualTo(advances);

      Call next = door.send(get("/"));
      door.pass(ofSeconds(120));
      assertThat(next.forwarded()).isTrue();
      assertThat(next.ticket.decision().decidedAt())
          .isEqualTo(ofSeconds(forwarded ? 120 : 60).toNanos());
      assertThat(next.ticket.decision().remainingAt(1)).isEqualTo(forwarded ? 7 : 8);
      assertThat(next.refusers()).hasSize(forwarded ? 1 : 0);
    }
  }
}
