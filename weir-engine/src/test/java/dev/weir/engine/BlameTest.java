package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.breaker.BreakerOpenReason;
import dev.weir.breaker.BreakerState;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.CallOutcome;
import dev.weir.engine.route.AttemptResult;
import dev.weir.engine.route.AttemptResult.AttemptEnd;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose failure it is, as a route's breaker sees it. */
class BlameTest {
  private static final String BAD = "203.0.113.9";
  private static final AttemptResult OK = AttemptResult.response(200, 1000);
  private static final AttemptResult ERROR = AttemptResult.response(500, 1000);

  private Door door;

  private void start(String breaker) {
    door = new Door(Door.Answers.AT_ONCE, "routes: { api: { breaker: { " + breaker + " } } }");
  }

  private static String other(int i) {
    return "198.51.100." + i % 250;
  }

  private static AttemptResult left(Duration after) {
    return AttemptResult.of(AttemptEnd.CLIENT_LEFT, after.toNanos());
  }

  /** Says whether the request reached the upstream. */
  private boolean call(String address, AttemptResult result, String... headers) {
    Door.Call call = door.send(get("/", headers).from(address));
    if (call.forwarded()) {
      call.ticket.attemptEnded(result, door.nanos());
    }
    call.ticket.finish(result.status(), door.nanos());
    return call.forwarded();
  }

  private long calls(int count, String address, AttemptResult result) {
    return IntStream.range(0, count).filter(i -> call(address, result)).count();
  }

  private long callsOfOthers(int count, AttemptResult result) {
    return IntStream.range(0, count).filter(i -> call(other(i), result)).count();
  }

  private BreakerStateMachine breaker() {
    return door.compiled.routes().get(0).breaker();
  }

  private BreakerState state() {
    return breaker().state(door.nanos());
  }

  @Test
  void aClientThatFailsAloneIsRefusedAloneUntilOpenForHasPassed() {
    start("");
    callsOfOthers(30, OK);
    assertThat(calls(40, BAD, ERROR)).isEqualTo(30);
    assertThat(callsOfOthers(30, OK)).isEqualTo(30);
    assertThat(state()).isEqualTo(BreakerState.CLOSED);
    door.pass(ofSeconds(59));
    assertThat(door.send(get("/").from(BAD)).ticket.decision().retryAfterSeconds()).isEqualTo(1);
    door.pass(ofSeconds(1));
    assertThat(call(BAD, OK)).isTrue();
  }

  @Test
  void theBreakerNeverOpensWhileOthersSucceedAmongOneClientsFailures() {
    start("");
    for (int i = 0; i < 200; i++) {
      calls(4, BAD, ERROR);
      // The route has errors of its own, too.
      assertThat(call(other(i), i % 20 == 10 ? ERROR : OK)).isTrue();
    }
    assertThat(call(BAD, OK)).isFalse();
    assertThat(breaker().openings(BreakerOpenReason.ERROR_RATE)).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "open_when: [{ consecutive_failures: 5 }]",
        "open_when: [{ slow_rate: 50%, slow: 2s }]",
        "open_when: [{ mean_latency: 500ms }]",
        ""
      })
  void oneImpatientClientShutsNoRouteButManyWhoGiveUpDo(String settings) {
    start(settings);
    callsOfOthers(10, OK);
    assertThat(calls(100, BAD, left(ofSeconds(1)))).isLessThanOrEqualTo(10);
    assertThat(callsOfOthers(10, OK)).isEqualTo(10);

    assertThat(callsOfOthers(100, left(ofSeconds(1)))).isLessThanOrEqualTo(11);
    assertThat(state()).isEqualTo(BreakerState.OPEN);
  }

  @Test
  void clientsThatLeaveWithinTheRoutesUsualTimeCountForNothing() {
    start("");
    callsOfOthers(10, AttemptResult.response(200, ofSeconds(5).toNanos()));
    assertThat(callsOfOthers(100, left(ofSeconds(6)))).isEqualTo(100);
    assertThat(breaker().calls(CallOutcome.FAILURE)).isZero();
  }

  @Test
  void anUpstreamThatSlowsDownBeforeItHangsDoesNotMakeThatUsual() {
    start("");
    callsOfOthers(30, OK);
    callsOfOthers(30, AttemptResult.response(200, ofMillis(900).toNanos()));
    assertThat(callsOfOthers(100, left(ofSeconds(1)))).isEqualTo(60);
  }

  @Test
  void aRealOutageOpensOnTheSameCallForOneClientAsForMany() {
    start("");
    assertThat(callsOfOthers(100, ERROR)).isEqualTo(20);
    start("");
    assertThat(calls(100, BAD, ERROR)).isEqualTo(20);
    assertThat(state()).isEqualTo(BreakerState.OPEN);
    assertThat(callsOfOthers(100, ERROR)).as("one call shows that it is no client's doing").isOne();
  }

  @Test
  void anOutageThatBeginsAfterOneClientWasBlamedOpensAtOnce() {
    start("");
    call(BAD, ERROR);
    call(other(1), OK);
    assertThat(calls(100, BAD, ERROR)).isEqualTo(18);
    assertThat(callsOfOthers(100, ERROR)).isEqualTo(2);
  }

  @Test
  void failuresToConnectAreNoClientsDoing() {
    start("");
    calls(20, BAD, AttemptResult.of(AttemptEnd.CONNECT_FAILED, 1000));
    assertThat(callsOfOthers(10, OK)).isZero();
  }

  @Test
  void aClientThatFailsEveryProbeCannotKeepTheRouteShut() {
    start("open_for: 10s");
    callsOfOthers(20, ERROR);
    for (int round = 0; round < 2; round++) {
      assertThat(callsOfOthers(5, OK)).isZero();
      door.pass(ofSeconds(10));
      assertThat(calls(5, BAD, ERROR)).isOne();
    }
    assertThat(callsOfOthers(5, OK)).isEqualTo(5);
    assertThat(call(BAD, ERROR)).isFalse();
  }

  @Test
  void aClientThatTakesEveryProbeAndHangsUpCannotKeepTheRouteShut() {
    start("open_for: 10s");
    callsOfOthers(20, ERROR);
    door.pass(ofSeconds(10));
    calls(2, BAD, AttemptResult.NONE);
    assertThat(door.send(get("/").from(BAD)).forwarded()).isTrue();
    assertThat(callsOfOthers(5, OK)).isEqualTo(5);
  }

  @Test
  void aProbeThatHangsForOneClientLeavesRoomForOneOtherAtATime() {
    start("open_for: 10s");
    callsOfOthers(20, ERROR);
    door.pass(ofSeconds(10));
    assertThat(door.send(get("/").from(BAD)).forwarded()).isTrue();
    assertThat(callsOfOthers(5, OK)).isZero();
    door.pass(ofSeconds(1));
    assertThat(call(BAD, OK)).isFalse();
    Door.Call second = door.send(get("/").from(other(1)));
    assertThat(callsOfOthers(5, OK)).isZero();
    second.answer(200);
    assertThat(callsOfOthers(5, OK)).isEqualTo(5);
    assertThat(state()).isEqualTo(BreakerState.CLOSED);
  }

  @Test
  void madeUpNamesAreOneClientAndKnownClientsBehindOneAddressAreSeveral() {
    door =
        new Door(
            Door.Answers.AT_ONCE,
            """
            clients: { from: "header:x-name", known: { ann: {}, bob: {} } }
            routes: { api: { breaker: {} } }
            """);
    IntStream.range(0, 30).forEach(i -> call(BAD, ERROR, "x-name:n" + i));
    assertThat(call(BAD, OK, "x-name:ann")).isTrue();
    IntStream.range(0, 30).forEach(i -> call(other(i), ERROR, "x-name:ann"));
    assertThat(call(other(1), OK, "x-name:bob")).isTrue();
    assertThat(call(other(99), OK, "x-name:ann")).isFalse();
  }

  @Test
  void oneClientCannotShutARouteThatWatchesItsGroup() {
    door =
        new Door(
            Door.Answers.AT_ONCE,
            """
            groups: { all: {} }
            routes:
              chat: { path: /chat, group: all, breaker: { watch: all } }
              rest: { group: all }
            """);
    calls(100, BAD, ERROR);
    assertThat(door.passes(5, get("/chat").from(other(1)))).isEqualTo(5);
    calls(100, BAD, ERROR);
    assertThat(state()).isEqualTo(BreakerState.CLOSED);
  }
}
