package dev.weir.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.guard.BadPolicyException;
import dev.weir.guard.EmbeddedWeir;
import dev.weir.testkit.Await;
import dev.weir.testkit.DecisionTable;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.http.ResponseEntity;
import tools.jackson.databind.JsonNode;

/**
 * What holds on both web stacks. The tests share one application, and each loads its own policy.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DoorContract {
  private final WebApplicationType type;
  private Path folder;
  private App app;

  DoorContract(WebApplicationType type) {
    this.type = type;
  }

  @BeforeAll
  void start(@TempDir Path temporary) throws IOException {
    folder = temporary;
    app =
        new App(
            type,
            folder,
            "routes: { none: {} }",
            "management.server.port=0",
            "management.server.address=127.0.0.1");
  }

  @AfterAll
  void stop() {
    app.close();
  }

  private void awaitMetric(String line) {
    Await.until(
        line,
        () -> app.actuator("prometheus").body().lines().anyMatch(each -> each.startsWith(line)));
  }

  @Test
  void itAgreesWithTheTableOfVerdicts() throws IOException {
    app.change(DecisionTable.policy());
    app.clock.setWallTime(DecisionTable.START);
    Duration now = Duration.ZERO;
    for (DecisionTable.Row row : DecisionTable.rows()) {
      app.clock.advance(row.at().minus(now));
      now = row.at();
      List<String> headers = new ArrayList<>(List.of("X-Forwarded-For: " + row.from()));
      row.headers().forEach((name, value) -> headers.add(name + ": " + value));
      App.Answer answer =
          app.ask(row.method() + " " + row.target(), row.host(), headers.toArray(String[]::new));
      List<String> violated =
          answer.status() == 429
              ? answer
                  .json()
                  .get("violated-policies")
                  .valueStream()
                  .map(JsonNode::asString)
                  .toList()
              : List.of();
      assertThat(
              new DecisionTable.ObservedDecision(
                  answer.status(),
                  answer.headers().get("X-RateLimit-Remaining"),
                  answer.headers().get("Retry-After"),
                  violated))
          .as("%s", row)
          .isEqualTo(row.verdict());
    }
  }

  @Test
  void itsAnswersAreTheGateways() throws IOException {
    app.change(
        """
        rate_limit_headers: [x-ratelimit, ietf]
        response_headers: { X-Shop: one }
        routes:
          plain: { path: /plain, limits: { all: { rate: 1/min } } }
          own: { path: /own, limits: { all: { rate: 1/min } }, refusal: { status: 420, text: "später: {retry_after}" } }
          fixed: { path: /fixed, respond: { status: 201, json: { a: 1 } } }
          down: { path: /down, maintenance: { status: 503 } }
        """);
    app.clock.setWallTime(DecisionTable.START);
    assertThat(app.get("/plain").headers())
        .containsEntry("X-RateLimit-Limit", "1")
        .containsEntry(
            "X-RateLimit-Reset", Long.toString(DecisionTable.START.getEpochSecond() + 60))
        .containsEntry("RateLimit-Policy", "\"plain/all\";q=1;w=60")
        .containsEntry("X-Shop", "one");
    App.Answer refused = app.get("/plain");
    assertThat(refused.headers())
        .containsEntry("Content-Type", "application/problem+json")
        .containsEntry("RateLimit", "\"plain/all\";a=0;w=60");
    assertThat(refused.body())
        .isEqualTo(
            """
        {"title":"Too Many Requests","status":429,"violated-policies":["plain/all"],"limit":1,\
        "remaining":0,"retry_after":60,"algorithm":"sliding-window","request_id":"%s"}"""
                .formatted(refused.headers().get("X-Request-Id")));
    app.get("/own");
    assertThat(app.get("/own"))
        .extracting(App.Answer::status, App.Answer::body)
        .containsExactly(420, "später: 60");
    assertThat(app.get("/fixed"))
        .extracting(App.Answer::status, App.Answer::body)
        .containsExactly(201, "{\"a\":1}");
    assertThat(app.get("/down").headers()).containsEntry("Retry-After", "5");
    awaitMetric("weir_requests_total{outcome=\"refused\",route=\"plain\",status=\"429\"} 1");
    awaitMetric("weir_limit_decisions_total{limit=\"plain/all\",result=\"refused\"} 1");
    assertThat(app.actuator("prometheus").body())
        .contains(
            "weir_request_duration_seconds_bucket{",
            "weir_retry_after_seconds_bucket{",
            "weir_limit_keys{",
            "weir_policy_info{hash=",
            "weir_route_info{route=\"own\"",
            "weir_policy_reloads_total{");
  }

  @Test
  void accessRulesApply() throws IOException {
    Path users =
        Files.writeString(folder.resolve("users"), "al:{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=\n");
    app.change(
        "routes: { in: { auth: { basic: %s } }, out: { path: /out, deny: { ips: [127.0.0.0/8] } } }"
            .formatted(users));

    assertThat(app.get("/plain").headers().get("WWW-Authenticate")).startsWith("Basic");
    assertThat(app.ask("GET /plain", "a", "Authorization: Basic YWw6d3Jvbmc=").status())
        .isEqualTo(401);
    assertThat(app.ask("GET /plain", "a", "Authorization: Basic YWw6cGFzc3dvcmQ=").status())
        .isEqualTo(200);
    assertThat(app.get("/OUT").status()).isEqualTo(403);
  }

  @Test
  void forwardAuthStopsTheApplicationFromStarting(@TempDir Path other) {
    assertThatThrownBy(
            () ->
                new App(type, other, "routes: { a: { auth: { forward: 'http://127.0.0.1:9' } } }"))
        .hasStackTraceContaining("only 'weir run' can apply 'auth' with 'forward'");
  }

  @Test
  void chargeOnSeesTheRealStatus() throws IOException {
    app.change("routes: { guess: { limits: { wrong: { rate: 2/h, charge_on: [401] } } } }");
    int sent = 0;
    for (int status : new int[] {200, 200, 200, 401, 401}) {
      assertThat(app.get("/status/" + status).status()).isEqualTo(status);
      sent = status == 401 && sent == 3 ? 1 : sent + 1;
      awaitMetric(
          "weir_requests_total{outcome=\"allowed\",route=\"guess\",status=\"%d\"} %d"
              .formatted(status, sent));
    }
    assertThat(app.get("/status/200").status()).isEqualTo(429);
  }

  @Test
  void errorsAndExceptionsOpenTheBreakerAndTheFallbackAnswers() throws IOException {
    app.change(
        """
        routes:
          frail:
            breaker: { open_when: [{ consecutive_failures: 2 }] }
            fallback: [{ respond: { status: 200, text: later } }]
        """);
    assertThat(app.get("/status/502").status()).isEqualTo(502);
    assertThat(app.get("/throw").status()).isEqualTo(500);
    awaitMetric("weir_breaker_state{route=\"frail\"} 2");
    assertThat(app.get("/a").headers()).containsEntry("Weir-Fallback", "respond");
    assertThat(app.actuator("weir").json().at("/breakers/frail").asString()).isEqualTo("open");
  }

  @Test
  void anAsynchronousAnswerIsInFlightUntilItEndsAndItsStatusIsJudged() throws IOException {
    app.change(
        "routes: { slow: { limits: { open: { in_flight: 1 } }, breaker: { open_when: [{ consecutive_failures: 1 }] } } }");
    Socket first = app.send("server", "GET /held", "shop.test");
    Await.until("the application has it", () -> app.shop.held != null);
    assertThat(app.get("/a").status()).isEqualTo(429);
    app.shop.held.complete(ResponseEntity.status(500).body("late"));
    assertThat(App.read(first).body()).isEqualTo("late");
    Await.until(
        "it is out of flight, and the breaker is open", () -> app.get("/a").status() == 503);
  }

  @Test
  void aRequestWaitsForItsLimit() throws IOException {
    app.change("routes: { paced: { limits: { all: { rate: 1/s, burst: 1, wait: 1s } } } }");
    app.get("/a");
    List<CompletableFuture<Integer>> two =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> app.get("/a").status(), task -> new Thread(task).start()))
            .limit(2)
            .toList();
    assertThat(two.get(0).applyToEither(two.get(1), status -> status).join()).isEqualTo(429);
    app.clock.advance(Duration.ofSeconds(1));
    assertThat(two.stream().map(CompletableFuture::join)).containsExactlyInAnyOrder(200, 429);
  }

  @Test
  void aRuleThatCannotBeHonouredIsNamedAndNotGuessed() throws IOException {
    app.change(
        """
        limits: { everyone: { rate: 2/h, learn: { min: 1, max: 9 } } }
        routes:
          sign-in: { path: /in, limits: { account: { per: "body:/user", rate: 1/h } } }
          inner: { in_code: true, enabled: false }
        """);
    assertThat(Stream.of("/in", "/in", "/other").map(path -> app.get(path).status()))
        .containsExactly(200, 200, 429);
    assertThat(app.actuator("weir").json().get("unhonoured").toString())
        .contains("limit sign-in/account is not applied", "everyone: 'learn' is not applied");
    assertThatThrownBy(() -> app.change("routs: {}")).isInstanceOf(BadPolicyException.class);
    assertThat(app.actuator("weir").json().get("reload_error").asString()).contains(":1:1:");
    assertThat(app.get("/in").status()).isEqualTo(429);
  }

  @ParameterizedTest
  @ValueSource(strings = {"framework", "native"})
  void onlyThePolicySaysWhoTheClientIsAndPathsAreAsSent(String strategy) throws IOException {
    String routes =
        "routes: { a: { path: /shop/a, limits: { each: { per: ip, rate: 1/h } } }, b: { path: /b } }\n";
    try (App behind =
        new App(
            type,
            folder,
            routes,
            "server.forward-headers-strategy=" + strategy,
            "server.servlet.context-path=/shop",
            "spring.webflux.base-path=/shop")) {
      assertThat(behind.get("/shop/a", "X-Forwarded-For: 192.0.2.1").status()).isEqualTo(200);
      assertThat(behind.get("/shop/a", "X-Forwarded-For: 192.0.2.2").status()).isEqualTo(429);
      assertThat(behind.get("/shop/a", "X-Forwarded-Prefix: /other").status()).isIn(429, 404);
      assertThat(behind.get("/shop/scheme", "X-Forwarded-Proto: https").body())
          .as("the application still gets its forwarded headers")
          .isEqualTo("https");
      behind.change(routes + "trusted_proxies: { hops: 1 }");
      assertThat(behind.get("/shop/a", "X-Forwarded-For: 192.0.2.3, 192.0.2.9").status())
          .isEqualTo(200);
      assertThat(behind.get("/shop/a", "X-Forwarded-For: 192.0.2.4, 192.0.2.9").status())
          .isEqualTo(429);
      assertThat(behind.context.getBean(EmbeddedWeir.class).engine().current().unsupportedRules())
          .singleElement()
          .asString()
          .contains("route b", "start it with /shop");
    }
  }
}
