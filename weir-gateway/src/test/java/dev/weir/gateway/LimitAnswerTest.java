package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a caller sees of limits. */
class LimitAnswerTest extends GatewayFixture {
  @BeforeEach
  void backendAnswers() {
    backend.answering(200, "ok");
  }

  @Test
  void answersTellOfTheLimitWithLeastLeftInPlaceOfTheUpstreamsOwn() throws Exception {
    backend.answering(request -> response(200, "ok", "X-RateLimit-Limit: 999"));
    start(PLAIN + "limits: { wide: { rate: 100/h }, narrow: { rate: 1/10s, burst: 2 } }");
    Message first = ask("GET /");
    assertThat(first.header("X-RateLimit-Limit")).isEqualTo("2");
    assertThat(first.header("X-RateLimit-Remaining")).isEqualTo("1");
    assertThat(first.header("X-RateLimit-Reset")).isEqualTo("" + (START.getEpochSecond() + 10));
    assertThat(first.header("Retry-After")).isNull();
    ask("GET /");

    Message refusal = ask("GET /");
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Content-Type")).isEqualTo("application/problem+json");
    assertThat(refusal.header("Retry-After")).isEqualTo("10");
    assertThat(refusal.header("X-RateLimit-Remaining")).isEqualTo("0");
    assertThat(refusal.body())
        .isEqualTo(
            "{\"title\":\"Too Many Requests\",\"status\":429,\"violated-policies\":[\"narrow\"],"
                + "\"limit\":2,\"remaining\":0,\"retry_after\":10,\"algorithm\":\"token-bucket\",\"request_id\":\""
                + refusal.header("X-Request-Id")
                + "\"}");
    assertThat(backend.requests()).hasSize(2);
    clock.advance(Duration.ofSeconds(10));
    assertThat(ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void requestsWithNoRouteMeetTheTopLevelLimitsThatNeedNoBody() throws Exception {
    start(
        """
        limits:
          misses: { rate: 2/h, per: ip, charge_on: [404] }
          accounts: { rate: 1/h, per: "body:/user", missing: refuse }
        routes:
          a: { path: /a, respond: { status: 200 }, skip_limits: [accounts] }
        """);
    assertThat(ask("GET /a").status()).isEqualTo(200);
    assertThat(ask("GET /x").status()).isEqualTo(404);
    assertThat(ask("GET /y").status()).isEqualTo(404);
    Message refusal = ask("GET /z");
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.body()).contains("misses");
    assertThat(ask("GET /a").status()).isEqualTo(429);
  }

  @Test
  void ietfFieldsAreAppendedToTheUpstreams() throws Exception {
    backend.answering(request -> response(200, "ok", "RateLimit: \"origin\";a=5"));
    start(
        PLAIN
            + "rate_limit_headers: [ietf]\n"
            + "limits: { minute: { rate: 1/min }, day: { rate: 9/day }, open: { in_flight: 4 } }");
    Message first = ask("GET /");
    assertThat(first.header("X-RateLimit-Limit")).isNull();
    assertThat(first.header("RateLimit-Policy"))
        .isEqualTo(
            "\"minute\";q=1;w=60, \"day\";q=9;w=86400, \"open\";q=4;qu=\"concurrent-requests\"");
    assertThat(first.headers("RateLimit"))
        .containsExactly(
            "\"origin\";a=5", "\"minute\";a=0;w=60, \"day\";a=8;w=50400, \"open\";a=3");
    Message refusal = ask("GET /");
    assertThat(refusal.header("RateLimit")).isEqualTo("\"minute\";a=0;w=60");
    assertThat(refusal.header("Retry-After")).isEqualTo("60");
  }

  @Test
  void theNearestRefusalAnswersAndALonePlaceholderKeepsItsType() throws Exception {
    start(
        """
        refusal: { status: 503, text: "wait {retry_after}s", headers: { Retry-After: "1" } }
        routes:
          a: { path: /a, to: BACKEND, limits: { own: { rate: 1/min } } }
          b:
            path: /b
            to: BACKEND
            limits: { 'd\u00e9"j\u00e0': { rate: 1/min } }
            refusal:
              headers: { X-Why: "{algorithm}" }
              json: { in: "{retry_after}", by: "{violated-policies}", say: '"{limit}" of {violated-policies}' }
        """);
    ask("GET /a");
    ask("GET /b");
    Message top = ask("GET /a");
    assertThat(top.status()).isEqualTo(503);
    assertThat(top.body()).isEqualTo("wait 60s");
    assertThat(top.header("Retry-After")).isEqualTo("1");
    Message own = ask("GET /b");
    assertThat(own.status()).isEqualTo(429);
    assertThat(own.header("X-Why")).isEqualTo("sliding-window");
    assertThat(own.json().get("in").isInt()).isTrue();
    assertThat(own.json().get("by").get(0).asString()).isEqualTo("b/d\u00e9\"j\u00e0");
    assertThat(own.json().get("say").asString()).isEqualTo("\"1\" of b/d\u00e9\"j\u00e0");
  }

  @Test
  void respondAnswersWithoutAnUpstreamAndIsLimitedToo() throws Exception {
    start(
        """
        routes:
          hello:
            respond: { status: 202, headers: { X-A: b }, json: { text: "{limit}", n: 1 } }
            limits: { all: { rate: 1/min } }
        """);
    Message answer = ask("GET /");
    assertThat(answer.status()).isEqualTo(202);
    assertThat(answer.fields())
        .contains("X-A: b", "Content-Type: application/json", "X-RateLimit-Remaining: 0");
    assertThat(answer.body()).isEqualTo("{\"text\":\"{limit}\",\"n\":1}");
    assertThat(ask("GET /").status()).isEqualTo(429);
  }

  @Test
  void aMissingKeyThatIsRefusedSaysSoAndPromisesNoRetry() throws Exception {
    start(PLAIN + "limits: { user: { per: 'header:X-User', rate: 5/min, missing: refuse } }");
    Message refusal = ask("GET /");
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Retry-After")).isNull();
    assertThat(refusal.json().get("detail").asString()).contains("lacks the key");
    assertThat(refusal.json().get("violated-policies").get(0).asString()).isEqualTo("user");
  }

  @Test
  void aCostThatCanNeverFitPromisesNoRetry() throws Exception {
    start(PLAIN + "limits: { all: { rate: 5/min, cost: 6 } }");
    Message refusal = ask("GET /");
    assertThat(refusal.status()).isEqualTo(429);
    assertThat(refusal.header("Retry-After")).isNull();
    assertThat(refusal.json().get("retry_after").isNull()).isTrue();
  }

  /** As in traefik 7067. */
  @ParameterizedTest
  @ValueSource(strings = {"", "trusted_proxies: [127.0.0.0/8]", "trusted_proxies: { hops: 1 }"})
  void madeUpForwardedEntriesBuyNothing(String trust) throws Exception {
    start(PLAIN + "limits: { ip: { per: ip, rate: 3/min } }\n" + trust);
    for (int i = 0; i < 10; i++) {
      String between = i % 2 == 0 ? ", " : "\r\nX-Forwarded-For: ";
      ask("GET /", "X-Forwarded-For: 198.51.100." + i + between + "203.0.113.7");
    }
    assertThat(backend.requests()).hasSize(3);
  }

  /** As in traefik 9721. */
  @Test
  void oneIpv6NetworkIsOneCaller() throws Exception {
    start(PLAIN + "limits: { ip: { per: ip, rate: 3/min } }\ntrusted_proxies: [127.0.0.1]");
    for (int i = 0; i < 10; i++) {
      ask("GET /", "X-Forwarded-For: 2001:db8:0:1::" + i);
    }
    assertThat(backend.requests()).hasSize(3);
    assertThat(ask("GET /", "X-Forwarded-For: 2001:db8:0:2::1").header("X-RateLimit-Remaining"))
        .isEqualTo("2");
  }

  /** As in envoy 6435. */
  @Test
  void everySpellingOfAPathSharesItsLimit() throws Exception {
    start(
        "routes: { all: { to: BACKEND }, login: { path: /login, to: BACKEND, limits: { tries: { rate: 2/min } } } }");
    assertThat(List.of("//login", "/open/../login", "/%6cogin", "/login;a=1", "/LOGIN/"))
        .map(path -> ask("GET " + path).status())
        .containsExactly(200, 200, 429, 429, 429);
  }

  /** As in Kong 5790. */
  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
  void fourHundredAtOnceOnSeveralLoopsGetExactlyForty(String algorithm) throws Exception {
    start(PLAIN + "threads: 4\nlimits: { all: { rate: 40/h, algorithm: " + algorithm + " } }");
    List<Wire> callers = IntStream.range(0, 400).mapToObj(i -> connect()).toList();
    callers.parallelStream().forEach(caller -> caller.send(request("GET /")));
    assertThat(
            callers.stream()
                .collect(
                    Collectors.groupingBy(caller -> caller.read().status(), Collectors.counting())))
        .isEqualTo(Map.of(200, 40L, 429, 360L));
  }

  @Test
  void onlyTheListedStatusesKeepTheCharge() throws Exception {
    backend.answering(request -> response(Integer.parseInt(request.target().substring(1)), ""));
    start(PLAIN + "limits: { failures: { rate: 2/min, charge_on: [401] } }");
    assertThat(statuses(5, "GET /200")).containsOnly(200);
    assertThat(statuses(3, "GET /401")).containsExactly(401, 401, 429);
  }

  @Test
  void aWaitingRequestGoesOnWithItsBodyAndOneWhoseCallerLeftNeverDoes() throws Exception {
    backend.answering(request -> response(200, request.body()));
    start(PLAIN + "limits: { even: { rate: 10/s, algorithm: leaky-bucket, wait: 200ms } }");
    ask("GET /first");
    Wire patient = connect().send(request("POST /patient", "Content-Length: 2") + "hi");
    Wire gone = connect().send(request("GET /gone"));
    Wire late = connect().send(request("GET /late"));
    assertThat(late.read().status()).isEqualTo(429);
    gone.close();
    awaitMetric(1, "weir_requests_total", "outcome=cancelled");
    assertThat(backend.requests()).hasSize(1);
    clock.advance(Duration.ofSeconds(1));
    assertThat(patient.read().body()).isEqualTo("hi");
    assertThat(backend.requests()).map(Message::target).containsExactly("/first", "/patient");
  }

  /** As in envoyproxy/gateway 9973. */
  @Test
  void aFloodOfKeysForgivesNobodyAndAddsNoMetric() throws Exception {
    start(
        "max_keys: 100\nroutes: { api: { respond: { text: ok }, limits: { key: { per: 'header:K', rate: 2/h } } } }");
    Wire caller = connect();
    assertThat(statuses(3, "GET /", "K: spent")).containsExactly(200, 200, 429);
    long lines = admin("/metrics").body().lines().count();
    for (int i = 0; i < 1000; i++) {
      caller.ask("GET /" + i, "K: " + i);
    }
    assertThat(ask("GET /", "K: spent").status()).isEqualTo(429);
    assertThat(statuses(3, "GET /", "K: newcomer")).contains(429);
    assertThat(metric("weir_limit_keys")).isLessThanOrEqualTo(100);
    assertThat(metric("weir_limit_overflow_total")).isPositive();
    assertThat(admin("/metrics").body().lines()).hasSize((int) lines);
  }

  @Test
  void aLearntRateShowsInAnswersMetricsAndTheStatus() throws Exception {
    start(
        """
        routes: { api: { respond: { text: ok } } }
        limits: { l: { rate: 20/h, learn: { min: 5, max: 50 } } }
        """);
    gateway.engine().learning().get(0).propose(30, clock.nanos());
    assertThat(ask("GET /").header("X-RateLimit-Limit")).isEqualTo("30");
    assertThat(metric("weir_limit_learned_rate")).isEqualTo(30);
    assertThat(admin("/api/status").body()).contains("\"30/h\"", "\"5/h\"", "\"50/h\"");
  }

  @Test
  void aColdLimitsAnswersAndGaugeFollowItsRamp() throws Exception {
    start(
        "routes: { api: { respond: { text: ok }, limits: { l: { rate: 20/h, warm_up: 10s } } } }");
    assertThat(statuses(2, "GET /")).containsExactly(200, 200);
    Message refusal = ask("GET /");
    assertThat(refusal.header("X-RateLimit-Limit")).isEqualTo("2");
    assertThat(refusal.header("Retry-After")).isEqualTo("10");
    assertThat(metric("weir_limit_scale")).isEqualTo(0.1);
    clock.advance(Duration.ofSeconds(10));
    assertThat(ask("GET /").header("X-RateLimit-Remaining")).isEqualTo("17");
    assertThat(metric("weir_limit_scale")).isEqualTo(1);
  }
}
