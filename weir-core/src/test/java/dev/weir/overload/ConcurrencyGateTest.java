package dev.weir.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.overload.ConcurrencySlot.SlotState;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConcurrencyGateTest {
  private static final long MILLI = 1_000_000;

  private final FakeClock clock = new FakeClock();
  private final BaselineLatency kind = new BaselineLatency();
  private final List<ConcurrencySlot> told = new ArrayList<>();
  private ConcurrencyGate gate = new ConcurrencyGate(ConcurrencyBounds.fixed(1), clock);

  private ConcurrencySlot ask(int priority, int client) {
    ConcurrencySlot[] pass = new ConcurrencySlot[1];
    pass[0] = new ConcurrencySlot(kind, priority, client, () -> told.add(pass[0]));
    gate.poll(pass[0], clock.nanos());
    return pass[0];
  }

  private List<ConcurrencySlot> ask(int calls) {
    return Stream.generate(() -> ask(0, 0)).limit(calls).toList();
  }

  private void end(ConcurrencySlot pass) {
    gate.leave(pass, ConcurrencySlotOutcome.SUCCEEDED, 10 * MILLI, clock.nanos());
  }

  @Test
  void aFixedLimitIsABulkheadWhoseLineIsServedInOrder() {
    gate = new ConcurrencyGate(ConcurrencyBounds.fixed(2), clock);
    List<ConcurrencySlot> calls = ask(4);
    assertThat(gate.inFlight()).isEqualTo(2);
    assertThat(gate.waiting()).isEqualTo(2);
    end(calls.get(0));
    end(calls.get(0));
    assertThat(told).containsExactly(calls.get(2));
    assertThat(gate.inFlight()).isEqualTo(2);
  }

  @Test
  void aCallThatWaitsTooLongIsShed() {
    ConcurrencySlot waiting = ask(2).get(1);
    clock.advanceTo(waiting.lookAgainAt() - 1);
    assertThat(gate.poll(waiting, clock.nanos())).isEqualTo(SlotState.WAITING);
    clock.advanceTo(waiting.lookAgainAt());
    assertThat(gate.poll(waiting, clock.nanos())).isEqualTo(SlotState.SHED);
    assertThat(gate.waiting()).isZero();
  }

  @Test
  void aHigherPriorityGoesFirst() {
    List<ConcurrencySlot> usual = ask(3);
    ConcurrencySlot important = ask(1, 0);
    end(usual.get(0));
    assertThat(told).containsExactly(important);
  }

  @Test
  void aGreedyClientCannotStarveAnother() {
    ConcurrencySlot running = ask(500).get(0);
    for (int turn = 0; turn < 20; turn++) {
      end(running);
      running = told.get(told.size() - 1);
    }
    ConcurrencySlot modest = ask(0, 1);
    ask(100);
    end(running);
    assertThat(modest.state).isEqualTo(SlotState.ADMITTED);
  }

  @Test
  void aFullLineShedsItsLowestPriority() {
    List<ConcurrencySlot> usual = ask(1 + ConcurrencyWaitQueue.MAX_WAITING);
    ConcurrencySlot important = ask(1, 0);
    assertThat(important.state).isEqualTo(SlotState.WAITING);
    assertThat(told).hasSize(1).isSubsetOf(usual);
    assertThat(told.get(0).state).isEqualTo(SlotState.SHED);
    assertThat(ask(-1, 0).state).isEqualTo(SlotState.SHED);
    assertThat(gate.waiting()).isEqualTo(ConcurrencyWaitQueue.MAX_WAITING);
  }

  @Test
  void aCallThatLeavesTheLineIsNeverAdmitted() {
    List<ConcurrencySlot> calls = ask(3);
    gate.leave(calls.get(1), ConcurrencySlotOutcome.UNUSED, 0, clock.nanos());
    end(calls.get(0));
    assertThat(told).containsExactly(calls.get(2));
    assertThat(gate.poll(calls.get(1), clock.nanos())).isEqualTo(SlotState.ENDED);
  }

  @Test
  void newBoundsKeepTheCallsThatWaitOrAreInFlight() {
    List<ConcurrencySlot> calls = ask(4);
    gate.reconfigure(ConcurrencyBounds.fixed(3), clock.nanos());
    assertThat(told).containsExactlyInAnyOrder(calls.get(1), calls.get(2));
    gate.reconfigure(ConcurrencyBounds.fixed(1), clock.nanos());
    end(calls.get(0));
    assertThat(gate.inFlight()).isEqualTo(2);
    assertThat(gate.waiting()).isEqualTo(1);
  }

  @Test
  void aCutIsAShareOfWhatIsInUseAndIsUndoneInSteps() {
    gate = new ConcurrencyGate(ConcurrencyBounds.fixed(100), clock);
    ask(40);
    gate.cut(0.5);
    assertThat(gate.limit()).isEqualTo(20);
    gate.restore(clock.nanos());
    assertThat(gate.limit()).isEqualTo(26);
    for (int step = 0; step < 10; step++) {
      gate.restore(clock.nanos());
    }
    assertThat(gate.limit()).isEqualTo(100);
  }

  @Test
  void anIdleGateIsNotCut() {
    gate = new ConcurrencyGate(ConcurrencyBounds.fixed(100), clock);
    gate.cut(0.5);
    assertThat(gate.limit()).isEqualTo(100);
  }

  @Test
  void aBackendThatHasNotAnsweredYetGetsMoreSlotsAndNoCallIsShed() {
    gate = new ConcurrencyGate(ConcurrencyBounds.ADAPTIVE, clock);
    List<ConcurrencySlot> calls = ask(100);
    while (gate.waiting() > 0) {
      clock.advance(Duration.ofMillis(100));
      calls.forEach(call -> gate.poll(call, clock.nanos()));
    }
    assertThat(gate.inFlight()).isEqualTo(100);
  }

  /** Sends a call, and tells whether the gate let it through. */
  private boolean send(int client, boolean isRefused) {
    ConcurrencySlot pass = ask(0, client);
    boolean isSent = pass.state == SlotState.ADMITTED;
    if (isSent && isRefused) {
      gate.pushedBack(pass, 5000 * MILLI, clock.nanos());
    }
    end(pass);
    clock.advance(Duration.ofMillis(1));
    return isSent;
  }

  @Test
  void oneClientsRefusalsGetNoOtherShed() {
    int refused = 0;
    for (int call = 0; call < 5000; call++) {
      refused += send(1, true) ? 1 : 0;
      assertThat(call % 10 != 0 || send(2, false)).isTrue();
    }
    assertThat(refused).isLessThan(1000);
  }

  @Test
  void aStrayRefusalShedsNothing() {
    for (int call = 0; call < 5000; call++) {
      assertThat(send(1, call == 1000)).as("call %d", call).isTrue();
    }
  }

  @Test
  void aRateLimitedBackendIsSentLittleMoreThanItTakes() {
    int sent = 0;
    int taken = 0;
    double tokens = 0;
    for (int call = 0; call < 30_000; call++) {
      tokens = Math.min(10, tokens + 0.1);
      boolean hasToken = tokens >= 1;
      if (send(call % 20, !hasToken)) {
        tokens -= hasToken ? 1 : 0;
        sent += call >= 20_000 ? 1 : 0;
        taken += call >= 20_000 && hasToken ? 1 : 0;
      }
    }
    assertThat(taken).isGreaterThan(950);
    assertThat(sent).isLessThan(1400);
  }

  @Test
  void threadsThatRaceNeverExceedTheLimitOrLeakASlot() throws Exception {
    gate = new ConcurrencyGate(ConcurrencyBounds.fixed(2), clock);
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger seeds = new AtomicInteger();
    AtomicInteger woken = new AtomicInteger();
    Callable<Void> caller =
        () -> {
          SplittableRandom random = new SplittableRandom(seeds.incrementAndGet());
          for (int round = 0; round < 10_000; round++) {
            List<ConcurrencySlot> passes = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
              passes.add(
                  new ConcurrencySlot(
                      kind, random.nextInt(3), random.nextInt(), woken::incrementAndGet));
              gate.poll(passes.get(i), 0);
            }
            for (ConcurrencySlot pass : passes) {
              if (random.nextBoolean() && gate.poll(pass, 0) == SlotState.ADMITTED) {
                assertThat(inside.incrementAndGet()).isLessThanOrEqualTo(2);
                inside.decrementAndGet();
              }
              end(pass);
            }
          }
          return null;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      for (Future<Void> done : threads.invokeAll(Collections.nCopies(4, caller))) {
        done.get();
      }
    } finally {
      threads.shutdown();
    }
    assertThat(woken).hasPositiveValue();
    assertThat(gate.inFlight()).isZero();
    assertThat(gate.waiting()).isZero();
  }
}
