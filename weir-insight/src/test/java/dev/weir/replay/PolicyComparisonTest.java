package dev.weir.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.replay.PolicyComparison.ChangedClients;
import dev.weir.replay.PolicyComparison.ClientChange;
import dev.weir.replay.PolicyComparison.RouteChange;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PolicyComparisonTest {
  private final Traffic log = new Traffic();

  private static String limited(String limit) {
    return "routes: { all: { path: /**, limits: { l: { " + limit + " } } } }\n";
  }

  @Test
  void aLimitForEachClientMovesRequestsFromTheGreedyToTheRest() throws Exception {
    for (String host : List.of("1", "1", "1", "1", "2", "3", "3")) {
      log.plain(0, "192.0.2." + host, "GET /", 200);
    }
    PolicyComparison change =
        log.going(limited("rate: 4/min"), limited("per: ip, rate: 2/min")).comparison();
    assertThat(change.routes()).containsExactly(new RouteChange("all", 4, 3, 2));
    assertThat(change.gainers().most())
        .containsExactly(new ClientChange("192.0.2.3", 2, 0), new ClientChange("192.0.2.2", 1, 0));
    assertThat(change.losers())
        .isEqualTo(new ChangedClients(1, List.of(new ClientChange("192.0.2.1", 0, 2))));
  }

  @Test
  void eachPolicyGetsTheFiguresThatItGetsAloneEvenWhenBothHoldRequests() throws Exception {
    Random random = new Random(2);
    for (int i = 0; i < 2000; i++) {
      log.plain(i * 0.02 + random.nextDouble(), "192.0.2." + random.nextInt(5), "GET /", 200);
    }
    String old = limited("rate: 30/s, burst: 5, wait: 1s");
    String next = limited("per: ip, rate: 8/s, burst: 2, wait: 300ms");
    ReplayReport report = log.going(old, next);
    PolicyComparison change = report.comparison();
    assertThat(report.routes()).isEqualTo(log.under(next).routes());
    assertThat(change.other().routes()).isEqualTo(log.under(old).routes());
    assertThat(change.routes().get(0).allowedBefore()).isEqualTo(change.other().total().allowed());
    assertThat(change.routes().get(0).allowedAfter()).isEqualTo(report.total().allowed());
    PolicyComparison back = log.going(next, old).comparison();
    assertThat(back.gained()).isPositive().isEqualTo(change.lost());
    assertThat(back.lost()).isPositive().isEqualTo(change.gained());
    assertThat(log.going(old, old).comparison().routes())
        .allMatch(route -> route.gained() == 0 && route.lost() == 0);
  }

  @Test
  void pastTheCapsOnClientsTotalsStayExactAndNotesSayWhatDoesNot() throws Exception {
    String loose = limited("rate: 1000000/h");
    String strict = limited("rate: 1/h");
    for (int i = 0; i <= 100_000; i++) {
      log.plain(0, "10.%d.%d.%d".formatted(i >> 16, i >> 8 & 255, i & 255), "GET /", 200);
    }
    ReplayReport atCap = log.going(loose, strict);
    assertThat(atCap.notes()).noneMatch(note -> note.contains("minimums"));
    assertThat(atCap.comparison().notes()).isEmpty();

    ReplayReport past = log.plain(0, "192.0.2.1", "GET /", 200).going(loose, strict);
    assertThat(past.comparison().lost()).isEqualTo(100_001);
    assertThat(past.notes()).anyMatch(note -> note.endsWith("are minimums"));
    assertThat(past.comparison().notes()).singleElement().asString().endsWith("are minimums");
  }

  @Test
  void aRequestThatNoLongerHasARouteIsLost() throws Exception {
    log.plain(0, "192.0.2.1", "GET /gone", 200).plain(0, "192.0.2.1", "GET /kept", 200);
    ReplayReport report = log.going(limited("rate: 9/s"), "routes: { kept: { path: /kept } }");
    assertThat(report.comparison().routes())
        .containsExactly(new RouteChange("all", 1, 0, 1), new RouteChange("kept", 1, 0, 0));
  }

  @Test
  void aLineThatOnlyOnePolicyCanJudgeIsNotCompared() throws Exception {
    log.timed(0, 200, 1).plain(1, 200);
    ReplayReport report = log.going(limited("in_flight: 1"), limited("rate: 9/s"));
    assertThat(report.skipped().total()).isZero();
    assertThat(report.comparison().other().undecided()).isOne();
    assertThat(report.comparison().uncompared()).isOne();
    assertThat(report.comparison().gained()).isZero();
  }

  @Test
  void aNoteNamesThePolicyThatItIsAbout() throws Exception {
    log.plain(0, 200).plain(0, 200);
    assertThat(log.going(limited("in_flight: 1"), limited("rate: 1/h, mode: shadow")).toText())
        .contains("- old.yaml: limit all/l is left out", "nobody gains or loses by it");
  }
}
