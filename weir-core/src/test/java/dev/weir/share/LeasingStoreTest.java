package dev.weir.share;

import static dev.weir.share.Fleet.MILLI;
import static dev.weir.share.Fleet.SECOND;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.limit.SharedCounterKey;
import dev.weir.share.Fleet.Limit;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LeasingStoreTest {
  /** It refills too slowly for any test to gain a permit. */
  private static final Limit BIG = Limit.bucket("big", 1, ofDays(1)).burst(100_000);

  private static final Limit BIG_TOO = Limit.bucket("too", 1, ofDays(1)).burst(100_000);
  private static final Limit SMALL = Limit.bucket("small", 5, ofDays(1));

  private final Fleet fleet = new Fleet(2);
  private final Fleet.Node a = fleet.nodes.get(0);
  private final Fleet.Node b = fleet.nodes.get(1);

  @Test
  void aBusyKeyIsDebitedAheadAndWhatIsUnusedGoesBackWithinASecond() {
    assertThat(a.offer(5000, BIG)).isEqualTo(5000);
    assertThat(fleet.operations).isLessThan(50);
    assertThat(fleet.inStore(BIG)).isBetween(94_000L, 94_999L);
    fleet.pass(SECOND + PermitLease.SWEEP_NANOS);
    assertThat(fleet.inStore(BIG)).isEqualTo(95_000);
    assertThat(a.store.size()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"TOKEN_BUCKET, 199", "FIXED_WINDOW, 199", "SLIDING_WINDOW, 199", "IN_FLIGHT, 10000"})
  void smallLimitsAndSlotsAreNeverLeased(Algorithm algorithm, long count) {
    Limit limit = Limit.bucket("exact", count, ofDays(1)).by(algorithm);
    assertThat(a.offer(150, limit)).isEqualTo(150);
    assertThat(fleet.operations).isEqualTo(150);
    assertThat(fleet.inStore(limit)).isEqualTo(count - 150);
  }

  @Test
  void aLimitThatMayWaitIsNeverLeased() {
    a.offer(150, BIG.waiting(SECOND));
    assertThat(fleet.operations).isEqualTo(150);
  }

  @Test
  void aQuietKeyIsNeverLeased() {
    for (int i = 1; i <= 50; i++) {
      a.offer(1, BIG);
      assertThat(fleet.inStore(BIG)).isEqualTo(100_000 - i);
      fleet.pass(500 * MILLI);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 5000", "7, 714", "60, 83"})
  void twoNodesSpendABucketToItsLastPermitAndNoFurther(long cost, int fits) {
    Limit limit = BIG.burst(5000).costing(cost);
    int passed = 0;
    for (int i = 0; i < 400; i++) {
      passed += a.offer(18, limit) + b.offer(2, limit);
    }
    assertThat(passed).isEqualTo(fits);
  }

  @Test
  void remainingAndResetCountWhatWasSpentAndNotWhatIsOnLease() {
    for (int i = 1; i <= 2000; i++) {
      fleet.pass(MILLI);
      Charge charge = fleet.charge(BIG);
      a.ask(charge);
      assertThat(charge.remaining()).isEqualTo(100_000 - i);
      long whole = ofDays(i).toNanos() - fleet.clock.nanos();
      assertThat(charge.resetNanos()).isBetween(whole - SECOND, whole + SECOND);
    }
  }

  @Test
  void aRequestThatAnotherLimitRefusesKeepsNoLeasedPermit() {
    a.offer(100, BIG);
    assertThat(a.offer(3000, BIG, SMALL)).isEqualTo(5);
    Charge leased = fleet.charge(BIG);
    Charge refusing = fleet.charge(SMALL);
    assertThat(a.ask(leased, refusing)).isFalse();
    assertThat(List.of(leased.held(), leased.violated(), refusing.violated()))
        .containsExactly(false, false, true);
    assertThat(leased.remaining()).isEqualTo(100_000 - 105);
    assertThat(leased.retryNanos()).isZero();
    assertThat(fleet.operations).isLessThan(100);
    assertSpentInTheEnd(105);
  }

  @Test
  void aRequestThatALeasedLimitRefusesIsChargedToNoOther() {
    Limit window = Limit.bucket("window", 5000, ofDays(1)).by(Algorithm.FIXED_WINDOW);
    assertThat(a.offer(2000, BIG.burst(1000), BIG_TOO, window)).isEqualTo(1000);
    fleet.pass(5 * SECOND);
    assertThat(fleet.inStore(window)).isEqualTo(4000);
    assertThat(fleet.inStore(BIG_TOO)).isEqualTo(99_000);
  }

  @Test
  void aShadowLimitThatIsSpentLeavesTheLeasedPermitHeld() {
    a.offer(5, SMALL);
    a.offer(100, BIG);
    Charge leased = fleet.charge(BIG);
    Charge shadow = fleet.charge(SMALL, 1, true);
    assertThat(a.ask(leased, shadow)).isTrue();
    assertThat(leased.held() && shadow.violated()).isTrue();
    assertSpentInTheEnd(101);
  }

  @Test
  void aRequestThatWaitsTakesItsLeasedPermitAfterTheWait() {
    Limit paced = Limit.bucket("paced", 1, ofSeconds(1)).waiting(5 * SECOND);
    a.offer(100, BIG);
    a.ask(fleet.charge(paced));
    Charge leased = fleet.charge(BIG);
    Charge waiting = fleet.charge(paced);
    assertThat(a.ask(leased, waiting)).isTrue();
    assertThat(waiting.delayNanos()).isEqualTo(SECOND);
    assertThat(leased.held()).isFalse();
    a.offer(1000, BIG);
    assertThat(a.ask(leased, waiting)).isTrue();
    assertThat(leased.held() && waiting.held()).isTrue();
    assertSpentInTheEnd(1101);
  }

  @Test
  void aFailedStoreLeavesNothingHeldAndLeasesRunOutWithinASecond() {
    a.offer(100, BIG);
    fleet.up = false;
    Charge leased = fleet.charge(BIG);
    assertThat(a.ask(leased, fleet.charge(SMALL))).isFalse();
    assertThat(leased.held()).isFalse();
    int passed = a.offer(1000, BIG);
    assertThat(passed).isPositive();
    assertThat(a.offer(100, BIG)).isZero();
    fleet.up = true;
    assertThat(a.offer(100, BIG)).isEqualTo(100);
    assertSpentInTheEnd(200 + passed);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "0, 3", "0, 10", "0, 25", "3, 0", "3, 3", "3, 10", "3, 25"})
  void aLeasedChargeIsSettledInFullEvenAfterItsLeaseHasGone(long seconds, long realCost) {
    a.offer(100, BIG.costing(10));
    List<Charge> charges = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      charges.add(fleet.charge(BIG.costing(10)));
      a.ask(charges.get(i));
    }
    fleet.pass(seconds * SECOND);
    for (Charge charge : charges) {
      a.store.settle(charge, realCost, fleet.clock.nanos());
      a.store.giveBack(charge, fleet.clock.nanos());
    }
    assertSpentInTheEnd(1000 + 200 * realCost);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "FIXED_WINDOW", "TOKEN_BUCKET"})
  void aCostSettledAboveItsReserveComesOutOfTheLeaseAtOnce(Algorithm algorithm) {
    Limit limit = Limit.bucket("tokens", 100_000, ofDays(3650)).by(algorithm);
    Charge decidedInStore = fleet.charge(limit);
    a.ask(decidedInStore);
    a.offer(500, limit);
    a.store.settle(decidedInStore, 100_000, fleet.clock.nanos());

    assertThat(a.offer(100, limit)).isZero();
  }

  @Test
  void aRefillThatArrivesAfterTheBudgetWasSpentAdmitsNothing() {
    a.offer(100, BIG);
    fleet.latency = () -> MILLI;
    Charge last = fleet.charge(BIG);
    for (long before = fleet.operations; fleet.operations == before; ) {
      last = fleet.charge(BIG);
      a.send(decided -> {}, last);
    }
    a.store.settle(last, 100_000, fleet.clock.nanos());
    fleet.pass(5 * MILLI);
    fleet.latency = () -> 0;

    assertThat(a.offer(100, BIG)).isZero();
  }

  @Test
  void aReadingLeavesOutThisNodesUnspentPermitsAndAResetDropsThem() {
    SharedCounterKey key = fleet.charge(BIG).sharedKey();
    a.offer(300, BIG);
    var reading = a.store.admin().read(key).toCompletableFuture();
    assertThat(fleet.inStore(BIG)).isLessThan(100_000 - 300);
    assertThat(reading.join().used()).isEqualTo(300);

    a.store.admin().forget(key);
    a.offer(3, BIG);
    assertSpentInTheEnd(3);
  }

  @Test
  void aChangedRateAppliesAtOnceAndKeepsWhatWasUsed() {
    a.offer(500, BIG);
    assertThat(a.offer(500, BIG.burst(600))).isEqualTo(100);
  }

  @Test
  void closingGivesBackEveryLeaseEvenOneThatIsOnItsWay() {
    a.offer(100, BIG);
    fleet.latency = () -> MILLI;
    int spent = 100;
    for (long before = fleet.operations; fleet.operations == before; spent++) {
      a.send(decided -> {}, fleet.charge(BIG));
    }
    a.store.close();
    fleet.pass(5 * MILLI);
    assertThat(fleet.inStore(BIG)).isEqualTo(100_000 - spent);
  }

  @Test
  void aFloodOfKeysFillsNoMoreThanTheCapAndIsForgotten() {
    for (int key = 1; key <= 20_000; key++) {
      a.ask(fleet.charge(BIG, -key, false));
    }
    assertThat(a.store.size()).isZero();
    for (int key = 1; key <= LeasingStore.MAX_LEASES + 100; key++) {
      for (int i = 0; i < BusyKeyDetector.BUSY; i++) {
        a.ask(fleet.charge(BIG, key, false));
      }
    }
    assertThat(a.store.size()).isEqualTo(LeasingStore.MAX_LEASES);
    fleet.pass(SECOND + PermitLease.SWEEP_NANOS);
    assertThat(a.store.size()).isZero();
  }

  @Test
  void aRequestServedFromALeaseAllocatesNothing() {
    a.offer(3000, BIG);
    CounterStore.ChargeListener listener = Fleet.listener(decided -> {});
    Charge[] charges = {fleet.charge(BIG)};
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    int served = 0;
    for (int i = 0; i < 1000; i++) {
      served += a.store.charge(charges, 1, fleet.clock.nanos(), listener) ? 1 : 0;
      a.store.giveBack(charges[0], fleet.clock.nanos());
    }
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;
    assertThat(served).isEqualTo(1000);
    assertThat(allocated).isLessThan(4000);
  }

  @Test
  void threadsNeverSpendOnePermitTwice() {
    Limit vast = BIG.burst(100_000_000);
    for (int i = 0; i < 100_000; i++) {
      a.ask(fleet.charge(vast));
    }
    // No time passes from here, so no refill arrives.
    long onLease = 100_000_000 - 100_000 - fleet.inStore(vast);
    PermitLease lease = a.store.existingLease(fleet.charge(vast));
    Charge like = fleet.charge(vast);
    CounterStore.ChargeListener listener = Fleet.listener(decided -> {});
    long spent =
        IntStream.range(0, 400_000)
            .parallel()
            .filter(i -> lease.spend(like.withCost(1), 0, listener))
            .count();
    assertThat(spent).isEqualTo(onLease).isPositive();
  }

  private void assertSpentInTheEnd(long permits) {
    fleet.pass(2 * SECOND);
    assertThat(fleet.inStore(BIG)).isEqualTo(100_000 - permits);
  }
}
