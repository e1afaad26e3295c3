package dev.weir.replay;

import static dev.weir.replay.Traffic.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.log.LogLineSkipReason;
import dev.weir.replay.ReplayReport.BreakerRow;
import dev.weir.replay.ReplayReport.FallbackRow;
import dev.weir.replay.ReplayReport.OpenPeriod;
import dev.weir.replay.ReplayReport.RouteRow;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Rules that depend on how and when requests end. */
class EndingsTest {
  private static final String TWO_FAILURES =
      "breaker: { open_when: [{ consecutive_failures: 2 }], open_for: 10s, close_after: 1 }";

  private final Traffic log = new Traffic();

  private static String route(String keys) {
    return "routes: { all: { path: /**, to: 'http://127.0.0.1:9000', " + keys + " } }\n";
  }

  @Test
  void inFlightAgreesWithCountingTheOpenRequests() throws Exception {
    Random random = new Random(1);
    long[] ends = new long[3];
    long refused = 0;
    for (long now = 1; now < 20_000; now += random.nextInt(40)) {
      int millis = random.nextInt(150);
      log.timed(now / 1000.0, 200, millis);
      int free = 0;
      while (free < ends.length && ends[free] > now) {
        free++;
      }
      if (free < ends.length) {
        ends[free] = now + millis;
      } else {
        refused++;
      }
    }
    ReplayReport report = log.under(route("limits: { open: { in_flight: 3 } }"));
    assertThat(report.total().refused()).isPositive().isEqualTo(refused);
    assertThat(report.notes()).isEmpty();
  }

  @Test
  void aHeldRequestsDurationStartsWhenItIsLetGo() throws Exception {
    log.timed(0, 200, 1).timed(0.1, 200, 5000).timed(5.5, 200, 1).timed(7, 200, 1);
    String limits = "limits: { pace: { rate: 1/s, burst: 1, wait: 1s }, open: { in_flight: 1 } }";
    assertThat(log.under(route(limits)).routes()).containsExactly(new RouteRow("all", 3, 1, 1, 0));
  }

  @Test
  void aChargeComesBackOnlyWhenItsRequestEnds() throws Exception {
    log.timed(0, 200, 500).timed(0.4, 200, 1).timed(0.5, 401, 1).timed(9, 200, 1);
    ReplayReport report = log.under(route("limits: { l: { rate: 1/min, charge_on: [401] } }"));
    assertThat(report.routes()).containsExactly(new RouteRow("all", 2, 0, 2, 0));
  }

  @Test
  void rulesThatNeedStatusesAreLeftOutOfALogThatHasNone() throws Exception {
    log.withoutStatus(0).withoutStatus(1).withoutStatus(2);
    String limits = "limits: { failures: { rate: 1/min, charge_on: [401] }, any: { rate: 2/min } }";
    ReplayReport report = log.under(route(TWO_FAILURES + ", " + limits));
    assertThat(report.routes()).containsExactly(new RouteRow("all", 2, 0, 1, 0));
    assertThat(report.notes())
        .containsExactly(
            "limit all/failures is left out: the log lacks $status, which charge_on needs",
            "the breaker of route all is left out: the log lacks $status");
  }

  @Test
  void aLogOfHangUpsStillHasStatuses() throws Exception {
    log.plain(0, 499).plain(1, 499);
    ReplayReport report = log.under(route("limits: { l: { rate: 1/min, charge_on: [401] } }"));
    assertThat(report.total().refused()).isEqualTo(1);
  }

  @Test
  void aLineWithNoDurationIsSkippedOnlyWhereOneIsNeeded() throws Exception {
    log.timed(0, 200, 1).plain(1, 200);
    assertThat(log.under(route("limits: { open: { in_flight: 1 } }")).skipped().counts())
        .isEqualTo(Map.of(LogLineSkipReason.NO_FIELD, 1L));
    assertThat(log.under(route(TWO_FAILURES)).total().allowed()).isEqualTo(2);
  }

  @Test
  void aBreakerWorksFromStatusesAloneAndItsSpellsAreListed() throws Exception {
    log.plain(0, 500).plain(1, 499).plain(2, 502).plain(3, 200);
    log.plain(12, 500).plain(13, 200).plain(22, 200).plain(30, 500).plain(31, 500);
    ReplayReport report = log.under(route(TWO_FAILURES));
    assertThat(report.routes()).containsExactly(new RouteRow("all", 7, 0, 2, 0));
    String cause = report.breakers().get(0).firstSpells().get(0).cause();
    assertThat(cause).contains("2", "fail");
    List<OpenPeriod> spells =
        List.of(new OpenPeriod(at(2), at(22), cause, 2), new OpenPeriod(at(31), null, cause, 1));
    assertThat(report.breakers()).containsExactly(new BreakerRow("all", 3, 2, 2, spells));
    assertThat(report.notes()).isEmpty();
    assertThat(report.toText()).contains("2025-01-29T10:00:02Z  2025-01-29T10:00:22Z");
    assertThat(report.toJson())
        .contains("\"breakers\":{\"all\":{\"opened\":3,\"refused\":2,\"spells\":2,");
  }

  @Test
  void aFailureCountsWhenItsRequestEnds() throws Exception {
    log.timed(0, 500, 3000).timed(1, 500, 3000).timed(3.5, 200, 9000).timed(4, 200, 1);
    BreakerRow breaker = log.under(route(TWO_FAILURES)).breakers().get(0);
    assertThat(breaker.refused()).isEqualTo(1);
    assertThat(breaker.firstSpells()).map(OpenPeriod::from).containsExactly(at(4));
  }

  @Test
  void latencyOpensABreakerOnlyIfTheLogHasIt() throws Exception {
    String policy =
        route("breaker: { min_calls: 1, open_when: [{ mean_latency: 1s }, { error_rate: 50% }] }");
    assertThat(log.timed(0, 200, 2000).timed(3, 200, 1).under(policy).total().refused()).isOne();
    ReplayReport untimed = new Traffic().plain(0, 200).plain(3, 500).plain(4, 200).under(policy);
    assertThat(untimed.total().refused()).isOne();
    assertThat(untimed.notes()).singleElement().asString().contains("without its open_when");
  }

  @Test
  void aWatchingBreakerHearsOfItsGroupsCallsWhenTheyEnd() throws Exception {
    String policy =
        """
        groups: { shop: {} }
        routes:
          main: { path: /main, group: shop }
          minor:
            path: /**
            breaker: { watch: shop, min_calls: 1, open_when: [{ slow_rate: 50%, slow: 1s }] }
        """;
    log.timed(0, "/main", 200, 2000, "allowed").timed(1, 200, 1).timed(3, 200, 1);
    assertThat(log.under(policy).routes()).contains(new RouteRow("minor", 1, 0, 1, 0));
  }

  @Test
  void whatTheLoggingGatewayAnsweredItselfSaysNothingOfTheUpstream() throws Exception {
    log.timed(0, "/", 503, 0, "open").timed(1, "/", 503, 0, "shed").timed(2, 200, 1);
    ReplayReport report = log.under(route(TWO_FAILURES));
    assertThat(report.total().refused()).isZero();
    assertThat(report.notes()).singleElement().asString().contains("responded to 2 of the allowed");
  }

  @Test
  void aLogged429FailsOnlyWhereFailureOnSaysSo() throws Exception {
    log.plain(0, 429).plain(1, 429).plain(2, 200);
    assertThat(log.under(route(TWO_FAILURES)).total().refused()).isZero();
    String listed = TWO_FAILURES.replace("open_for", "failure_on: [429], open_for");
    assertThat(log.under(route(listed)).total().refused()).isOne();
  }

  @Test
  void aRequestThatABreakerTurnsAwayKeepsItsChargeOnlyIfItMeetsAFallback() throws Exception {
    log.plain(0, 500).plain(1, 500).plain(2, 200).plain(20, 200);
    String keys = TWO_FAILURES + ", limits: { l: { rate: 3/min } }";
    assertThat(log.under(route(keys)).total().refused()).isEqualTo(1);
    ReplayReport report = log.under(route(keys + ", fallback: [{ respond: { status: 200 } }]"));
    assertThat(report.total().refused()).isEqualTo(2);
    assertThat(report.fallbacks())
        .containsExactly(new FallbackRow("all", 1, 2, List.of("a.log:1", "a.log:2", "a.log:3")));
    assertThat(report.notes()).isEmpty();
  }

  @Test
  void aWriteThatReachedTheUpstreamIsSentNowhereElse() throws Exception {
    for (int second = 0; second < 3; second++) {
      log.plain(second, "192.0.2.1", "POST /", 500);
    }
    String keys = ", limits: { l: { rate: 9/min } }, fallback: [{ to: 'http://127.0.0.1:9001' }]";
    ReplayReport report = log.under(route(TWO_FAILURES + keys));
    assertThat(report.fallbacks())
        .containsExactly(new FallbackRow("all", 1, 0, List.of("a.log:3")));
    assertThat(report.notes()).singleElement().asString().contains("would have succeeded");
  }

  @Test
  void aBreakerThatKeepsOpeningIsCountedInFullAndListedInPart() throws Exception {
    for (int i = 0; i < 150; i++) {
      log.plain(20 * i, 500).plain(20 * i, 500).plain(20 * i + 15, 200);
    }
    ReplayReport report = log.under(route(TWO_FAILURES));
    assertThat(report.breakers().get(0).opened()).isEqualTo(150);
    assertThat(report.breakers().get(0).firstSpells()).hasSize(100).allMatch(s -> s.to() != null);
    assertThat(report.toText()).contains("and 140 more");
  }

  @Test
  void endlessRequestsAreRememberedOnlyUpToACapAndTheReportSaysSo() throws Exception {
    for (int i = 0; i < 400; i++) {
      log.timed(i, "/" + "a".repeat(100_000), 200, 3_600_000, "allowed");
    }
    ReplayReport report = log.under(route("limits: { open: { in_flight: 1000 } }"));
    assertThat(report.total().allowed()).isEqualTo(400);
    assertThat(report.notes()).singleElement().asString().contains("ended early");
  }
}
