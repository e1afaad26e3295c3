package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static dev.weir.engine.Door.limits;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.CompiledLimit.LimitOutcome;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CountingTest extends ThroughEachStore {
  /** envoyproxy/ratelimit 190, gubernator 45. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aUsersRefusedRequestsCostItsTenantNothing(boolean userFirst) {
    String user = "user: { per: 'header:X-User', rate: 2/min }";
    String tenant = "tenant: { rate: 10/h }";
    Door door = door(userFirst ? limits(user, tenant) : limits(tenant, user));

    assertThat(door.passes(50, get("/", "x-user:greedy"))).isEqualTo(2);
    int others = 0;
    for (int i = 0; i < 10; i++) {
      others += door.passes(1, get("/", "x-user:" + i));
    }

    assertThat(others).isEqualTo(8);
    assertThat(door.limit("api/user").decisions(LimitOutcome.REFUSED)).isEqualTo(48);
    assertThat(door.limit("api/tenant").decisions(LimitOutcome.REFUSED)).isEqualTo(2);
    assertThat(door.limit("api/tenant").decisions(LimitOutcome.ALLOWED)).isEqualTo(10);
  }

  /** Kong 5790, Sentinel 957, bucket4j 603. */
  @ParameterizedTest
  @MethodSource("algorithms")
  void ofFourHundredOpenAtOnceExactlyFortyPass(String algorithm) {
    Door door = door(limits("l: { rate: 40/h, " + algorithm + " }"));
    List<Call> calls = Stream.generate(() -> door.open(get("/"))).limit(400).toList();
    door.pass(ofMinutes(60));
    assertThat(calls).filteredOn(Call::forwarded).hasSize(40);
    assertThat(calls).filteredOn(Call::refused).hasSize(360);
  }

  /** traefik 13706. */
  @Test
  void whereALimitIsWrittenSaysWhoSharesIt() {
    Door door =
        door(
            """
            limits: { all: { rate: 10/h } }
            groups: { g: { limits: { l: { rate: 3/h } } } }
            routes:
              a: { path: /a, group: g }
              b: { path: /b, group: g }
              c: { path: /c, limits: { l: { rate: 3/h } } }
              d: { path: /d, limits: { l: { rate: 3/h } } }
              e: { path: /e }
              f: { path: /f, skip_limits: [all] }
            """);
    assertThat(Stream.of("/a", "/b", "/c", "/d", "/e", "/f").map(path -> door.passes(5, get(path))))
        .containsExactly(3, 0, 3, 3, 1, 5);
    assertThat(door.compiled.limits())
        .extracting(limit -> limit.index() + " " + limit.limit().fullName())
        .containsExactly("0 all", "1 g/l", "2 c/l", "3 d/l", "4 /preflights");
  }

  /** Sentinel 1615. Above a count of 128 a sliding window rounds, and refuses under 1% early. */
  @ParameterizedTest
  @ValueSource(
      strings = {"sliding-window", "token-bucket", "fixed-window", "leaky-bucket, wait: 1ms"})
  void fiveThousandASecondPassWhenPaced(String algorithm) {
    Door door = door(limits("l: { rate: 5000/s, algorithm: " + algorithm + " }"));
    int passed = 0;
    for (int i = 0; i < 15_000; i++) {
      passed += door.passes(1);
      door.pass(ofNanos(200_000));
    }
    assertThat(passed).isBetween(algorithm.startsWith("sliding") ? 14_850 : 15_000, 15_000);
  }

  /** traefik 8235. */
  @Test
  void oneInThirtyDaysMeansThat() {
    Door door = door(limits("l: { rate: 1/30day }"));
    assertThat(door.passes(2)).isEqualTo(1);
    door.pass(ofDays(30).minusSeconds(1));
    assertThat(door.send(get("/")).ticket.decision().retryAfterSeconds()).isEqualTo(1);
    door.pass(ofSeconds(1));
    assertThat(door.passes(2)).isEqualTo(1);
  }

  /** governor 107. */
  @Test
  void anEmptiedBucketHasOnlyWhatItHasRefilled() {
    Door door = door(limits("l: { rate: 1/s, burst: 100 }"));
    assertThat(door.passes(200)).isEqualTo(100);
    door.pass(ofSeconds(3));
    assertThat(door.passes(200)).isEqualTo(3);
  }

  /** spring-cloud-gateway 2412. */
  @ParameterizedTest
  @MethodSource("algorithms")
  void aClockThatStepsBackIssuesNoPermitTwice(String algorithm) {
    Door door = door(limits("l: { rate: 10/h, " + algorithm + " }"));
    assertThat(door.passes(20)).isEqualTo(10);
    door.clock.setWallTime(Instant.parse("2024-12-31T23:59:50Z"));
    assertThat(door.passes(20)).isZero();
    door.pass(ofSeconds(20));
    assertThat(door.passes(20)).isZero();
  }

  /** envoy 45384. */
  @ParameterizedTest
  @ValueSource(
      strings = {"sliding-window", "token-bucket", "fixed-window", "leaky-bucket, wait: 100ms"})
  void retryAfterIsTheFirstSecondThatPasses(String algorithm) {
    Door door =
        door(
            limits(
                "short: { rate: 2/5s, algorithm: " + algorithm + " }", "long: { rate: 1000/day }"));
    door.pass(ofNanos(123_456_789));
    int waitsForTheDay = 0;
    for (int passed = 0; passed < 1100; passed++) {
      Call call = door.send(get("/"));
      if (call.refused()) {
        waitsForTheDay += call.refusers().contains("api/long") ? 1 : 0;
        door.pass(ofSeconds(call.ticket.decision().retryAfterSeconds() - 1));
        assertThat(door.passes(1)).isZero();
        door.pass(ofSeconds(1));
        assertThat(door.passes(1)).isEqualTo(1);
      }
      door.pass(ofNanos(100_000_000));
    }
    assertThat(waitsForTheDay).isEqualTo(1);
  }

  @Test
  void aCostThatCanNeverFitHasNoRetryAfter() {
    Door door =
        door(
            "clients: { from: ['header:C'], plan: 'header:P' }\n"
                + limits(
                    "a: { rate: 1/min }",
                    "b: { per: client, rate: 99/h, cost: 10, plans: { small: 9/h } }"));
    door.passes(1);
    Call call = door.send(get("/", "c:a", "p:small"));
    assertThat(call.refusers()).containsExactly("api/a", "api/b");
    assertThat(call.ticket.decision().retrySecondsAt(0)).isEqualTo(60);
    assertThat(call.ticket.decision().retrySecondsAt(1)).isEqualTo(-1);
    assertThat(call.ticket.decision().retryAfterSeconds()).isEqualTo(-1);
  }

  @Test
  void theStandingTellsOfEachEnforcedLimitAndTheTightest() {
    Door door =
        door(
            limits(
                "trial: { rate: 1/h, mode: shadow }",
                "calls: { rate: 5/min }",
                "units: { rate: 1/s, burst: 25, cost: 10 }"));
    door.pass(ofSeconds(1));
    Ticket first = door.send(get("/")).ticket;
    door.passes(1);
    Ticket third = door.send(get("/")).ticket;

    assertThat(first.decision().appliedLimits()).isEqualTo(2);
    assertThat(first.decision().decidedAt()).isEqualTo(ofSeconds(1).toNanos());
    assertThat(first.decision().limitAt(first.decision().tightest()))
        .isSameAs(door.limit("api/calls"));
    assertThat(first.decision().remainingAt(0)).isEqualTo(4);
    assertThat(first.decision().resetNanosAt(0)).isEqualTo(ofMinutes(1).toNanos());
    assertThat(first.decision().rateAt(1).burst()).isEqualTo(25);
    assertThat(first.decision().retryAfterSeconds()).isEqualTo(-1);

    assertThat(third.decision().reason()).isEqualTo(RefusalReason.OVER_LIMIT);
    assertThat(third.decision().tightest()).isEqualTo(1);
    assertThat(List.of(third.decision().violatedAt(0), third.decision().violatedAt(1)))
        .containsExactly(false, true);
    assertThat(List.of(third.decision().remainingAt(0), third.decision().remainingAt(1)))
        .containsExactly(3L, 5L);
    assertThat(List.of(third.decision().retrySecondsAt(0), third.decision().retrySecondsAt(1)))
        .containsExactly(0L, 5L);
    assertThat(third.decision().resetNanosAt(1)).isEqualTo(ofSeconds(20).toNanos());
  }

  @Test
  void onlyListedStatusesAndHangUpsKeepACharge() {
    Door door = door(limits("failures: { rate: 3/h, charge_on: [401, 5xx] }"));
    assertThat(door.passes(20)).isEqualTo(20);
    door.send(get("/")).answer(401).answer(200);
    door.send(get("/")).hangUp();
    Call open = door.send(get("/"));
    assertThat(door.passes(1)).isZero();
    open.answer(404);
    door.send(get("/")).answer(503);
    assertThat(door.passes(1)).isZero();
  }

  @Test
  void aPlaceInFlightComesBackOnceHoweverTheRequestEnds() {
    Door door = door(limits("open: { in_flight: 2 }"));
    Call first = door.send(get("/"));
    Call second = door.send(get("/"));
    assertThat(door.send(get("/")).answer(200).ticket.decision().retryAfterSeconds()).isEqualTo(1);

    first.answer(500).hangUp();
    assertThat(door.send(get("/")).forwarded()).isTrue();
    assertThat(door.passes(1)).isZero();
    second.hangUp();
    assertThat(door.passes(5)).isEqualTo(5);
  }

  @Test
  void aShadowLimitReportsButNeverRefusesOrHolds() {
    Door door =
        door(
            limits(
                "slow: { rate: 1/s, wait: 1s, mode: shadow }",
                "keyed: { per: 'header:K', missing: refuse, rate: 9/s, mode: shadow }"));
    List<Call> calls = Stream.generate(() -> door.send(get("/"))).limit(3).toList();

    assertThat(calls)
        .allMatch(Call::forwarded)
        .allMatch(call -> call.ticket.decision().tightest() == -1);
    assertThat(calls.get(2).refusers()).containsExactly("api/slow", "api/keyed");
    assertThat(Stream.of(LimitOutcome.values()).map(door.limit("api/slow")::decisions))
        .containsExactly(1L, 1L, 0L, 1L);
  }

  @Test
  void aShadowLimitIsNotChargedForARefusedRequest() {
    Door door = door(limits("trial: { rate: 2/h, mode: shadow }", "real: { rate: 1/s }"));
    door.passes(10);
    door.pass(ofSeconds(1));
    assertThat(door.send(get("/")).refusers()).isEmpty();
    assertThat(door.send(get("/")).refusers()).containsExactly("api/real", "api/trial");
  }

  @Test
  void aRequestWithNoRouteIsChargedAndOneWithABadTargetIsNot() {
    Door door = door("limits: { all: { rate: 2/h } }\nroutes: { a: { path: /a } }");
    assertThat(door.send(get("/b")).answer(404).refusers()).isEmpty();
    assertThat(door.send(get("/a/..;/a")).ticket.decision().reason())
        .isEqualTo(RefusalReason.BAD_TARGET);
    assertThat(door.passes(2, get("/a"))).isEqualTo(1);
  }
}
