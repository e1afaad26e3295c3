package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.abuse.AbuseFlag;
import dev.weir.abuse.AbuseFlags;
import dev.weir.abuse.AbuseRequestSample;
import dev.weir.abuse.AbuseSampleQueue;
import dev.weir.abuse.FlaggedClient;
import dev.weir.event.StateChangeEvent;
import dev.weir.request.IpAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AbuseTest {
  private static final String ROUTES = "routes: { api: { path: /** } }\n";
  private static final String ENFORCED = "abuse: { rate: 3/min, for: 5min, mode: enforce }\n";
  private static final String USUAL = "203.0.113.1";

  private Door door;

  private void start(String policy) {
    door = new Door(Door.Answers.AT_ONCE, policy);
  }

  private List<AbuseFlag> flag(String... clients) {
    return flag(Stream.of(clients).map(FlaggedClient::parse));
  }

  private List<AbuseFlag> flag(Stream<FlaggedClient> clients) {
    return door.engine
        .flags()
        .raise(clients.collect(toMap(c -> c, c -> "it hammers /login")), door.nanos());
  }

  private List<AbuseRequestSample> visits() {
    List<AbuseRequestSample> visits = new ArrayList<>();
    door.engine.finishedRequests().drainTo(visits::add);
    return visits;
  }

  private boolean isFlagged(Door.Get request) {
    return door.send(request).answer(200).ticket.context().isFlagged();
  }

  @Test
  void onlyAFlaggedClientMeetsTheLimit() {
    start(ROUTES + ENFORCED);
    AbuseFlag flag = flag(USUAL).get(0);
    assertThat(door.passes(10)).isEqualTo(3);
    assertThat(door.send(get("/")).refusers()).containsExactly("abuse");
    assertThat(flag.refusals()).isEqualTo(8);
    Door.Get other = get("/").from("203.0.113.2");
    assertThat(door.passes(10, other)).isEqualTo(10);
    assertThat(door.send(other).ticket.decision().appliedLimits()).isZero();
  }

  @Test
  void byDefaultItRefusesNothingAndCountsWhatItWouldHave() {
    start(ROUTES + "abuse: {}\n");
    AbuseFlag flag = flag(USUAL).get(0);
    assertThat(door.passes(25)).isEqualTo(25);
    assertThat(flag.refusals()).isZero();
    assertThat(flag.shadowRefusals()).isEqualTo(15);
    assertThat(flag.expiresAt() - door.nanos()).isEqualTo(Duration.ofMinutes(15).toNanos());
    assertThat(visits()).isEmpty();
  }

  @Test
  void aFlagStandsWhileItsClientGoesOverAndEndsOnTimeAfterThat() {
    start(ROUTES + ENFORCED);
    flag(USUAL);
    for (int minute = 0; minute < 12; minute++) {
      door.pass(Duration.ofMinutes(1));
      assertThat(door.passes(10)).isLessThanOrEqualTo(3);
    }
    door.pass(Duration.ofMinutes(5).minusNanos(1));
    assertThat(isFlagged(get("/"))).isTrue();
    door.pass(Duration.ofNanos(1));
    assertThat(isFlagged(get("/"))).isFalse();
  }

  @Test
  void aClientThatNeverCalmsDownIsJudgedAnewAfterFourTerms() {
    start(ROUTES + ENFORCED);
    flag(USUAL);
    for (int minute = 1; minute < 20; minute++) {
      door.pass(Duration.ofMinutes(1));
      assertThat(door.passes(10)).isLessThanOrEqualTo(3);
    }
    door.pass(Duration.ofMinutes(1));
    assertThat(door.passes(10)).isEqualTo(10);
  }

  @Test
  void anotherLimitsRefusalsKeepNoFlagStanding() {
    start(Door.limits("all: { rate: 1/hour }") + ENFORCED);
    AbuseFlag flag = flag(USUAL).get(0);
    long expiry = flag.expiresAt();
    door.pass(Duration.ofMinutes(1));
    assertThat(door.passes(10)).isEqualTo(1);
    assertThat(flag.expiresAt()).isEqualTo(expiry);
  }

  @Test
  void theDetectorSeesOnlyWhatPassedFromClientsWithNoFlag() {
    start(Door.limits("each: { rate: 1/hour, per: ip }") + ENFORCED);
    flag("203.0.113.2");
    long arrival = door.nanos();
    Door.Call call = door.send(get("//a/./b?token=secret").as("POST"));
    door.pass(Duration.ofSeconds(2));
    call.answer(404);
    assertThat(door.passes(1)).isZero();
    assertThat(door.passes(1, get("/").from("203.0.113.2"))).isEqualTo(1);
    assertThat(visits())
        .containsExactly(
            new AbuseRequestSample(FlaggedClient.parse(USUAL), arrival, "POST", "/a/b", 404));
  }

  @Test
  void theDetectorSeesRequestsThatHaveNoRoute() {
    start("routes: { api: { path: /api } }\n" + ENFORCED);
    door.send(get("/.env")).answer(404);
    assertThat(visits()).extracting(AbuseRequestSample::path).containsExactly("/.env");
  }

  @Test
  void withoutTheSettingNothingIsFedOrFlagged() {
    start(ROUTES + "abuse: false\n");
    assertThat(flag(USUAL)).isEmpty();
    door.passes(3);
    assertThat(visits()).isEmpty();
  }

  @Test
  void aLimitOfTheUsersMayBeCalledAbuseWithoutTheSetting() {
    start(ROUTES + "limits: { abuse: { rate: 2/min } }\n");
    assertThat(door.passes(5)).isEqualTo(2);
    assertThatThrownBy(() -> door.load(ROUTES + ENFORCED + "limits: { abuse: { rate: 2/min } }"))
        .hasMessageContaining("the 'abuse' setting makes a limit of this name");
  }

  @Test
  void aRouteThatSkipsTheLimitIsNeitherLimitedNorWatched() {
    start("routes: { api: { path: /**, skip_limits: [abuse] } }\n" + ENFORCED);
    door.passes(1);
    assertThat(visits()).isEmpty();
    flag(USUAL);
    assertThat(door.passes(10)).isEqualTo(10);
    assertThat(isFlagged(get("/"))).isTrue();
  }

  @Test
  void aClientIsOneClientAtAnyAddressAndItsNameStaysSecretUnlessKnown() {
    start(ROUTES + ENFORCED + "clients: { from: header:X-User, known: { acme: {} } }\n");
    flag("client:acme");
    assertThat(door.passes(2, get("/", "x-user:acme"))).isEqualTo(2);
    assertThat(door.passes(2, get("/", "x-user:acme").from("198.51.100.1"))).isEqualTo(1);
    assertThat(door.passes(5)).isEqualTo(5);
    visits();

    door.passes(1, get("/", "x-user:hunter2"));
    String shown = visits().get(0).client().toString();
    assertThat(shown).startsWith("client:sha256:").doesNotContain("hunter2");
    flag(shown);
    assertThat(isFlagged(get("/", "x-user:hunter2"))).isTrue();
  }

  @Test
  void anIpv6NetworkIsOneClient() {
    start(ROUTES + ENFORCED);
    assertThat(flag("2001:db8::7").get(0).client()).hasToString("2001:db8::/64");
    assertThat(flag("2001:db8::/64")).isEmpty();
    assertThat(isFlagged(get("/").from("2001:db8::8"))).isTrue();
    assertThat(isFlagged(get("/").from("2001:db8:0:1::8"))).isFalse();
  }

  @Test
  void exemptClientsAndAProxysOwnAddressAreNeitherSeenNorLimited() {
    start(
        ROUTES
            + """
            trusted_proxies: [10.0.0.1]
            clients: { from: header:X-User, known: { acme: {}, beta: {} } }
            abuse: { mode: enforce, unless: { ips: [192.0.2.0/24], clients: [acme] } }
            """);
    assertThat(flag("192.0.2.5", "client:acme")).isEmpty();
    flag("10.0.0.1", "10.0.0.2", "client:beta");
    for (Door.Get request :
        List.of(
            get("/").from("192.0.2.5"),
            get("/", "x-user:acme"),
            get("/", "x-user:beta").from("192.0.2.5"),
            get("/", "x-forwarded-for:198.51.100.9").from("10.0.0.2"),
            get("/").from("10.0.0.1"))) {
      assertThat(door.passes(20, request)).isEqualTo(20);
    }
    assertThat(visits()).isEmpty();
    door.passes(1, get("/", "x-forwarded-for:198.51.100.9").from("10.0.0.1"));
    assertThat(visits().get(0).client()).hasToString("198.51.100.9");
  }

  @Test
  void flagsOutliveAReloadUnlessItExemptsThemOrDropsTheSetting() {
    start(ROUTES + "abuse: { rate: 3/min }\n");
    flag(USUAL, "203.0.113.2");
    door.load(ROUTES + "abuse: { rate: 3/min, mode: enforce, unless: { ips: 203.0.113.2 } }\n");
    assertThat(door.passes(10)).isEqualTo(3);
    assertThat(door.engine.flags().active(door.nanos())).hasSize(1);
    door.load(ROUTES);
    door.load(ROUTES + ENFORCED);
    assertThat(door.passes(10)).isEqualTo(10);
  }

  @Test
  void aSparedClientLosesItsFlagAndGetsNoOther() {
    start(ROUTES + ENFORCED);
    flag(USUAL);
    door.engine.flags().exempt(Set.of(FlaggedClient.parse(USUAL)));
    assertThat(flag(USUAL)).isEmpty();
    assertThat(door.passes(10)).isEqualTo(10);
    door.engine.flags().exempt(Set.of());
    assertThat(flag(USUAL)).hasSize(1);
  }

  @Test
  void aFullFeedDropsAndCounts() {
    start(ROUTES + ENFORCED);
    assertThat(door.passes(AbuseSampleQueue.CAPACITY + 7)).isEqualTo(AbuseSampleQueue.CAPACITY + 7);
    assertThat(door.engine.finishedRequests().dropped()).isEqualTo(7);
    assertThat(visits()).hasSize(AbuseSampleQueue.CAPACITY);
    door.passes(1, get("/" + "a".repeat(5000)));
    assertThat(visits().get(0).path()).hasSize(AbuseRequestSample.LONGEST_TEXT);
  }

  @Test
  void aCrowdMakesFewEventsAndFillsTheTableOnlyToItsCap() {
    start(ROUTES + ENFORCED);
    List<StateChangeEvent> events = new ArrayList<>();
    door.engine.events().listen(events::add);
    AbuseFlags flags = door.engine.flags();
    Stream<FlaggedClient> crowd =
        LongStream.range(1, AbuseFlags.MAX_ACTIVE + 4)
            .mapToObj(i -> FlaggedClient.of(new IpAddress(i << 32 | i, 0)));
    assertThat(flag(crowd).size()).isEqualTo(AbuseFlags.MAX_ACTIVE);
    assertThat(flags.rejectedFlags()).isEqualTo(3);
    door.pass(Duration.ofMinutes(5));
    flags.sweep(door.nanos());
    assertThat(events)
        .extracting(StateChangeEvent::effect)
        .hasSize(42)
        .containsOnly("flagged", "expired");
    assertThat(events.get(0).trigger()).endsWith("/64: it hammers /login");
    assertThat(events.get(20).trigger()).isEqualTo("99980 more at the same moment");
    assertThat(flag(USUAL)).hasSize(1);
  }

  @Test
  void explainingGivesTheReason() {
    start(ROUTES + ENFORCED);
    assertThat(door.compiled.admission().explain(get("/")).limits().get(0).why())
        .isEqualTo("it applies only to flagged clients");
    flag(USUAL);
    assertThat(door.compiled.admission().explain(get("/")).limits().get(0).why())
        .isEqualTo("the client is flagged: it hammers /login");
  }
}
