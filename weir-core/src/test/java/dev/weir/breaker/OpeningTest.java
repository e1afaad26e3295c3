package dev.weir.breaker;

import static dev.weir.breaker.BreakerState.CLOSED;
import static dev.weir.breaker.BreakerState.HALF_OPEN;
import static dev.weir.breaker.BreakerState.OPEN;
import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;
import static dev.weir.breaker.Rig.MILLI;
import static dev.weir.breaker.Rig.MINUTE;
import static dev.weir.breaker.Rig.SECOND;
import static dev.weir.breaker.Rig.errors;
import static dev.weir.breaker.Rig.inARow;
import static dev.weir.breaker.Rig.last;
import static dev.weir.breaker.Rig.settings;
import static dev.weir.breaker.Rig.trigger;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class OpeningTest {
  static Stream<Arguments> lastCallOpens() {
    return Stream.of(
        arguments(inARow(3), ".x.xx.xxx", "consecutive_failures", "3 calls in a row failed"),
        arguments(errors(0.4), "......xxxx", "error_rate", "4 of 10 calls failed"),
        arguments(errors(0.4), "xxxx......", "error_rate", "4 of 10 calls failed"),
        arguments(errors(0.4), "xxx.......xxxx", "error_rate", "4 of 10 calls failed"),
        arguments(
            trigger(0, 0, 0, 0.5, 0, 0),
            "s.s.s.s...ss",
            "slow_rate",
            "5 of 10 calls took 1s or more"),
        arguments(
            trigger(0, 0, 0, 0, 800, 0),
            "...ssssssss",
            "mean_latency",
            "the mean latency was 800ms"),
        arguments(
            trigger(0, 0.3, 0, 0, 500, 0),
            "ssssssssssxxx",
            "combination",
            "3 of 10 calls failed and the mean latency was 700ms"),
        arguments(
            trigger(0, 0.51, 0.3, 0, 0, 0),
            "x".repeat(20),
            "error_rate",
            "the smoothed error rate was 51%"));
  }

  @ParameterizedTest
  @MethodSource("lastCallOpens")
  void opensOnTheCallThatReachesTheThresholdAndSaysWhy(
      BreakerTrigger trigger, String calls, String label, String words) {
    Rig rig = new Rig(last(10), 10, trigger).calls(calls).is(OPEN);
    assertThat(rig.lastReason()).isEqualTo(words);
    for (BreakerOpenReason reason : BreakerOpenReason.values()) {
      assertThat(rig.breaker.openings(reason))
          .isEqualTo(reason.name().equalsIgnoreCase(label) ? 1 : 0);
    }
  }

  @Test
  void everyWholePercentageHoldsAtItsThresholdHoweverItWasComputed() {
    for (int percent = 1; percent <= 100; percent++) {
      for (double rate : new double[] {percent / 100.0, percent * 0.01}) {
        new Rig(last(100), 100, errors(rate))
            .calls(".".repeat(101 - percent) + "x".repeat(percent - 1))
            .is(CLOSED)
            .calls("x")
            .is(OPEN);
      }
    }
  }

  @Test
  void failuresWithASuccessBetweenThemAreNotConsecutive() { // apisix 7387
    new Rig(MINUTE, 20, inARow(3)).calls(".x.xx").is(CLOSED).calls("x").is(OPEN);
  }

  @Test
  void anIgnoredCallNeitherBreaksNorExtendsARun() {
    Rig rig = new Rig(MINUTE, 20, inARow(2)).calls("x");
    rig.call(CallOutcome.IGNORED, 0).is(CLOSED).calls("x").is(OPEN);
  }

  @Test
  void oneConditionOfACombinationIsNotEnough() {
    BreakerTrigger both = trigger(0, 0.3, 0, 0, 800, 0);
    new Rig(last(10), 10, both).calls("x".repeat(30)).calls("s".repeat(7)).is(CLOSED);
    new Rig(last(10), 10, both).calls("s".repeat(30)).is(CLOSED);
  }

  @Test
  void aCallJustUnderTheSlowThresholdIsNotSlow() {
    Rig rig = new Rig(last(1), 1, trigger(0, 0, 0, 1, 0, 0), trigger(0, 0, 0, 0, 1000, 0));
    rig.call(CallOutcome.SUCCESS, SECOND - 1).is(CLOSED).call(CallOutcome.SUCCESS, SECOND).is(OPEN);
  }

  @Test
  void theMinimumIsAtMostTheWindow() {
    new Rig(last(5), 20, errors(0.5)).calls("xxxx").is(CLOSED).calls("x").is(OPEN);
  }

  @Test
  void aTimeWindowForgetsOldCalls() {
    new Rig(MINUTE, 4, errors(0.5)).calls("xxx").pass(59).calls("x").is(OPEN);
    new Rig(MINUTE, 4, errors(0.5)).calls("xxx").pass(60).calls("x").is(CLOSED);
  }

  @Test
  void smoothingLetsOneBadWindowPassAndThenFades() {
    Rig rig = new Rig(MINUTE, 2, trigger(0, 0.5, 0.3, 0, 0, 0));
    rig.calls("xx").pass(60).is(CLOSED).pass(365L * 86_400);
    rig.calls("xx").pass(60).is(CLOSED).calls("xx").pass(59).is(CLOSED).pass(1).is(OPEN);
  }

  @Test
  void conditionsMustHoldForTheirTimeWithoutABreak() {
    Rig rig = new Rig(last(2), 2, trigger(0, 1, 0, 0, 0, 30));
    rig.calls("xx").pass(29).calls(".xx").pass(29).is(CLOSED).pass(1).is(OPEN);
    assertThat(rig.lastReason()).isEqualTo("2 of 2 calls failed, after 30s of such trouble");
  }

  @Test
  void conditionsThatLapsedUnseenDoNotOpenIt() {
    new Rig(MINUTE, 2, trigger(0, 1, 0, 0, 0, 300)).calls("xx").pass(301).is(CLOSED);
  }

  @Test
  void changesAreDatedWhenTheyWereDueAndNotWhenTheyWereNoticed() {
    Rig rig = new Rig(MINUTE, 2, trigger(2, 0, 0, 0, 0, 5)).calls("xx").pass(100).is(HALF_OPEN);
    assertThat(rig.changes)
        .map(BreakerStateChange::atNanos)
        .containsExactly(5 * SECOND, 15 * SECOND);
  }

  @Test
  void anOpenBreakerRefusesAndSaysForHowLong() {
    Rig rig = new Rig(MINUTE, 20, inARow(1)).calls(".x").pass(4);
    assertThat(rig.breaker.admits(ANY_CLIENT, rig.now)).isFalse();
    assertThat(rig.breaker.acquire(ANY_CLIENT, rig.now)).isNegative();
    assertThat(rig.breaker.retryAfterNanos(ANY_CLIENT, rig.now)).isEqualTo(6 * SECOND);
    assertThat(rig.breaker.rejections()).isEqualTo(1);
    assertThat(Stream.of(CallOutcome.values()).map(rig.breaker::calls)).containsExactly(1L, 1L, 0L);
  }

  @Test
  void aReloadKeepsTheStateAndTheCalls() {
    Rig rig = new Rig(last(10), 10, errors(0.5)).calls(".......xxx");
    rig.breaker.reconfigure(settings(last(10), 10, errors(0.4)), rig.now);
    rig.is(CLOSED).calls("x").is(OPEN).pass(9);
    rig.breaker.reconfigure(settings(MINUTE, 5, inARow(9)), rig.now);
    rig.is(OPEN).pass(1).is(HALF_OPEN);
  }

  @Test
  void aReloadKeepsTheTimeThatConditionsHaveHeld() {
    BreakerTrigger held = trigger(0, 1, 0, 0, 0, 30);
    Rig rig = new Rig(MINUTE, 2, held).calls("xx").pass(20);
    rig.breaker.reconfigure(settings(MINUTE, 2, inARow(9), held), rig.now);
    rig.pass(9).is(CLOSED).pass(1).is(OPEN);
  }

  @Test
  void aNewWindowStartsEmptyButARunOfFailuresGoesOn() {
    Rig rig = new Rig(last(10), 4, errors(0.5)).calls("xxx");
    rig.breaker.reconfigure(settings(MINUTE, 4, errors(0.5), inARow(5)), rig.now);
    rig.calls("x").is(CLOSED).calls("x").is(OPEN);
  }

  @Test
  void aNewOpenTimeAppliesToABreakerThatIsOpen() {
    Rig rig = new Rig(MINUTE, 20, inARow(1)).calls("x");
    rig.breaker.reconfigure(
        new BreakerSettings(MINUTE, 20, List.of(inARow(1)), Duration.ofMillis(500), 1, 1), rig.now);
    assertThat(rig.breaker.retryAfterNanos(ANY_CLIENT, rig.now)).isEqualTo(500 * MILLI);
  }

  @Test
  void settingsThatCannotWorkAreRefused() {
    BreakerStateMachine running = new Rig(MINUTE, 20, inARow(1)).breaker;
    for (BreakerSettings bad :
        List.of(
            settings(last(0), 1, inARow(1)),
            settings(MINUTE, 0, inARow(1)),
            settings(MINUTE, 1),
            settings(MINUTE, 1, inARow(0)),
            settings(MINUTE, 1, errors(40)),
            settings(MINUTE, 1, trigger(1, 0, 0, 0, 0, Long.MAX_VALUE)))) {
      assertThatIllegalArgumentException().isThrownBy(() -> new Rig(bad));
      assertThatIllegalArgumentException().isThrownBy(() -> running.reconfigure(bad, 0));
    }
  }

  @Test
  void theListenerIsCalledOutsideTheLock() {
    List<BreakerStateMachine> self = new ArrayList<>();
    List<BreakerState> seen = new ArrayList<>();
    Runnable takeTheLock = () -> self.get(0).observe(ANY_CLIENT, CallOutcome.FAILURE, 0, 0);
    self.add(
        new BreakerStateMachine(
            settings(MINUTE, 20, inARow(1)),
            change -> {
              CompletableFuture.runAsync(takeTheLock).orTimeout(30, TimeUnit.SECONDS).join();
              seen.add(change.to());
            },
            0));
    takeTheLock.run();
    assertThat(seen).containsExactly(OPEN);
  }
}
