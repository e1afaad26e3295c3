package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static dev.weir.engine.Door.limits;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.CompiledLimit.LimitOutcome;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingTest extends ThroughEachStore {
  private static final String QUEUE = "queue: { rate: 1/s, algorithm: leaky-bucket, wait: 3s }";

  @Test
  void aQueueLetsRequestsThroughEvenlyAndRefusesThoseItCannotHold() {
    Door door = door(limits(QUEUE));
    List<Call> calls = Stream.generate(() -> door.send(get("/"))).limit(5).toList();
    door.pass(ofSeconds(10));

    assertThat(calls.subList(0, 4))
        .allMatch(Call::forwarded)
        .extracting(call -> call.ticket.decision().decidedAt() / 1e9)
        .containsExactly(0.0, 1.0, 2.0, 3.0);
    assertThat(calls.get(0).ticket.decision().remainingAt(0)).isEqualTo(1);
    assertThat(calls.get(4).ticket.decision().retryAfterSeconds()).isEqualTo(1);
    assertThat(Stream.of(LimitOutcome.values()).map(door.limit("api/queue")::decisions))
        .containsExactly(1L, 3L, 1L, 0L);
  }

  @Test
  void advancingEarlyDoesNotCutAWaitShort() {
    Door door = door(limits(QUEUE));
    door.passes(1);
    Call call = door.send(get("/"));
    door.pass(ofMillis(999));
    call.run();
    door.pass(ofMillis(0));
    assertThat(call.step).isEqualTo(Ticket.NextAction.PENDING);
    door.pass(ofMillis(1));
    assertThat(call.forwarded()).isTrue();
  }

  @Test
  void theOtherLimitsAreTakenOnlyAfterTheWait() {
    Door door = door(limits(QUEUE, "open: { in_flight: 1 }", "window: { rate: 1/s }"));
    Call first = door.send(get("/"));
    Call second = door.send(get("/"));
    door.pass(ofMillis(500));
    first.answer(200);
    door.pass(ofMillis(500));
    assertThat(second.forwarded()).isTrue();
    assertThat(second.ticket.decision().resetNanosAt(2)).isEqualTo(ofSeconds(1).toNanos());
  }

  @Test
  void aRequestThatIsSureToBeRefusedDoesNotWaitOrTakeAPlace() {
    Door door = door(limits(QUEUE, "user: { per: 'header:U', rate: 1/h }"));
    door.passes(1, get("/", "u:greedy"));
    assertThat(door.passes(20, get("/", "u:greedy"))).isZero();
    Call other = door.send(get("/", "u:other"));
    door.pass(ofSeconds(1));
    assertThat(other.forwarded()).isTrue();
  }

  @Test
  void aRefusalAfterTheWaitGivesTheReservationBack() {
    Door door =
        door(
            limits(
                "bucket: { rate: 1/10s, wait: 1s, when: { path: /slow } }",
                "open: { in_flight: 1 }"));
    door.passes(1, get("/slow"));
    door.pass(ofSeconds(9));
    Call waiter = door.send(get("/slow"));
    Call rival = door.send(get("/"));
    door.pass(ofSeconds(1));
    assertThat(waiter.refusers()).containsExactly("api/open");

    rival.answer(200);
    assertThat(door.send(get("/slow")).forwarded()).isTrue();
  }
}
