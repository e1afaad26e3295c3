package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.admission.Ticket.NextAction;
import dev.weir.engine.route.AttemptResult;
import dev.weir.route.PathRewrite;
import org.junit.jupiter.api.Test;

class FallingBackTest extends ThroughEachStore {
  private static final String FALLBACK = "fallback: { respond: { text: later } }, ";
  private static final String BREAKER =
      "breaker: { open_when: { consecutive_failures: 1 }, open_for: 10s, close_after: 1 }, ";

  private Door route(String keys) {
    return door("routes: { api: { path: '/a/{id}', to: 'http://a:1', " + keys + " } }");
  }

  private static Ticket delivery(Door door, String target) {
    return door.compiled
        .admission()
        .openOnRoute("api", get(target), Door.BACKGROUND, door, () -> {});
  }

  @Test
  void aRequestThatAFallbackAnswersKeepsItsChargesAndOneOverItsLimitGetsNone() {
    Door door = route(FALLBACK + BREAKER + "limits: { l: { rate: 2/h }, open: { in_flight: 1 } }");
    door.send(get("/a/1")).answer(500);
    Call call = door.send(get("/a/1"));
    assertThat(call.step).isEqualTo(NextAction.FALL_BACK);
    assertThat(call.ticket.decision().reason()).isEqualTo(RefusalReason.BREAKER_OPEN);
    assertThat(call.ticket.decision().remainingAt(0)).isZero();
    call.ticket.finish(200, door.nanos());
    Call next = door.send(get("/a/1"));
    assertThat(next.refused()).isTrue();
    assertThat(next.refusers()).containsExactly("api/l");
  }

  @Test
  void whenNoFallbackAnswersItIsThePlainRefusalAndCostsNothing() {
    Door door = route(FALLBACK + BREAKER + "limits: { l: { rate: 2/h } }");
    door.send(get("/a/1")).answer(500);
    door.pass(ofSeconds(3));
    for (int i = 0; i < 3; i++) {
      Ticket ticket = door.send(get("/a/1")).ticket;
      ticket.noFallbackResponded(door.nanos());
      assertThat(ticket.advance(door.nanos())).isEqualTo(NextAction.REFUSE);
      assertThat(ticket.decision().reason()).isEqualTo(RefusalReason.BREAKER_OPEN);
      assertThat(ticket.decision().retryAfterSeconds()).isEqualTo(7);
      assertThat(ticket.decision().appliedLimits()).isZero();
      ticket.finish(503, door.nanos());
    }
    door.pass(ofSeconds(7));
    assertThat(door.passes(3, get("/a/1"))).isEqualTo(1);
  }

  @Test
  void aRouteThatIsOffRefusesAtOnceAndForNothing() {
    Door door = route("enabled: false, limits: { l: { rate: 1/h } }");
    for (int i = 0; i < 3; i++) {
      Ticket ticket = door.send(get("/a/1")).ticket;
      assertThat(ticket.decision().reason()).isEqualTo(RefusalReason.ROUTE_OFF);
      assertThat(ticket.decision().retryAfterSeconds()).isPositive();
    }
  }

  @Test
  void aRequestWaitsItsTurnBeforeItFallsBack() {
    Door door = route(FALLBACK + "enabled: false, limits: { l: { rate: 1/s, wait: 5s } }");
    door.send(get("/a/1")).ticket.finish(200, door.nanos());
    Call held = door.send(get("/a/1"));
    assertThat(held.step).isEqualTo(NextAction.PENDING);
    door.pass(ofSeconds(1));
    assertThat(held.step).isEqualTo(NextAction.FALL_BACK);
    assertThat(held.ticket.decision().reason()).isEqualTo(RefusalReason.ROUTE_OFF);
  }

  @Test
  void maintenanceGoesBeforeLimitsAndFallbacks() {
    Door door = route(FALLBACK + "maintenance: true, limits: { l: { rate: 1/h } }");
    for (int i = 0; i < 3; i++) {
      Call call = door.send(get("/a/1"));
      assertThat(call.refused()).isTrue();
      assertThat(call.ticket.decision().reason()).isEqualTo(RefusalReason.MAINTENANCE);
    }
    assertThat(door.send(get("/other")).refused()).isFalse();
    door.load("maintenance: true");
    assertThat(door.send(get("/other")).ticket.decision().reason())
        .isEqualTo(RefusalReason.MAINTENANCE);
  }

  @Test
  void aDeliveryMeetsItsRoutesBreakerButNoLimitOrFallback() {
    Door door = route(FALLBACK + BREAKER + "methods: POST, limits: { l: { rate: 0/h } }");
    Ticket first = delivery(door, "/a/X?q");
    assertThat(first.advance(door.nanos())).isEqualTo(NextAction.FORWARD);
    assertThat(first.context().target(PathRewrite.of("/b/{id}"))).isEqualTo("/b/X?q");
    first.attemptEnded(AttemptResult.response(500, 1), door.nanos());
    Ticket second = delivery(door, "/moved");
    assertThat(second.advance(door.nanos())).isEqualTo(NextAction.REFUSE);
    assertThat(second.decision().reason()).isEqualTo(RefusalReason.BREAKER_OPEN);
    assertThat(
            door.compiled
                .admission()
                .openOnRoute("gone", get("/a/X"), Door.BACKGROUND, door, () -> {}))
        .isNull();
  }

  @Test
  void aDeliveryIsRefusedByARouteThatIsOffClosedOrCannotRewriteIt() {
    assertThat(refusal("enabled: false")).isEqualTo(RefusalReason.ROUTE_OFF);
    assertThat(refusal("maintenance: true")).isEqualTo(RefusalReason.MAINTENANCE);
    assertThat(refusal("rewrite: '/b/{id}'")).isEqualTo(RefusalReason.BAD_TARGET);
  }

  private RefusalReason refusal(String keys) {
    Door door = route(FALLBACK + keys);
    Ticket ticket = delivery(door, "/moved");
    assertThat(ticket.advance(door.nanos())).isEqualTo(NextAction.REFUSE);
    return ticket.decision().reason();
  }
}
