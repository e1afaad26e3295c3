package dev.weir.bench.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
  private static SimulationScore run(String scenario, int seconds) {
    return run(scenario, seconds, 7);
  }

  private static SimulationScore run(String scenario, int seconds, long seed) {
    return Simulation.run(Scenario.named(scenario).cutTo(seconds), LimiterKind.WEIR, seed);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "3× for an hour",
        "overloaded from the start",
        "shared processors",
        "fast errors",
        "five gateways"
      })
  void threefoldOverloadKeepsGoodputLatencyAndImportantCalls(String scenario) {
    SimulationScore score = run(scenario, 120);
    assertThat(score.goodput()).isGreaterThan(0.95);
    assertThat(score.p99Ratio()).isLessThan(2);
    assertThat(score.importantPassed()).isGreaterThan(0.99);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"half load", "half load, 200 ms pauses", "half load, slow calls, cold start"})
  void aBackendWithRoomHasNothingShed(String scenario) {
    for (int seed = 1; seed <= 3; seed++) {
      assertThat(run(scenario, 75, seed).shed).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({"50, 0.01, 2, 60", "8, 0.05, 12, 300", "20, 0.05, 10, 200", "100, 0.5, 30, 2500"})
  void overloadFromTheFirstCallQueuesOnlyAFewCallsTime(
      int workers, double meanSeconds, int seconds, double mostMillis) {
    for (double load : new double[] {1.1, 1.25, 1.5, 2, 3}) {
      for (int seed = 0; seed < 6; seed++) {
        Scenario cold = Scenario.cold("cold", seconds, workers, meanSeconds, load);
        SimulationScore score = Simulation.run(cold, LimiterKind.WEIR, seed);
        assertThat(IntStream.range(0, seconds).mapToDouble(at -> score.addedMillis(at, at + 1)))
            .as("each second's added latency at %s times the capacity, seed %d", load, seed)
            .allMatch(millis -> millis < mostMillis);
      }
    }
  }

  @Test
  void aSlowerBackendWithRoomSeldomHasCallsShedAndRecovers() {
    List<SimulationScore> runs =
        IntStream.range(0, 10).mapToObj(seed -> run("light load, 5× slower", 100, seed)).toList();
    assertThat(runs.stream().filter(score -> score.shed > 0).count()).isLessThanOrEqualTo(2);
    assertThat(runs).allSatisfy(score -> assertThat(score.goodput(90, 100)).isGreaterThan(0.9));
  }

  @Test
  void aChangeOfCapacityIsFollowedWithinTenSeconds() {
    SimulationScore score = run("capacity halved and restored", 180);
    assertThat(score.meanLimit(90, 95)).isBetween(8.0, 15.0);
    assertThat(score.goodput(90, 100)).isGreaterThan(0.9);
    assertThat(score.meanLimit(170, 175)).isBetween(18.0, 30.0);
    assertThat(score.goodput(170, 180)).isGreaterThan(0.9);
  }

  @Test
  void aSlowerBackendIsNotTakenForAFullerOne() {
    assertThat(run("lasting slowdown", 120).goodput(90, 120)).isGreaterThan(0.9);
  }

  @Test
  void theLimitLevelsOffUnderAnHourOfMildOverload() {
    SimulationScore score = run("1.2× for an hour", 3600);
    assertThat(IntStream.range(1, 60).mapToDouble(at -> score.meanLimit(60 * at, 60 * at + 60)))
        .allSatisfy(limit -> assertThat(limit).isBetween(20.0, 28.0));
    assertThat(score.p99Ratio()).isLessThan(1.5);
  }

  @Test
  void theLimitFallsWhileAllCallsTimeOutAndIsBackWithinTenSeconds() {
    SimulationScore score = run("only timeouts", 170);
    assertThat(score.meanLimit(120, 150)).isLessThan(3);
    assertThat(score.goodput(160, 170)).isGreaterThan(0.95);
  }

  @Test
  void theSameSeedGivesTheSameRunAndAnotherDoesNot() {
    SimulationScore first = run("five gateways", 40, 1);
    assertThat(run("five gateways", 40, 1).waitSeconds).isEqualTo(first.waitSeconds);
    assertThat(run("five gateways", 40, 2).waitSeconds).isNotEqualTo(first.waitSeconds);
  }

  @Test
  void aFixedLimitAboveTheWorkersQueuesAsLittlesLawSays() {
    Scenario scenario = Scenario.named("overloaded from the start").cutTo(60);
    SimulationScore score = Simulation.run(scenario, LimiterKind.fixed(40), 1);
    assertThat(score.goodput()).isBetween(0.98, 1.02);
    assertThat(score.addedMillis()).isBetween(47.0, 51.0);
  }
}
