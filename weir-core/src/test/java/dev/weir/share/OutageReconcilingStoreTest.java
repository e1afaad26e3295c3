package dev.weir.share;

import static dev.weir.share.Fleet.SECOND;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.OutageLocalShare;
import dev.weir.share.Fleet.Limit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OutageReconcilingStoreTest {
  private final Fleet fleet = new Fleet(2);
  private final Fleet.Node node = fleet.nodes.get(0);

  private static Limit daily(Algorithm algorithm) {
    return Limit.bucket("daily", 20, ofDays(1)).by(algorithm);
  }

  private long usedOfShare(Limit limit) {
    return OutageLocalShare.used(node.charge(limit, 1), 2, fleet.clock.nanos());
  }

  private void admitDuringOutage(Limit limit, int times) {
    for (int i = 0; i < times; i++) {
      node.store.chargeLater(node.charge(limit, 1), 1, false, fleet.clock.nanos());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "FIXED_WINDOW", "TOKEN_BUCKET"})
  void aNodeKeepsItsPartOfWhatTheStoreLastSaidWasLeft(Algorithm algorithm) {
    Limit limit = daily(algorithm);
    assertThat(fleet.nodes.get(1).offer(15, limit)).isEqualTo(15);
    assertThat(node.ask(node.charge(limit, 1))).isTrue();
    assertThat(usedOfShare(limit)).isEqualTo(8);

    assertThat(fleet.nodes.get(1).offer(15, limit)).isEqualTo(4);
    assertThat(node.ask(node.charge(limit, 1))).isFalse();
    assertThat(usedOfShare(limit)).isEqualTo(10);
  }

  @ParameterizedTest
  @EnumSource(names = {"SLIDING_WINDOW", "FIXED_WINDOW", "TOKEN_BUCKET"})
  void whatPassedInAnOutageIsChargedOnceWhenTheStoreIsBack(Algorithm algorithm) {
    Limit limit = daily(algorithm);
    fleet.up = false;
    admitDuringOutage(limit, 7);
    fleet.pass(SECOND);
    assertThat(fleet.inStore(limit)).isEqualTo(20);

    fleet.up = true;
    fleet.pass(SECOND);
    assertThat(fleet.inStore(limit)).isEqualTo(13);
  }

  @Test
  void aDebtThatAFullStoreRejectsIsKeptAndRetriedOnceASecond() {
    Limit limit = daily(Algorithm.SLIDING_WINDOW);
    fleet.full = true;
    admitDuringOutage(limit, 4);
    fleet.pass(5 * SECOND);
    admitDuringOutage(limit, 3);
    fleet.pass(5 * SECOND);
    assertThat(fleet.operations).isEqualTo(10);

    fleet.full = false;
    fleet.pass(5 * SECOND);
    assertThat(fleet.inStore(limit)).isEqualTo(13);
  }

  @Test
  void aKeysDebtReachesTheStoreBeforeItsNextRequest() {
    Limit limit = daily(Algorithm.SLIDING_WINDOW);
    fleet.up = false;
    admitDuringOutage(limit, 20);
    fleet.up = true;

    assertThat(node.ask(node.charge(limit, 1))).isFalse();
  }

  @Test
  void whatHasLeftItsWindowIsNotChargedLater() {
    Limit limit = Limit.bucket("brief", 20, ofSeconds(5)).by(Algorithm.SLIDING_WINDOW);
    fleet.up = false;
    admitDuringOutage(limit, 7);
    fleet.pass(6 * SECOND);
    admitDuringOutage(limit, 2);

    fleet.up = true;
    fleet.pass(SECOND);
    assertThat(fleet.inStore(limit)).isEqualTo(18);
  }
}
