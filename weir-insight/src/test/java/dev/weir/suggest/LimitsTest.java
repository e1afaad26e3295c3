package dev.weir.suggest;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.replay.Replay;
import dev.weir.replay.ReplayReport;
import dev.weir.replay.RequestReplayer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static Policy policy(Suggestion suggestion) throws Exception {
    LoadedPolicy loaded = PolicyLoader.load(suggestion.toYaml(null), "weir.yaml", name -> null);
    assertThat(loaded.warnings()).isEmpty();
    return loaded.policy();
  }

  private static Map<String, String> rates(Log log) throws Exception {
    return log.suggest().limits().stream()
        .collect(toMap(Suggestion.SuggestedLimit::fullName, limit -> limit.choice().rate()));
  }

  /** The comments as one line. */
  private static String comments(Log log) throws Exception {
    return log.suggest().toYaml(null).replaceAll("\n *# ", " ");
  }

  /** Each caller's requests that any limit would refuse. */
  private static Map<String, Integer> refused(Policy policy, Log log) throws Exception {
    Map<String, Integer> refused = new HashMap<>();
    var logs = log.open(policy);
    RequestReplayer judge =
        new RequestReplayer(
            policy,
            logs,
            judgement -> {
              List<Object> refusers = new ArrayList<>();
              judgement.forEachRefuser(refusers::add);
              if (!refusers.isEmpty()) {
                refused.merge(judgement.client().toString(), 1, Integer::sum);
              }
            });
    logs.forEach(judge::arrive);
    judge.drain();
    return refused;
  }

  private static void assertThatReplayAgrees(Log log) throws Exception {
    Suggestion suggestion = log.suggest();
    Policy policy = policy(suggestion);
    ReplayReport report = Replay.run(policy, log.open(policy));
    assertThat(report.total().refused()).isZero();
    assertThat(report.total().shadowRefused()).isPositive();
    assertThat(report.limits().stream().collect(toMap(row -> row.name(), row -> row.refused())))
        .isEqualTo(
            suggestion.limits().stream()
                .collect(toMap(limit -> limit.fullName(), limit -> limit.refusals().requests())));
    assertThat(report.routes().stream().map(ReplayReport.RouteRow::allowed))
        .isEqualTo(suggestion.routes.stream().map(Suggestion.SuggestedRoute::requests).toList());
    for (ReplayReport.RefusedClientRow row : report.mostRefused()) {
      assertThat(suggestion.limits())
          .filteredOn(limit -> limit.fullName().equals(row.limit()))
          .flatMap(limit -> limit.refusals().clients())
          .contains(new PredictedRefusals.ClientRefusals(row.client(), row.refused()));
    }
  }

  @Test
  void theEvidenceIsWhatAReplayReports() throws Exception {
    assertThatReplayAgrees(Shop.log(2, 300));
  }

  @Test
  void theEvidenceHoldsForLargeCountsAndALogThatOutgrowsMemory() throws Exception {
    Log log = new Log();
    for (int i = 0; i < 60_000; i++) {
      String client = i % 3 == 0 ? "2001:db8::" + (1 + i % 9) : Log.address(i % 100);
      log.add(client, 0.0131 * i + 0.4, "GET /reports/" + i, 200);
    }
    assertThat(rates(log)).containsEntry("per-ip", "80/min");
    for (int i = 0; i < 30; i++) {
      log.burst(Log.address(i), 60, "GET /reports/1", 200);
    }
    assertThat(rates(log)).containsEntry("per-ip", "200/min");
    assertThatReplayAgrees(log);
  }

  @Test
  void onALaterDayTheLimitsSpareCustomersAndRefuseAbusers() throws Exception {
    Map<String, Integer> refused = refused(policy(Shop.log(3, 600).suggest()), Shop.log(4, 600));
    assertThat(refused).containsOnlyKeys(Shop.GUESSER, Shop.SCRAPER, Shop.SCANNER);
    assertThat(refused.get(Shop.GUESSER)).isGreaterThan(1400);
    assertThat(refused.get(Shop.SCRAPER)).isGreaterThan(1000);
  }

  @Test
  void aLimitsCommentGivesItsEvidence() throws Exception {
    Log log = new Log().crowd(120, "GET /", 200);
    log.burst("192.0.2.1", 7, "GET /", 200).burst("192.0.2.2", 500, "GET /", 200);
    assertThat(comments(log))
        .contains("121 ordinary clients: the busiest had 7 requests in a minute, the median 1.")
        .contains("Headroom 8.6x. Left out: 1 ")
        .contains("It would have refused 440 requests of 1 client: 192.0.2.2 (440).");
  }

  @Test
  void aLoginIsLimitedByItsFailures() throws Exception {
    Log log = new Log().crowd(40, "POST /signin", 200).crowd(9, "POST /signin", 401);
    assertThat(rates(log)).containsOnlyKeys("per-ip", "signin/failures");
    Log later = new Log().burst("192.0.2.1", 30, "POST /signin", 200);
    later.burst("192.0.2.2", 30, "POST /signin", 401);
    assertThat(refused(policy(log.suggest()), later)).isEqualTo(Map.of("192.0.2.2", 25));
  }

  @Test
  void aLoginThatFailsWith200IsLimitedByItsAttempts() throws Exception {
    Log log = new Log().crowd(40, "POST /signin", 200);
    assertThat(rates(log)).containsEntry("signin/writes", "10/min").hasSize(2);
    assertThat(comments(log)).contains("the log shows no 401 or 403 here");
  }

  @Test
  void tooFewClientsOrMinutesGiveNoLimitAndSayWhy() throws Exception {
    Log few = new Log().crowd(19, "GET /", 200);
    assertThat(rates(few)).isEmpty();
    assertThat(comments(few)).contains("No limits: 19 ordinary clients, and a limit needs 20");
    Log brief = new Log();
    for (int i = 0; i < 100; i++) {
      brief.add(Log.address(i), i, "GET /", 200);
    }
    assertThat(rates(brief)).isEmpty();
    assertThat(comments(brief)).contains("No limits: the log covers 99 seconds");
  }

  @Test
  void aFewClientsPastAGapAreFarBeyondButAClassOrALongTailIsNot() {
    assertThat(ordinary(500, 3, 900).busiest()).isEqualTo(8);
    assertThat(ordinary(500, 40, 900).busiest()).isEqualTo(900);
    assertThat(ordinary(500, 3, 40).busiest()).isEqualTo(40);
  }

  private static PeakRateHistogram.OrdinaryPeaks ordinary(int light, int heavy, int heavyPeak) {
    PeakRateHistogram peaks = new PeakRateHistogram();
    for (int i = 0; i < light + heavy; i++) {
      peaks.add(i < light ? 1 + i % 8 : heavyPeak, false);
    }
    peaks.add(30, true);
    return peaks.ordinary(5);
  }

  @Property(seed = "3", tries = 200)
  void aWindowsPeaksAreThoseOfANaiveCount(@ForAll List<@IntRange(max = 400) Integer> pauses) {
    PeakRateTracker window = new PeakRateTracker();
    List<Integer> seconds = new ArrayList<>();
    int now = 0;
    for (int pause : pauses) {
      now += pause % 2 == 0 ? pause : pause / 40;
      seconds.add(now);
      window.add(now);
    }
    for (SuggestedPeriod period : SuggestedPeriod.values()) {
      long most =
          seconds.stream()
              .mapToLong(
                  s -> seconds.stream().filter(t -> t >= s && t < s + period.seconds).count())
              .max()
              .orElse(0);
      assertThat(window.peak(period)).isEqualTo(most);
    }
  }

  private static Log forwarded(String peer, String after) {
    Log log = new Log();
    for (int i = 0; i < 400; i++) {
      String client = i < 100 ? Log.address(i) : "192.0.2.1";
      String proxy = peer.replace("#", String.valueOf(i % 20));
      log.add(proxy, i < 100 ? 10.0 * i : 0.1 * i, "GET /", 200, client + after);
    }
    return log;
  }

  @Test
  void privateProxiesAreTrustedAndTheirClientsCounted() throws Exception {
    assertThat(comments(forwarded("10.0.0.5", ""))).contains("trusted_proxies: [\"10.0.0.5\"]");
    Log log = forwarded("10.0.3.#", "");
    assertThat(comments(log)).contains("trusted_proxies: [\"10.0.3.0/24\"]", "192.0.2.1 (240)");
    assertThatReplayAgrees(log);
  }

  @Test
  void publicProxiesBeforeEveryClientAreCountedAsHops() throws Exception {
    assertThat(comments(forwarded("203.0.113.#", ""))).contains("{ hops: 1 }", "192.0.2.1 (240)");
    assertThat(comments(forwarded("10.0.0.5", ", 203.0.113.9")))
        .contains("{ hops: 2 }", "192.0.2.1 (240)");
  }

  @Test
  void aClientThatForgesTheHeaderBehindAProxyAddsNoHop() throws Exception {
    Log log = new Log();
    for (int i = 0; i < 2030; i++) {
      String header = i < 30 ? Log.address(i) : Log.address(i) + ", 203.0.113.7";
      log.add("10.0.0.5", i < 30 ? 60.0 * i : 0.01 * i, "GET /", 200, header);
    }
    assertThat(comments(log)).contains("trusted_proxies: [\"10.0.0.5\"]", "203.0.113.7 (1,940)");
  }

  @Test
  void aClientThatForgesTheHeaderIsNotTrusted() throws Exception {
    Log log = new Log().crowd(30, "GET /", 200);
    for (int i = 0; i < 2000; i++) {
      log.add("203.0.113.7", 0.01 * i, "GET /", 200, Log.address(100 + i));
    }
    assertThat(comments(log))
        .doesNotContain("\ntrusted_proxies")
        .contains("it is not trusted", "203.0.113.7 (1,940)");
  }
}
