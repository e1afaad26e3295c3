package dev.weir.loader;

import static dev.weir.loader.Policies.errors;
import static dev.weir.loader.Policies.policy;
import static dev.weir.loader.Policies.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.limit.Rate;
import dev.weir.policy.Fallback;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.Redactor;
import dev.weir.policy.RequestTransform;
import dev.weir.policy.Route;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Splits, shaping, CORS, maintenance and fallbacks, as the loader reads them. */
class RouteSettingsTest {
  private static String route(String keys) {
    return """
        upstreams: { a: { servers: 'http://a:1' }, b: { servers: 'http://b:1' } }
        routes: { r: { %s } }
        """
        .formatted(keys.replace("QUEUE", "amqp: 'amqp://u:hunter2@mq/v', name: q"));
  }

  @Test
  void aCredentialThatIsKeptFromAFallbackIsAWarningUntilTheEntryNamesIt() {
    String keys = "to: a, set_headers: { X-Token: t }, fallback: { to: b%s }";
    for (String header : List.of("X-Session", "X-Jwt", "X-Hmac")) {
      assertThat(warnings(route(keys.formatted("").replace("X-Token", header)))).hasSize(1);
    }
    assertThat(warnings(route(keys.formatted(""))))
        .singleElement()
        .asString()
        .contains("does not get the route's X-Token");
    assertThat(warnings(route(keys.formatted(", set_headers: { X-Token: '' }")))).isEmpty();
  }

  @Test
  void aQueueThatNeitherKeepsNorDropsCredentialsIsAWarning() {
    String keys = "to: a, fallback: { queue: { QUEUE%s } }";
    for (String undecided : List.of("", ", keep_headers: [X-Sum, Idempotency-Key]")) {
      assertThat(warnings(route(keys.formatted(undecided))))
          .singleElement()
          .asString()
          .contains("next fallback", "keep_headers", "drop_headers");
    }
    for (String decided : List.of(", keep_headers: Authorization", ", drop_headers: '*'")) {
      assertThat(warnings(route(keys.formatted(decided)))).isEmpty();
    }
    assertThatThrownBy(
            () -> policy(route(keys.formatted(", keep_headers: Cookie, drop_headers: cookie"))))
        .hasMessageContaining("'cookie' is in 'keep_headers' too");
  }

  @Test
  void fallbacksKeepTheirOrderAndHaveDefaults() {
    Route route =
        policy(
                route(
                    "path: '/s/{id}', to: { a: 0, b: 5 }, fallback: [cache: {}, rewrite: '/b/{id}',"
                        + " to: 'http://c:1', queue: { QUEUE, keep_headers: Cookie }, respond: {}]"))
            .routes()
            .get(0);
    assertThat(route.to())
        .containsExactly(new Route.UpstreamShare("a", 0), new Route.UpstreamShare("b", 5));
    Rate pace = Rate.of(50, Duration.ofSeconds(1));
    assertThat(route.fallbacks())
        .containsExactly(
            new Fallback.Cache(Duration.ofHours(1), false, false),
            new Fallback.To("b", "/b/{id}", Map.of()),
            new Fallback.To("http://c:1", null, Map.of()),
            new Fallback.Queue(
                "amqp://u:hunter2@mq/v",
                "q",
                "q",
                true,
                List.of("cookie"),
                List.of(),
                pace,
                1_000_000,
                10,
                Redactor.NONE),
            new Fallback.Fixed(new FixedResponse(200, Map.of(), null, null)));
    assertThat(route.toString()).doesNotContain("hunter2");
    assertThat(route.maxBufferBytes()).isEqualTo(1 << 20);
  }

  @Test
  void aGroupGivesDefaultsAndHeadersMergeWhateverTheirCase() {
    List<Route> routes =
        policy(
                """
                response_headers: { X-A: top, X-B: top }
                max_buffer: 1KB
                groups:
                  g:
                    to: http://a:1
                    strip_prefix: true
                    set_headers: { Host: a.example, X-C: group }
                    response_headers: { x-a: group }
                    cors: { origins: "HTTPS://App.example:443/" }
                    maintenance: { text: soon }
                    enabled: false
                    fallback: { cache: true }
                routes:
                  heir: { path: "/api/v1/{id}/x", group: g }
                  rebel:
                    path: /b
                    methods: POST
                    group: g
                    rewrite: /c
                    set_headers: { x-c: "" }
                    cors: false
                    maintenance: false
                    enabled: true
                    fallback: []
                    max_buffer: 2KB
                """)
            .routes();
    Route heir = routes.get(0);
    assertThat(heir.transform())
        .isEqualTo(
            new RequestTransform(
                null, "/api/v1", Map.of("Host", "a.example", "X-C", "group"), true, true));
    assertThat(heir.responseHeaders()).isEqualTo(Map.of("x-a", "group", "X-B", "top"));
    assertThat(heir.cors().origins()).containsExactly("https://app.example");
    assertThat(heir.fallbacks()).hasSize(1);
    Route rebel = routes.get(1);
    assertThat(rebel.transform())
        .isEqualTo(
            new RequestTransform("/c", null, Map.of("Host", "a.example", "x-c", ""), true, true));
    assertThat(rebel.cors()).isNull();
    assertThat(rebel.fallbacks()).isEmpty();
    assertThat(routes).map(Route::enabled).containsExactly(false, true);
    assertThat(routes).map(Route::maxBufferBytes).containsExactly(1024L, 2048L);
    assertThat(routes)
        .map(Route::maintenance)
        .containsOnly(new FixedResponse(503, Map.of(), null, "soon"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          to: { a: 0, b: 0 } | no upstream has a weight above 0
          to: { a: 1, bb: 1 } | did you mean 'b'?
          to: { 'http://c': 1, 'http://c:80': 1 } | repeated, in another spelling
          path: '/{sku}', rewrite: '/{id}' | {id} is not in the route's path, which has {sku}
          path: ['/a/{id}', /b], rewrite: '/{id}' | not in one of the route's paths
          path: /a, rewrite: '/{**}' | which has no parameters
          regex: '/(.*)', rewrite: /$1 | a parameter is written {name}
          path: /a/**, rewrite: /b/** | write {**}
          rewrite: /a?b=c | has no query
          rewrite: /a/../b | dot segment
          rewrite: 'http://b/c' | name the server under 'to'
          rewrite: /a, strip_prefix: /b | cannot go with 'rewrite'
          path: /api/**, strip_prefix: /apo | no path of this route starts with '/apo'
          path: /api/**, strip_prefix: /api/* | literal segments
          path: /**, strip_prefix: true | starts with a literal segment
          path: [/a/**, /b/**], strip_prefix: true | start differently
          set_headers: { Connection: close } | frames the message
          set_headers: { Host: '' } | preserve_host
          set_headers: { A: b, a: c } | repeated, in another spelling
          response_headers: { Content-Length: 5 } | frames the message
          response_headers: { A: "b\\nC: d" } | one line
          cors: { origins: '*', credentials: true } | any site could act as a signed-in user
          cors: { origins: app.example } | SCHEME://HOST
          cors: { origins: 'https://*.example' } | only for the subdomains of one domain
          cors: true | needs 'origins'
          cors: {} | needs 'origins'
          to: a, fallback: [respond: {}, cache: {}] | never reached
          to: a, fallback: { cache: {}, respond: {} } | make a list
          to: a, fallback: [{}] | needs 'cache'
          to: a, fallback: [cache: {}, cache: { shared: true }] | one 'cache'
          to: a, fallback: [to: b, to: b] | repeats an earlier entry
          to: a, fallback: { cache: {}, set_headers: { A: b } } | it is for 'to' or 'rewrite'
          to: a, methods: POST, fallback: { cache: {} } | only responses to GET
          to: a, methods: POST, cache: true | only responses to GET
          respond: {}, cache: true | no response to cache
          to: a, cache: { ttl: 1min } | default_ttl
          to: a, methods: GET, fallback: { queue: { QUEUE } } | only writes are queued
          to: a, fallback: { queue: { QUEUE, pace: 0/s } } | nothing would be delivered
          to: a, fallback: [queue: { QUEUE }, queue: { QUEUE, pace: 1/s }] | other settings elsewhere
          to: a, path: /a, fallback: { rewrite: '/{id}' } | {id} is not in
          to: aa, fallback: { rewrite: /b } | there is no upstream
          fallback: { queue: { QUEUE } } | nowhere to deliver
          fallback: { rewrite: /b } | no upstream of its own
          """)
  void eachMistakeMakesOneError(String keys, String cause) {
    assertThat(errors(route(keys))).singleElement().asString().contains(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://u:hunter2@mq",
        "amqp://u:hunter2@x@mq",
        "amqp://u:hunter2/x@mq",
        "amqp://u:12/hunter2@mq",
        "amqp://u:hunter2 @mq",
        "amqp://u:hunter2@mq:99999",
        "amqp://u:hunter2@mq/a/b"
      })
  void aBadBrokersUrlIsRefusedWithoutBeingShown(String url) {
    assertThat(errors(route("to: a, fallback: { queue: { name: q, amqp: '" + url + "' } }")))
        .singleElement()
        .asString()
        .contains("amqp://")
        .doesNotContain("hunter2");
  }

  @Test
  void whatProbablyDoesNotDoWhatWasMeantIsAWarning() {
    assertThat(warnings(route("to: a, set_headers: { A: $remote_addr }, fallback: { to: a }")))
        .satisfiesExactly(
            warning -> assertThat(warning).contains("nginx", "write {ip}"),
            warning -> assertThat(warning).contains("has just failed"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          path: /login | path: /v1/**, strip_prefix: true, to: a | true
          path: /login | path: /v1/**, rewrite: '/{**}', to: { a: 1, b: 9 } | true
          path: '/u/{id}' | path: '/old/{name}', rewrite: '/u/{name}', to: a | true
          path: /login | path: /signin, rewrite: /login, to: a | true
          path: /login, rewrite: /auth | path: /**, to: a | true
          path: /login, host: a.example | path: /**, to: { a: 1, b: 9 } | true
          path: /login, host: a.example | path: /**, to: { a: 0, b: 9 } | false
          path: /login, host: a.example | path: /**, rewrite: '/public/{**}', to: a | false
          path: /login | path: /v1/**, strip_prefix: true, to: b | false
          path: /login, methods: POST | path: /v1/**, methods: GET, strip_prefix: true, to: a | false
          path: /v1/login, strip_prefix: /v1 | path: /v1/**, strip_prefix: true, to: a | false
          path: [/login, /v1/login], strip_prefix: /v1 | path: /v1/**, strip_prefix: true, to: a | false
          path: /** | path: /health, rewrite: /status, to: a | false
          """)
  void aWayAroundALimitIsFoundThroughRewritesAndSplits(String limited, String lax, boolean warns) {
    String keys = limited + ", to: a, limits: { l: { rate: 1/s } } }, lax: { " + lax;
    assertThat(warnings(route(keys)))
        .hasSize(warns ? 1 : 0)
        .allMatch(warning -> warning.contains("through route 'lax', without the limit 'r/l'"));
  }
}
