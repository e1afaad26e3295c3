package dev.weir.breaker;

import static dev.weir.breaker.BreakerState.CLOSED;
import static dev.weir.breaker.BreakerState.HALF_OPEN;
import static dev.weir.breaker.BreakerState.OPEN;
import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;
import static dev.weir.breaker.CallOutcome.FAILURE;
import static dev.weir.breaker.CallOutcome.IGNORED;
import static dev.weir.breaker.CallOutcome.SUCCESS;
import static dev.weir.breaker.Rig.MINUTE;
import static dev.weir.breaker.Rig.SECOND;
import static dev.weir.breaker.Rig.errors;
import static dev.weir.breaker.Rig.inARow;
import static dev.weir.breaker.Rig.last;
import static dev.weir.breaker.Rig.trigger;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class ClosingTest {
  @Test
  void goodProbesCloseItWithAnEmptyWindow() {
    Rig rig = new Rig(MINUTE, 2, errors(0.5)).calls("xx").pass(10);
    rig.calls("..").is(HALF_OPEN).calls(".").is(CLOSED).calls("x").is(CLOSED);
    assertThat(rig.changes)
        .containsExactly(
            new BreakerStateChange(CLOSED, OPEN, "2 of 2 calls failed", 0),
            new BreakerStateChange(OPEN, HALF_OPEN, "the open time is over", 10 * SECOND),
            new BreakerStateChange(HALF_OPEN, CLOSED, "3 probes succeeded", 10 * SECOND));
  }

  @Test
  void aFailedProbeOpensItAgainAndTheCountOfGoodOnesStartsOver() {
    Rig rig = Rig.halfOpen(1).calls("..x").is(OPEN).pass(10).calls("..").is(HALF_OPEN);
    assertThat(rig.breaker.openings(BreakerOpenReason.PROBE)).isEqualTo(1);
  }

  @Test
  void aSlowProbeFailsOnlyWhereSlownessAloneOpensTheBreaker() {
    Rig slowRate = Rig.halfOpen(1, trigger(0, 0, 0, 0.5, 0, 0)).calls(".s").is(OPEN);
    assertThat(slowRate.lastReason()).isEqualTo("a probe took 1s");
    Rig.halfOpen(1, trigger(0, 0, 0, 0, 800, 0)).calls(".s").is(OPEN);
    Rig.halfOpen(1, trigger(0, 0.3, 0, 0, 800, 0)).calls("sss").is(CLOSED);
  }

  @Test
  void aProbeThatIsRefusedByALimitOrAbandonedFreesItsSlot() { // Sentinel 1638
    Rig.halfOpen(1).call(IGNORED, 0).call(IGNORED, 0).is(HALF_OPEN).calls("...").is(CLOSED);
  }

  @Test
  void aProbeThatNeverReportsExpires() { // resilience4j 903
    Rig rig = Rig.halfOpen(1);
    rig.permit();
    assertThat(rig.breaker.acquire(ANY_CLIENT, rig.pass(59).now)).isNegative();
    rig.pass(1).calls("...").is(CLOSED);
  }

  @Test
  void probesThatOutlastTheirSlotsStillCount() {
    Rig rig = Rig.halfOpen(1);
    for (int i = 0; i < 3; i++) {
      long probe = rig.permit();
      rig.breaker.record(probe, ANY_CLIENT, SUCCESS, 90 * SECOND, rig.pass(90).now);
    }
    rig.is(CLOSED);
  }

  @Test
  void anExpiredProbeDoesNotFreeItsSuccessorsSlot() {
    Rig rig = Rig.halfOpen(1);
    long expired = rig.permit();
    rig.pass(60).permit();
    rig.breaker.record(expired, ANY_CLIENT, IGNORED, 0, rig.now);
    assertThat(rig.breaker.admits(ANY_CLIENT, rig.now)).isFalse();
  }

  @Test
  void aProbeFromAnEarlierTrialKeepsItsSlotButDecidesNothing() {
    Rig rig = Rig.halfOpen(2);
    long earlier = rig.permit();
    rig.calls("x").pass(10).permit();
    assertThat(rig.breaker.admits(ANY_CLIENT, rig.now)).isFalse();
    rig.breaker.record(earlier, ANY_CLIENT, FAILURE, 0, rig.now);
    rig.is(HALF_OPEN).permit();
  }

  @Test
  void resultsFromBeforeItOpenedAreHarmless() {
    Rig rig = new Rig(MINUTE, 20, inARow(1));
    long first = rig.permit();
    long second = rig.permit();
    rig.calls("x").pass(10).is(HALF_OPEN);
    rig.breaker.record(first, ANY_CLIENT, FAILURE, 0, rig.now);
    rig.calls("...");
    rig.breaker.record(second, ANY_CLIENT, FAILURE, 0, rig.now);
    rig.is(CLOSED);
  }

  @Test
  void lookingTakesNoProbe() {
    Rig rig = Rig.halfOpen(1);
    assertThat(rig.breaker.admits(ANY_CLIENT, rig.now)).isTrue();
    rig.permit();
    assertThat(rig.breaker.retryAfterNanos(ANY_CLIENT, rig.now)).isEqualTo(SECOND);
  }

  @Test
  void aRefusalCannotBeRecorded() {
    BreakerStateMachine breaker = Rig.halfOpen(1).breaker;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> breaker.record(BreakerStateMachine.REFUSED, ANY_CLIENT, FAILURE, 0, 0));
  }

  @Test
  void aWatchingBreakerJudgesWhatItWatchesAndNotItsOwnCalls() {
    Rig rig = new Rig(MINUTE, 20, inARow(1));
    rig.breaker.recordUnjudged(rig.permit(), ANY_CLIENT, FAILURE, 0, rig.now);
    rig.is(CLOSED).observe(".x").is(OPEN);
    assertThat(rig.breaker.calls(FAILURE)).isEqualTo(1);
  }

  @Test
  void aWatchingBreakerStaysOpenWhileTheTroubleLastsAndThenProbes() {
    Rig rig = new Rig(last(4), 4, trigger(0, 0.5, 0, 0, 0, 300)).observe("xx..").pass(300).is(OPEN);
    rig.observe("xx").pass(10).is(OPEN).observe("....").pass(10).is(HALF_OPEN);
    for (int i = 0; i < 3; i++) {
      rig.breaker.recordUnjudged(rig.permit(), ANY_CLIENT, SUCCESS, 0, rig.now);
    }
    rig.is(CLOSED);
    assertThat(rig.breaker.openings(BreakerOpenReason.ERROR_RATE)).isEqualTo(1);
  }

  @Test
  void aWatchingBreakerProbesOnceWhatItWatchesFallsSilent() {
    new Rig(last(2), 2, errors(1)).observe("xxx").pass(10).is(OPEN).pass(10).is(HALF_OPEN);
  }
}
