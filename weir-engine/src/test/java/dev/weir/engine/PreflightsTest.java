package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.Door.Get;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.cors.CorsPreflights;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PreflightsTest extends ThroughEachStore {
  private static Get preflight(String target, String method, String... more) {
    List<String> headers = new ArrayList<>(List.of(more));
    headers.add("origin:https://app.example");
    headers.add("access-control-request-method:" + method);
    return get(target, headers.toArray(String[]::new)).as("OPTIONS");
  }

  @Test
  void aPreflightSpendsALimitOfItsOwnAndNoneOfTheRoutes() {
    Door door = door("preflights: 3/min\n" + Door.limits("l: { rate: 2/h }"));
    assertThat(door.passes(5, preflight("/", "PUT"))).isEqualTo(3);
    assertThat(door.send(preflight("/", "PUT")).refusers()).containsExactly("/preflights");
    assertThat(door.passes(5, preflight("/", "PUT").from("10.0.0.2"))).isEqualTo(3);
    assertThat(door.passes(5)).isEqualTo(2);
  }

  @Test
  void aRateOfZeroRefusesItUnlessWeirItselfResponds() {
    Door door =
        door(
            """
            limits: { closed: { rate: 0/s } }
            routes: { own: { path: /own, cors: { origins: "*" } }, rest: {} }
            """);
    assertThat(door.send(preflight("/", "PUT")).refusers()).containsExactly("closed");
    assertThat(door.passes(1, preflight("/own", "PUT"))).isOne();
  }

  @Test
  void onARouteWithoutLimitsItMeetsNone() {
    assertThat(door("preflights: 1/min\nroutes: { a: {} }").passes(5, preflight("/", "PUT")))
        .isEqualTo(5);
  }

  @Test
  void whatOnlyLooksLikeAPreflightIsCharged() {
    Door door = door(Door.limits("l: { rate: 1/h }"));
    assertThat(door.passes(1)).isOne();
    assertThat(door.passes(1, preflight("/", "PUT", "content-length:0"))).isOne();
    assertThat(
            List.of(
                preflight("/", "PUT", "content-length:5"),
                preflight("/", "PUT", "transfer-encoding:chunked"),
                preflight("/", "PUT").as("POST"),
                get("/", "origin:https://app.example").as("OPTIONS"),
                get("/", "access-control-request-method:PUT").as("OPTIONS")))
        .allMatch(request -> door.send(request).refusers().equals(List.of("api/l")));
  }

  @Test
  void itMeetsTheRouteOfTheRequestThatItAnnouncesIfThatRouteSetsCors() {
    Door door =
        door(
            """
            routes:
              beta: { path: /a, methods: PUT, headers: { X-Env: beta }, cors: { origins: "*" } }
              put: { path: /a, methods: PUT, response_headers: { access-control-allow-origin: "*" } }
              json: { path: /b, methods: POST, headers: { Content-Type: a/b }, cors: { origins: "*" } }
              post: { path: /a, methods: POST }
              rest: {}
            """);
    assertThat(
            List.of(
                preflight("/a", "PUT", "access-control-request-headers:a, X-Env"),
                preflight("/a", "PUT"),
                preflight("/b", "POST"),
                preflight("/a", "POST")))
        .map(request -> door.send(request).ticket.route().route().name())
        .containsExactly("beta", "put", "json", "rest");
  }

  @Test
  void itIsNeitherACallNorAProbeAndNeverFallsBack() {
    Door door =
        door(
            """
            routes:
              api:
                to: http://a:1
                breaker: { open_when: { consecutive_failures: 1 }, open_for: 10s }
                fallback: { respond: { text: later } }
            """);
    door.send(preflight("/", "PUT")).answer(500);
    assertThat(door.send(get("/")).answer(500).forwarded()).isTrue();
    for (int i = 0; i < 2; i++) {
      Call call = door.send(preflight("/", "PUT"));
      assertThat(CorsPreflights.isPreflight(call.ticket)).isTrue();
      assertThat(call.refused()).isTrue();
      assertThat(call.ticket.decision().reason()).isEqualTo(RefusalReason.BREAKER_OPEN);
      door.pass(ofSeconds(10));
    }
    assertThat(door.send(get("/")).forwarded()).isTrue();
  }
}
