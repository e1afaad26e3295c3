package dev.weir.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogLineSkipReason;
import dev.weir.log.LogSource;
import dev.weir.replay.ReplayReport.LimitRow;
import dev.weir.replay.ReplayReport.RefusedClientRow;
import dev.weir.replay.ReplayReport.RouteRow;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTest {
  private static String line(String client, String time, String request, String rest) {
    return "%s - - [29/Jan/2025:%s +0000] \"%s HTTP/1.1\" %s\n"
        .formatted(client, time, request, rest);
  }

  private static String get(String time) {
    return line("192.0.2.1", time, "GET /", "200 5");
  }

  private static String limited(String limit) {
    return "routes: { all: { path: /**, limits: { l: { " + limit + " } } } }\n";
  }

  private static ReplayReport replay(String policy, String log) throws Exception {
    return replay(policy, log, null);
  }

  private static ReplayReport replay(String policy, String log, String host) throws Exception {
    ReplayReport report =
        Replay.run(
            PolicyLoader.load(policy, "weir.yaml", name -> null).policy(),
            List.of(new LogSource("a.log", new ByteArrayInputStream(log.getBytes(UTF_8)))),
            host);
    RouteRow total = report.total();
    assertThat(total.allowed() + total.refused() + report.unrouted() + report.skipped().total())
        .isEqualTo(report.lines());
    return report;
  }

  @Test
  void requestsWithNoRouteUseUpTheTopLevelAndStayUnrouted() throws Exception {
    String log =
        List.of("/x", "/y", "/z", "/a").stream()
            .map(target -> line("192.0.2.1", "10:00:00", "GET " + target, "200 5"))
            .collect(Collectors.joining());
    ReplayReport report =
        replay("limits: { l: { rate: 2/min } }\nroutes: { a: { path: /a } }", log);
    assertThat(report.unrouted()).isEqualTo(3);
    assertThat(report.routes()).containsExactly(new RouteRow("a", 0, 0, 1, 0));
  }

  /** envoy 6435 */
  @Test
  void allSpellingsOfAPathShareItsLimit() throws Exception {
    String log =
        List.of("//login", "/open/../login", "/%6cogin", "/login;a=1", "/other", "/..;/login")
            .stream()
            .map(target -> line("192.0.2.1", "10:00:00", "POST " + target, "200 5"))
            .collect(Collectors.joining());
    ReplayReport report = replay(limited("per: ip, rate: 2/min").replace("/**", "/login"), log);
    assertThat(report.routes()).containsExactly(new RouteRow("all", 2, 0, 2, 0));
    assertThat(report.unrouted()).isEqualTo(1);
    assertThat(report.skipped().counts()).isEqualTo(Map.of(LogLineSkipReason.BAD_TARGET, 1L));
    assertThat(report.mostRefused())
        .containsExactly(new RefusedClientRow("192.0.2.1", "all/l", false, 2));
  }

  @ParameterizedTest
  @CsvSource({
    "'enabled: false, ', '', route all is off",
    "'maintenance: true, ', '', route all is under maintenance",
    "'', 'maintenance: true', maintenance is left out"
  })
  void aClosedRouteIsReplayedAsServingAndNamed(String own, String top, String note)
      throws Exception {
    String policy = limited("rate: 1/min").replace("path:", own + "path:") + top;
    ReplayReport report = replay(policy, get("10:00:00") + get("10:00:01"));
    assertThat(report.routes()).containsExactly(new RouteRow("all", 1, 0, 1, 0));
    assertThat(report.limits()).map(LimitRow::name).containsExactly("all/l");
    assertThat(report.notes()).singleElement().asString().startsWith(note);
  }

  @Test
  void limitsRunOnTheLogsClockInTimeOrder() throws Exception {
    String log = get("10:01:01") + get("10:00:00") + get("10:00:30") + get("10:02:02");
    assertThat(replay(limited("rate: 1/min"), log).total().refused()).isEqualTo(1);
  }

  @Test
  void aDailyWindowTurnsAtMidnightInItsOwnZone() throws Exception {
    String log = get("14:59:58") + get("14:59:59") + get("15:00:00");
    ReplayReport report = replay(limited("rate: 1/day, timezone: Asia/Tokyo"), log);
    assertThat(report.total().allowed()).isEqualTo(2);
  }

  @Test
  void heldRequestsGoOnAfterTheLogEnds() throws Exception {
    String limit = "rate: 1/s, algorithm: leaky-bucket, wait: 2s";
    ReplayReport report = replay(limited(limit), get("10:00:00").repeat(5));
    assertThat(report.routes()).containsExactly(new RouteRow("all", 3, 2, 2, 0));
    assertThat(report.limits()).containsExactly(new LimitRow("all/l", false, 3, 2, 2));
  }

  @Test
  void theLoggedStatusDecidesWhatIsChargedAndAHangUpKeepsItsCharge() throws Exception {
    String log =
        IntStream.of(200, 200, 401, 200, 499, 200)
            .mapToObj(status -> line("192.0.2.1", "10:00:00", "POST /", status + " 5"))
            .collect(Collectors.joining());
    assertThat(replay(limited("rate: 2/min, charge_on: [401]"), log).total().refused())
        .isEqualTo(1);
  }

  @Test
  void aLimitInShadowRefusesNothingAndSaysWhatItWould() throws Exception {
    ReplayReport report = replay(limited("rate: 1/min, mode: shadow"), get("10:00:00").repeat(3));
    assertThat(report.routes()).containsExactly(new RouteRow("all", 3, 0, 0, 2));
    assertThat(report.toJson())
        .contains(
            "\"mode\":\"shadow\",\"allowed\":1,\"delayed\":0,\"refused\":0,\"shadow_refused\":2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "in_flight: 1 | how long each request took",
        "rate: 1/h, cost: { reserve: 1, settle: header:X-Used } | what each call cost",
        "rate: 1/h, per: body:/user | the request's body",
        "rate: 1/h, per: header:X-User | the header X-User",
        "rate: 1/h, per: [ip, header:User-Agent] | the header User-Agent",
        "rate: 1/h, per: cookie:sid | the header Cookie",
        "rate: 1/h, per: host | the host",
        "rate: 1/h, per: client | the header X-Key",
        "rate: 1/h, per: ip, plans: { vip: 9/h } | the header X-Key",
        "rate: 1/h, unless: { clients: [acme] } | the header X-Key",
        "rate: 1/h, when: { headers: { X-Env: { present: false } } } | the header x-env"
      })
  void aLimitThatTheLogCannotHonourIsLeftOutAndNamed(String limit, String lack) throws Exception {
    String clients = "clients: { from: header:X-Key, known: { acme: { plan: vip } } }\n";
    ReplayReport report = replay(clients + limited(limit), get("10:00:00").repeat(3));
    assertThat(report.total().allowed()).isEqualTo(3);
    assertThat(report.limits()).isEmpty();
    assertThat(report.notes())
        .singleElement()
        .asString()
        .startsWith("limit all/l is left out: the log lacks " + lack);
  }

  @Test
  void aLoggedHeaderIsAKeyAndALineWithoutItIsNotGuessedAt() throws Exception {
    String agent = line("192.0.2.1", "10:00:00", "GET /", "200 5 \"-\" \"AGENT\"");
    String log = agent + agent + agent.replace("AGENT", "other") + get("10:00:00");
    ReplayReport report = replay(limited("rate: 1/h, per: header:User-Agent"), log);
    assertThat(report.limits()).containsExactly(new LimitRow("all/l", false, 2, 0, 1));
    assertThat(report.skipped().counts()).isEqualTo(Map.of(LogLineSkipReason.NO_FIELD, 1L));
  }

  @Test
  void aRouteByHostNeedsTheHostFromTheLogOrTheUser() throws Exception {
    String policy =
        "routes: { shop: { path: /**, host: shop.example, breaker: { open_when: [{ mean_latency: 1s }] } } }";
    ReplayReport without = replay(policy, get("10:00:00"));
    assertThat(without.unrouted()).isEqualTo(1);
    assertThat(without.notes()).singleElement().asString().startsWith("route shop is left out");
    ReplayReport given = replay(policy, get("10:00:00"), "shop.example");
    assertThat(given.total().allowed()).isEqualTo(1);
    assertThat(given.notes()).singleElement().asString().startsWith("the breaker of route shop");
    assertThat(replay(policy, "shop.example:443 " + get("10:00:00")).total().allowed())
        .isEqualTo(1);
  }

  /** traefik 7067 and 9721 */
  @Test
  void forgedEntriesAndOneSlash64CountAsOneClientBehindATrustedProxy() throws Exception {
    String log =
        IntStream.range(0, 10)
            .mapToObj(i -> "200 5 \"-\" \"-\" \"1.1.1.%s, 2001:db8::%s\"".formatted(i, i))
            .map(rest -> line("10.0.0.1", "10:00:00", "GET /", rest))
            .collect(Collectors.joining());
    String other = line("10.0.0.1", "10:00:00", "GET /", "200 5 \"-\" \"-\" \"2001:db8:1::\"");
    ReplayReport report =
        replay("trusted_proxies: [10.0.0.0/24]\n" + limited("per: ip, rate: 3/min"), log + other);
    assertThat(report.total().allowed()).isEqualTo(4);
    assertThat(report.mostRefused())
        .containsExactly(new RefusedClientRow("2001:db8::/64", "all/l", false, 7));
  }

  @Test
  void withoutForwardedForTheLoggedAddressIsTheClient() throws Exception {
    String limit = limited("rate: 1/h, unless: { ips: [192.0.2.0/24] }");
    ReplayReport report =
        replay("trusted_proxies: { hops: 1 }\n" + limit, get("10:00:00").repeat(3));
    assertThat(report.total().allowed()).isEqualTo(3);
    assertThat(report.notes()).singleElement().asString().startsWith("trusted_proxies is left out");
  }

  @Test
  void wholeSecondsAreTooCoarseForASmallBurstAndTheReportSaysSo() throws Exception {
    String log = get("10:00:00").repeat(20);
    assertThat(replay(limited("rate: 10/s, burst: 2"), log).notes())
        .singleElement()
        .asString()
        .contains("whole seconds");
    assertThat(replay(limited("rate: 10/s"), log).notes()).isEmpty();
  }

  @Test
  void aHeavyClientStaysOnTopAmongMoreClientsThanAreRemembered() throws Exception {
    String rest = get("10:00:00").substring("192.0.2.1".length());
    String crowd =
        IntStream.range(0, 100_100)
            .mapToObj(i -> "10." + (i >> 16) + "." + (i >> 8 & 255) + "." + (i & 255) + rest)
            .collect(Collectors.joining());
    ReplayReport report = replay(limited("rate: 1/h"), get("10:00:00").repeat(51) + crowd);
    assertThat(report.mostRefused().get(0))
        .isEqualTo(new RefusedClientRow("192.0.2.1", "all/l", false, 49));
    assertThat(report.notes()).singleElement().asString().contains("minimums");
  }

  @Test
  void aWarmUpFollowsTheLogsClock() throws Exception {
    String log = get("10:00:00").repeat(100) + get("10:00:10").repeat(100);
    assertThat(replay(limited("rate: 100/s, warm_up: 10s"), log).total().allowed()).isEqualTo(110);
  }

  @ParameterizedTest
  @CsvSource({"200, true", "503, false"})
  void aSurgeFollowsTheLogsClientsAndStatuses(int status, boolean starts) throws Exception {
    StringBuilder log = new StringBuilder();
    for (int second = 10; second < 50; second++) {
      for (int i = 0; i < (second < 40 ? 10 : 200); i++) {
        log.append(line("192.0.2." + i, "10:00:" + second, "GET /", status + " 5"));
      }
    }
    ReplayReport report =
        replay(limited("rate: 20/s, surge: { rate: 60/s, window: 6s }"), log.toString());
    assertThat(report.total().allowed() > 500).isEqualTo(starts);
    assertThat(report.notes().stream().anyMatch(n -> n.contains("has started"))).isEqualTo(starts);
  }
}
