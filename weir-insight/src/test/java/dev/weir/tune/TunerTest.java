package dev.weir.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.limit.Rate;
import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Limit;
import dev.weir.tune.TuningResult.MethodResult;
import dev.weir.tune.TuningResult.TuningMethod;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TunerTest {
  private static final int HOUR = 3600;
  private static final TuningCostWeights WEIGHTS = new TuningCostWeights(5, 1, 10);
  private static final Map<String, String> ENV = Map.of("RATE", "777/min", "KEY", "k");

  private static Traffic calm() {
    return new Traffic().visitors(0, HOUR);
  }

  private static Traffic attacked() {
    return calm().guesser(600, 3).guesser(1500, 3).guesser(3200, 3);
  }

  private static String perIp(String keys) {
    return "routes:\n  all:\n    limits:\n      ip: { per: ip, " + keys + " }\n";
  }

  private static LoadedPolicy load(String text) throws PolicyException {
    return PolicyLoader.load(text, "policy", ENV::get);
  }

  private static TuningResult tune(String policy, Traffic traffic) throws Exception {
    return tune(policy, traffic, null);
  }

  private static TuningResult tune(String policy, Traffic traffic, Rate capacity) throws Exception {
    return PolicyTuner.tune(
        load(policy), traffic.logs(), new PolicyTuner.TuningOptions(WEIGHTS, capacity, 60_000L, 1));
  }

  private static Limit proposed(TuningResult tuning) throws PolicyException {
    return load(tuning.proposal()).policy().routes().get(0).limits().get(0);
  }

  private static MethodResult of(TuningResult tuning, TuningMethod method) {
    return tuning.entrants.get(method.ordinal());
  }

  @Test
  void bothMethodsTightenALooseLimitOntoAbusersWithinTheirBudget() throws Exception {
    TuningResult tuning = tune(perIp("rate: 200/min"), attacked());
    TuningScore given = of(tuning, TuningMethod.GIVEN).later();
    assertThat(given.abuseAdmitted).isEqualTo(360);
    for (TuningMethod method : new TuningMethod[] {TuningMethod.GRID, TuningMethod.LEARNER}) {
      MethodResult entrant = of(tuning, method);
      assertThat(entrant.setting().get(0)).isBetween(11L, 30L);
      assertThat(entrant.later().abuseAdmitted).isLessThanOrEqualTo(60);
      assertThat(entrant.simulated()).isBetween(30_000L, 60_000L);
      assertThat(tuning.chosen.later().cost()).isLessThanOrEqualTo(entrant.later().cost());
    }
    assertThat(tuning.toText()).contains("model-labelled", "line 4, all/ip rate: 200/min -> ");
  }

  @Test
  void loosensALimitNoFurtherThanItsOrdinaryClientsNeed() throws Exception {
    TuningResult tuning = tune(perIp("rate: 5/min"), calm());
    assertThat(proposed(tuning).rate().count()).isBetween(12L, 13L);
    assertThat(tuning.chosen.later().ordinaryRefused).isZero();
  }

  @Test
  void theProposalIsTheFileWithOtherNumbersAndDoesWhatWasReported() throws Exception {
    String policy =
        """
        # Try 90/min first.
        response_headers: { X-Key: "${KEY}" }
        routes:
          all:
            limits:
              ip:
                per: ip
                rate: "%s per minute"   # a guess
                burst: %s
                mode: shadow
                surge: 1000/min
        """;
    TuningResult tuning = tune(policy.formatted(90, 90), attacked());
    Rate rate = proposed(tuning).rate();
    assertThat(rate.burst()).isLessThan(90);
    assertThat(tuning.proposal()).isEqualTo(policy.formatted(rate.count(), rate.burst()));
    assertThat(tuning.notes).anyMatch(note -> note.contains("stay in shadow mode: all/ip"));
    assertThat(tune(tuning.proposal(), attacked()).laterCost(TuningMethod.GIVEN))
        .isEqualTo(tuning.chosen.later().cost());
  }

  @Test
  void theSameSeedGivesTheSameReport() throws Exception {
    String policy = perIp("rate: 90/min, burst: 90");
    assertThat(tune(policy, attacked()).toJson()).isEqualTo(tune(policy, attacked()).toJson());
  }

  @Test
  void nothingInTheLaterStretchChangesWhatIsLearned() throws Exception {
    String policy = perIp("rate: 90/min, burst: 90");
    TuningResult one = tune(policy, calm().guesser(600, 3).guesser(3300, 3));
    TuningResult other = tune(policy, calm().guesser(600, 3).rush(3300, 18, 20));
    assertThat(one.terms.learning()).isEqualTo(other.terms.learning());
    assertThat(one.laterCost(TuningMethod.GIVEN)).isNotEqualTo(other.laterCost(TuningMethod.GIVEN));
    for (TuningMethod method : TuningMethod.values()) {
      assertThat(of(one, method).setting()).isEqualTo(of(other, method).setting());
      assertThat(of(one, method).learningCost()).isEqualTo(of(other, method).learningCost());
    }
  }

  @Test
  void keepsThePolicyWhenWhatWasLearnedGainsNothingLater() throws Exception {
    String policy = perIp("rate: 200/min");
    TuningResult tuning = tune(policy, calm().guesser(600, 3));
    assertThat(of(tuning, TuningMethod.LEARNER).setting().get(0)).isLessThan(200);
    assertThat(tuning.proposal()).isEqualTo(policy);
    assertThat(tuning.toText()).contains("neither method beats it", "no suspect called");
  }

  @Test
  void oneClientWhoWantsMoreLoosensNothing() throws Exception {
    TuningResult tuning = tune(perIp("rate: 13/min"), calm().rush(900, 1, 20).rush(3300, 1, 20));
    assertThat(tuning.laterCost(TuningMethod.GIVEN)).isPositive();
    assertThat(tuning.changesAnything()).isFalse();
    assertThat(tuning.left.get("all/ip")).contains("fewer than 3 ordinary clients");
  }

  @Test
  void aSharedLimitIsBroughtDownToTheBackendsCapacity() throws Exception {
    Traffic traffic = calm().rush(900, 80, 1).rush(1800, 80, 1).rush(3300, 80, 1);
    String policy = "routes: { all: { limits: { total: { rate: 100/s } } } }";
    TuningResult tuning = tune(policy, traffic, Rate.of(30, Duration.ofSeconds(1)));
    assertThat(proposed(tuning).rate().count()).isBetween(25L, 32L);
    assertThat(tune(policy, traffic).changesAnything()).isFalse();
  }

  @Test
  void aLimitThatWaitsIsChargedForOverloadWhenItLetsRequestsGo() throws Exception {
    String policy =
        "routes: { all: { limits: { even: { rate: 10/s, algorithm: leaky-bucket, wait: 9s } } } }";
    TuningResult tuning =
        tune(policy, calm().rush(3300, 80, 1), Rate.of(10, Duration.ofSeconds(1)));
    assertThat(of(tuning, TuningMethod.GIVEN).later().ordinaryHeld).isGreaterThanOrEqualTo(79);
    assertThat(of(tuning, TuningMethod.GIVEN).later().overload).isZero();
  }

  @Test
  void aChangeThatEarnsNothingIsTakenBack() throws Exception {
    String policy = perIp("rate: 60/min") + "      idle: { rate: 100000/min }\n";
    TuningResult tuning = tune(policy, attacked());
    assertThat(tuning.parameters).hasSize(2);
    assertThat(tuning.changesAnything()).isTrue();
    assertThat(tuning.proposal()).contains("100000/min");
  }

  @Test
  void proposesNoBucketThatRefillsMoreSlowlyThanTheLogCanShow() throws Exception {
    TuningResult tuning = tune(perIp("rate: 20/min, burst: 20"), attacked());
    assertThat(tuning.changesAnything()).isTrue();
    assertThat(TuningBounds.memoryMillis(proposed(tuning))).isLessThanOrEqualTo(HOUR * 1000 / 10);
  }

  @Test
  void aLimitStaysOnItsSideOfItsPlansAndItsSurge() throws Exception {
    String clients = "clients: { from: query:id, plan: header:User-Agent }\n";
    TuningResult plans = tune(clients + perIp("rate: 5/min, plans: { vip: 480/h }"), calm());
    assertThat(plans.proposal()).contains("rate: 8/min, plans: { vip: 480/h }");
    assertThat(plans.notes).anyMatch(note -> note.contains("plans of limit all/ip stay"));
    assertThat(proposed(tune(perIp("rate: 5/min, surge: 9/min"), calm())).rate().count())
        .isEqualTo(8);
  }

  @Test
  void limitsThatShareAnAnchorAreTunedAsOne() throws Exception {
    TuningResult tuning =
        tune(
            """
            routes:
              a: { regex: "/shop/[a-m]", limits: { ip: &ip { per: ip, rate: 2/min } } }
              b: { limits: { ip: *ip } }
            """,
            calm());
    assertThat(tuning.parameters).hasSize(1);
    assertThat(tuning.parameters.get(0).limits()).containsExactlyInAnyOrder("a/ip", "b/ip");
    assertThat(proposed(tuning).rate().count()).isGreaterThan(6);
  }

  @Test
  void namesEachLimitThatItLeavesAndShowsNoVariable() throws Exception {
    String policy =
        """
        abuse: { rate: 1/min }
        routes:
          quiet: { path: /quiet, limits: { ip: &ip { per: ip, rate: 500/min } } }
          all:
            limits:
              shared: *ip
              env: { per: ip, rate: "${RATE}" }
              key: { per: header:X-Key, rate: 5/min }
              live: { rate: 500/min, learn: { min: 100/min, max: 900/min } }
              open: { in_flight: 5 }
              quota: { per: ip, rate: 1000/day }
              fine: { rate: 100/s, burst: 20 }
              ban: { rate: 0/s, when: { path: /shop/z } }
        """;
    TuningResult tuning = tune(policy, attacked());
    Map<String, String> expected =
        Map.of(
            "quiet/ip", "it applied to no request",
            "all/shared", "anchor",
            "all/env", "environment",
            "all/key", "cannot judge",
            "all/live", "forecast",
            "all/open", "no rate",
            "all/quota", "twice as long",
            "all/fine", "whole seconds",
            "all/ban", "ban");
    assertThat(tuning.left).containsOnlyKeys(expected.keySet());
    expected.forEach((name, reason) -> assertThat(tuning.left.get(name)).contains(reason));
    assertThat(tuning.proposal()).isEqualTo(policy);
    assertThat(tuning.toText() + tuning.toJson()).doesNotContain("777/").contains("abuse is left");
  }

  @Test
  void saysWhenThereIsNothingToLearnFrom() {
    assertThatThrownBy(() -> tune(perIp("rate: 5/min"), new Traffic().rush(0, 3, 3)))
        .hasMessage("tuning needs at least 100 requests, and the logs have 9");
    assertThatThrownBy(() -> tune(perIp("rate: 5/min"), new Traffic().rush(0, 30, 9)))
        .hasMessageContaining("the same time");
    assertThatThrownBy(() -> tune(perIp("in_flight: 5"), calm()))
        .hasMessageContaining("no limit with a rate");
  }
}
