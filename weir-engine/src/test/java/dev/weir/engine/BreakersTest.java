package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.breaker.BreakerState;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import org.junit.jupiter.api.Test;

class BreakersTest extends ThroughEachStore {
  private static final String TWO_FAILURES =
      "open_when: [{ consecutive_failures: 2 }], open_for: 10s, close_after: 1";

  private Door guarded(String breaker, String limits) {
    return door(
        "routes: { api: { path: /**, to: 'http://127.0.0.1:9', breaker: { %s }, limits: { %s } } }"
            .formatted(breaker, limits));
  }

  private Door opened(String limits) {
    Door door = guarded(TWO_FAILURES, limits);
    door.send(get("/")).answer(500);
    door.send(get("/")).answer(500);
    return door;
  }

  private static BreakerState state(Door door) {
    return door.compiled.routes().get(0).breaker().state(door.nanos());
  }

  @Test
  void anOpenBreakerRefusesWithAHintAndTheChargesGoBack() {
    Door door = opened("l: { rate: 3/h }, open: { in_flight: 1 }");
    door.pass(ofSeconds(3));
    for (int i = 0; i < 5; i++) {
      Ticket ticket = door.send(get("/")).ticket;
      assertThat(ticket.decision().reason()).isEqualTo(RefusalReason.BREAKER_OPEN);
      assertThat(ticket.decision().retryAfterSeconds()).isEqualTo(7);
      assertThat(ticket.decision().tightest()).isEqualTo(-1);
    }
    door.pass(ofSeconds(7));
    assertThat(door.passes(5)).isEqualTo(1);
    assertThat(door.warnings)
        .hasSize(3)
        .first()
        .asString()
        .startsWith("the breaker of route api is open: ");
  }

  @Test
  void anOpenBreakerMakesNobodyWait() {
    Door door = opened("l: { rate: 1/min, burst: 2, wait: 1min }");
    for (int i = 0; i < 3; i++) {
      assertThat(door.send(get("/")).ticket.decision().reason())
          .isEqualTo(RefusalReason.BREAKER_OPEN);
    }
    assertThat(door.compiled.routes().get(0).breaker().rejections()).isEqualTo(3);
  }

  @Test
  void refusalsAndHangUpsAreNeitherFailureNorSuccess() {
    Door door = guarded(TWO_FAILURES + ", failure_on: [429, 503]", "l: { per: path, rate: 1/h }");
    door.send(get("/a")).answer(503);
    door.passes(10, get("/a"));
    door.send(get("/b")).hangUp();
    assertThat(state(door)).isEqualTo(BreakerState.CLOSED);
    assertThat(door.send(get("/c")).ticket.outcomeOf(AttemptResult.response(500, 0)))
        .isEqualTo(CallOutcome.SUCCESS);
    door.send(get("/d")).answer(429);
    assertThat(state(door)).isEqualTo(BreakerState.OPEN);
  }

  /** Sentinel 1638. */
  @Test
  void aProbeThatALimitRefusesIsNotLost() {
    Door door = opened("l: { per: path, rate: 2/h }");
    door.pass(ofSeconds(10));
    assertThat(door.send(get("/")).ticket.decision().reason()).isEqualTo(RefusalReason.OVER_LIMIT);
    door.send(get("/other")).answer(200);
    assertThat(state(door)).isEqualTo(BreakerState.CLOSED);
  }

  /** resilience4j 903. */
  @Test
  void aProbeThatEndsWithNoOutcomeOrNeverEndsIsNotLost() {
    Door door = opened("");
    door.pass(ofSeconds(10));
    Call abandoned = door.send(get("/"));
    assertThat(door.passes(1)).isZero();
    abandoned.hangUp();
    door.send(get("/")).ticket.finish(413, door.nanos());
    assertThat(door.send(get("/")).forwarded()).isTrue();

    door.pass(ofSeconds(60));
    door.send(get("/")).answer(200);
    assertThat(state(door)).isEqualTo(BreakerState.CLOSED);
  }

  @Test
  void aWatcherJudgesEveryRouteOfItsGroupByItsOwnStatuses() {
    Door door =
        door(
            """
            groups: { social: {} }
            routes:
              chat: { path: /chat, to: &to "http://127.0.0.1:9", breaker: { watch: social, failure_on: [429], %s } }
              inbox: { path: /inbox, to: *to, group: social }
              feed: { path: /feed, to: *to, group: social, breaker: {} }
              shop: { path: /shop, to: *to }
            """
                .formatted(TWO_FAILURES));
    for (int i = 0; i < 3; i++) {
      door.send(get("/chat")).answer(429);
      door.send(get("/shop")).answer(429);
    }
    door.send(get("/inbox")).answer(429);
    assertThat(state(door)).isEqualTo(BreakerState.CLOSED);

    door.send(get("/feed"))
        .ticket
        .attemptEnded(AttemptResult.of(AttemptResult.AttemptEnd.BROKEN, 1000), door.nanos());

    assertThat(door.passes(1, get("/chat"))).isZero();
    assertThat(door.passes(1, get("/inbox"))).isEqualTo(1);
  }
}
