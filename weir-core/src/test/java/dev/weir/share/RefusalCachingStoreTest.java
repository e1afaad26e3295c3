package dev.weir.share;

import static dev.weir.share.Fleet.MILLI;
import static dev.weir.share.Fleet.SECOND;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.share.Fleet.Limit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RefusalCachingStoreTest {
  private static final Limit ONE = Limit.bucket("one", 1, ofMinutes(1));

  private final Fleet fleet = new Fleet(2);
  private final Fleet.Node a = fleet.nodes.get(0);
  private final Fleet.Node b = fleet.nodes.get(1);

  @ParameterizedTest
  @EnumSource(names = "IN_FLIGHT", mode = EnumSource.Mode.EXCLUDE)
  void aFloodReachesTheStoreOnceASecond(Algorithm algorithm) {
    assertThat(a.offer(3000, ONE.by(algorithm))).isEqualTo(1);
    long before = fleet.operations;
    assertThat(a.offer(10_000, ONE.by(algorithm))).isZero();
    assertThat(fleet.operations - before).isEqualTo(10);
  }

  @Test
  void aRememberedRefusalCountsDownAsTheStoresWould() {
    a.ask(fleet.charge(ONE));
    for (int i = 1; i <= 5000; i++) {
      fleet.pass(MILLI);
      Charge charge = fleet.charge(ONE);
      assertThat(a.ask(charge)).isFalse();
      assertThat(charge.retryNanos()).isEqualTo(60 * SECOND - i * MILLI);
      assertThat(charge.resetNanos()).isEqualTo(60 * SECOND - i * MILLI);
      assertThat(charge.remaining()).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = "IN_FLIGHT", mode = EnumSource.Mode.EXCLUDE)
  void aFloodIsAdmittedAtTheVeryInstantsThatTheStoreWouldAdmitIt(Algorithm algorithm) {
    Limit limit = Limit.bucket("few", 7, ofSeconds(3)).by(algorithm);
    Fleet exact = new Fleet(0);
    for (int i = 0; i < 10_000; i++) {
      fleet.pass(MILLI);
      exact.pass(MILLI);
      assertThat((i % 3 == 0 ? a : b).ask(fleet.charge(limit))).isEqualTo(exact.takes(limit));
    }
    assertThat(fleet.operations).isLessThan(500);
  }

  @Test
  void aResetReachesAFloodedNodeWithinASecond() {
    a.offer(5000, ONE);
    fleet.reset();
    assertThat(a.offer(1000, ONE)).isEqualTo(1);
  }

  @Test
  void aRefundReachesItsOwnNodeAtOnceAndAnotherWithinASecond() {
    Charge held = fleet.charge(ONE);
    a.ask(held);
    a.offer(3000, ONE);
    a.store.giveBack(held, fleet.clock.nanos());
    held = fleet.charge(ONE);
    assertThat(a.ask(held)).isTrue();
    b.offer(3000, ONE);
    a.store.giveBack(held, fleet.clock.nanos());
    assertThat(b.offer(1000, ONE)).isEqualTo(1);
  }

  @Test
  void oneRefusalAloneIsNotRemembered() {
    Charge held = fleet.charge(ONE);
    a.ask(held);
    assertThat(b.offer(1, ONE)).isZero();
    a.store.giveBack(held, fleet.clock.nanos());
    assertThat(b.offer(1, ONE)).isEqualTo(1);
  }

  @Test
  void aSlotThatAnotherNodeFreesIsSeenAtOnce() {
    Limit slot = ONE.by(Algorithm.IN_FLIGHT);
    Charge held = fleet.charge(slot);
    a.ask(held);
    assertThat(b.offer(3000, slot)).isZero();
    a.store.giveBack(held, fleet.clock.nanos());
    assertThat(b.offer(1, slot)).isEqualTo(1);
  }

  @Test
  void aRefusalSaysNothingOfAnotherKeyCostOrRate() {
    Limit ten = Limit.bucket("ten", 10, ofDays(1));
    assertThat(a.offer(3000, ten.costing(6))).isEqualTo(1);
    assertThat(a.ask(fleet.charge(ten.costing(6), 2, false))).isTrue();
    assertThat(a.ask(fleet.charge(ten.costing(4)))).isTrue();
    assertThat(a.ask(fleet.charge(ten.costing(6).burst(16)))).isTrue();
  }

  @Test
  void aCostThatCanNeverFitStaysSoFromMemory() {
    a.offer(3000, ONE.costing(2));
    long before = fleet.operations;
    Charge charge = fleet.charge(ONE.costing(2));
    assertThat(a.ask(charge)).isFalse();
    assertThat(charge.retryNanos()).isEqualTo(-1);
    assertThat(fleet.operations).isEqualTo(before);
  }
}
