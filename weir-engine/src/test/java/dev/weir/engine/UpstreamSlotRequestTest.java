package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Answers;
import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.admission.Ticket.NextAction;
import dev.weir.overload.ConcurrencyGate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A ticket's wait for a slot at its upstream. */
class UpstreamSlotRequestTest {
  private static final String LIMITED = "limits: { all: { rate: 10/h } }";

  private Door door;

  private static String policy(int slots, String keys) {
    return """
        clients: { from: header:X-User, known: { vip: { priority: 2 }, bulk: { priority: -1 } } }
        upstreams: { shop: { servers: "http://shop", concurrency: %d } }
        routes:
          api: { path: /**, to: shop, %s }
          pay: { path: /pay, to: shop, priority: 2 }
        """
        .formatted(slots, keys);
  }

  private Call fill(String keys) {
    door = new Door(Answers.AT_ONCE, policy(1, keys));
    return door.send(get("/"));
  }

  private ConcurrencyGate gate() {
    return door.compiled.gates().get("shop");
  }

  private void answer(Call call) {
    assertThat(call.step).isEqualTo(NextAction.FORWARD);
    call.answer(200);
    door.pass(ZERO);
  }

  private long remaining() {
    return door.send(get("/")).ticket.decision().remainingAt(0);
  }

  @Test
  void slotsGoByTheSumOfTheRoutesPriorityAndTheClients() {
    Call first = fill("");
    List<Call> rising =
        List.of(
            door.send(get("/", "x-user:bulk")),
            door.send(get("/")),
            door.send(get("/pay", "x-user:bulk")),
            door.send(get("/", "x-user:vip")),
            door.send(get("/pay", "x-user:vip")));
    answer(first);
    for (int i = rising.size() - 1; i >= 0; i--) {
      assertThat(rising.subList(0, i)).allMatch(call -> call.step == NextAction.PENDING);
      answer(rising.get(i));
    }
  }

  @Test
  void aGreedyClientWaitsBehindAModestOne() {
    Call holder = fill("");
    for (int i = 0; i < 5; i++) {
      Call next = door.send(get("/", "x-user:greedy"));
      answer(holder);
      holder = next;
    }
    Call greedy = door.send(get("/", "x-user:greedy"));
    Call modest = door.send(get("/", "x-user:modest"));
    answer(holder);
    assertThat(List.of(greedy.step, modest.step))
        .containsExactly(NextAction.PENDING, NextAction.FORWARD);
  }

  @Test
  void whatIsShedCostsNothing() {
    Call holder = fill(LIMITED);
    Call shed = door.send(get("/"));
    door.pass(ofSeconds(1));
    assertThat(shed.step).isEqualTo(NextAction.REFUSE);
    assertThat(shed.ticket.decision().reason()).isEqualTo(RefusalReason.SHED);
    assertThat(shed.ticket.decision().retryAfterSeconds()).isEqualTo(1);
    answer(holder);
    assertThat(remaining()).isEqualTo(8);
  }

  @Test
  void aQueuedWriteWaitsBehindEveryClient() {
    Call holder = fill("");
    int[] wakes = {0};
    Ticket delivery =
        door.compiled
            .admission()
            .openOnRoute("pay", get("/pay"), Door.BACKGROUND, door, () -> wakes[0]++);
    assertThat(delivery.advance(door.nanos())).isEqualTo(NextAction.PENDING);
    Call bulk = door.send(get("/", "x-user:bulk"));
    answer(holder);
    assertThat(wakes[0]).isZero();
    answer(bulk);
    assertThat(wakes[0]).isEqualTo(1);
    assertThat(delivery.advance(door.nanos())).isEqualTo(NextAction.FORWARD);
  }

  @Test
  void aSlotThatIsGrantedAsItsClientLeavesGoesToTheNext() {
    Call holder = fill("");
    Call leaving = door.send(get("/pay"));
    Call next = door.send(get("/"));
    holder.answer(200);
    leaving.hangUp();
    door.pass(ZERO);
    assertThat(List.of(leaving.step, next.step))
        .containsExactly(NextAction.PENDING, NextAction.FORWARD);
  }

  @Test
  void aProbeThatIsShedOrLeavesGivesItsPlaceBack() {
    fill("breaker: { open_when: [{ consecutive_failures: 1 }], open_for: 5s }").answer(500);
    door.pass(ofSeconds(5));
    Call holder = door.send(get("/pay"));
    door.send(get("/")).hangUp();
    Call shed = door.send(get("/"));
    door.pass(ofSeconds(1));
    assertThat(shed.ticket.decision().reason()).isEqualTo(RefusalReason.SHED);
    answer(holder);
    answer(door.send(get("/")));
  }

  @Test
  void aReloadKeepsTheCallsInFlightAndThoseThatWait() {
    Call holder = fill("");
    Call waiting = door.send(get("/"));
    door.load(policy(2, LIMITED));
    door.pass(ZERO);
    assertThat(gate().inFlight()).isEqualTo(2);
    Call third = door.send(get("/"));
    assertThat(third.step).isEqualTo(NextAction.PENDING);
    answer(holder);
    answer(waiting);
    answer(third);
  }

  @ParameterizedTest
  @EnumSource(names = {"AT_ONCE", "LATE", "LATE_AND_OFTEN_FAILING"})
  void noSlotOutlivesItsRequestWhereverItEnds(Answers answers) {
    door = new Door(answers, policy(3, "limits: { all: { rate: 50/s, burst: 5, wait: 1s } }"));
    Random random = new Random(1);
    List<Call> open = new ArrayList<>();
    int mostWaiting = 0;
    for (int i = 0; i < 5000; i++) {
      int move = random.nextInt(6);
      if (move < 2 || open.size() < 8) {
        open.add(door.open(get(random.nextBoolean() ? "/" : "/pay")));
      } else if (move == 2) {
        open.remove(random.nextInt(open.size())).hangUp();
      } else if (move == 3) {
        open.remove(random.nextInt(open.size())).answer(200);
      } else {
        door.runNext();
      }
      mostWaiting = Math.max(mostWaiting, gate().waiting());
      assertThat(open.stream().filter(Call::forwarded)).hasSizeLessThan(4);
    }
    open.forEach(Call::hangUp);
    assertThat(mostWaiting).isPositive();
    assertThat(List.of(gate().inFlight(), gate().waiting())).containsOnly(0);
  }
}
