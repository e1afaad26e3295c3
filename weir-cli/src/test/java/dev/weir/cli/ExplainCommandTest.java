package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ExplainCommandTest {
  private static final String POLICY =
      """
      listen: 8080
      trusted_proxies: [10.0.0.0/24]
      clients:
        from: [api_key:X-Api-Key, header:X-User]
        known:
          acme: { api_keys: ["${ACME_KEY}"], plan: vip, weight: 2 }
      limits:
        per-ip: { per: ip, rate: 100/min, unless: { ips: [10.8.0.0/16] } }
      routes:
        stock:
          path: /stock/{sku}
          methods: [GET]
          to: http://127.0.0.1:9000
          limits:
            quota: { per: client, rate: 1000/h, plans: { vip: 5000/h } }
            item: { per: [param:sku, method], rate: 5/10s, burst: 50, wait: 200ms, mode: shadow }
          breaker:
            window: 100 calls
            failure_on: [404, 420-429, 5xx]
            open_when: [{ error_rate: 33.3%, for: 5min }, { slow_rate: 50%, slow: 1s }]
        hook:
          path: /hook/${HOOK}
          to: ${BACKEND}
          limits:
            sender: { per: [query:token, cookie:id, header:X-Token], in_flight: 2, missing: refuse }
        status:
          host: status.example
          path: /**
          respond: { status: 204 }
      """;
  private static final Map<String, String> ENV =
      Map.of("ACME_KEY", "secret-key", "HOOK", "secret-path", "BACKEND", "http://secret.example");

  private Path file;

  @BeforeEach
  void writePolicy(@TempDir Path folder) throws IOException {
    file = Files.writeString(folder.resolve("weir.yaml"), POLICY);
  }

  @Test
  void itShowsTheConcurrencyAndThePriority() throws IOException {
    Files.writeString(
        file,
        """
        clients: { from: header:X-User, known: { acme: { priority: 1 } } }
        upstreams:
          shop: { servers: "http://a:1", concurrency: { max: 500 }, load: { metric: cpu, above: 0.8 } }
          next: { servers: "http://b:1", concurrency: 20 }
        routes: { pay: { to: shop, priority: 2, fallback: [{ to: next }] } }
        """);
    assertThat(explain("GET", "/", "-H", "X-User: acme").out())
        .contains(
            """
            overload:
              concurrency: adaptive, from 1 to 500
              load: cut to 50% every 5s while cpu is above 0.8
              priority: 3
              priority from: the route's 2 and the client's 1
            """,
            "concurrency: at most 20");
  }

  @Test
  void itLeavesABodysKeyAndACallsRealCostOpen() throws IOException {
    Files.writeString(
        file,
        """
        routes: { chat: { path: /chat, to: "http://a:1" } }
        limits:
          tokens:
            per: body:/user
            missing: refuse
            rate: 1000/h
            cost: { reserve: 200, settle: "json:/usage/total" }
        """);
    assertThat(explain("POST", "/chat").out())
        .contains("the body decides its key", "read from the body")
        .contains("reserve: 200", "settle: json:/usage/total")
        .doesNotContain("refused");
  }

  @Test
  void itTellsWhereARequestGoesAndWhatAnswersInItsPlaceButNoSecret() throws IOException {
    Files.writeString(
        file,
        """
        upstreams: { shop: { servers: "http://a:1" }, next: { servers: "http://b:1" } }
        routes:
          stock:
            path: /stock/{sku}
            to: { shop: 0, next: 5 }
            rewrite: /v2/{sku}
            set_headers: { Authorization: "Bearer ${ACME_KEY}", X-Token: secret-text, Cookie: "" }
            fallback:
              - cache: { max_age: 5min }
              - { to: "${BACKEND}", rewrite: "/${HOOK}/{sku}" }
              - queue: { amqp: "amqp://u:secret-word@mq", name: stock }
              - respond: { status: 204 }
        """);
    assertThat(explain("PUT", "/stock/A1?token=secret-query").out())
        .doesNotContain("secret")
        .endsWith(
            """
            split:
              - upstream: shop
                weight: 0
                this caller: no
              - upstream: next
                weight: 5
                this caller: yes
            upstream request:
              path: /v2/A1
              preserve host: yes
              set headers:
                - Authorization is set to Bearer ${ACME_KEY}
                - X-Token is set
                - Cookie is removed
            fallbacks:
              - kind: cache
                max age: 5min
                shared: no
              - kind: upstream
                to: ${BACKEND}
                path: /${HOOK}/{sku}
                set headers:
                  - Authorization is removed
                  - X-Token is removed
              - kind: queue
                name: stock
                redeliver: yes
                pace: 50/s
              - kind: respond
                status: 204
            outcome: forwarded to next
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          enabled: false | 503: the route is off
          enabled: false, fallback: { respond: {} } | left to the fallbacks: the route is off
          maintenance: { status: 200 } | 200: under maintenance
          regex: '/a(?<x>.*)', rewrite: '/{x}' | 400: a rewrite of this path would hold a dot segment
          """)
  void itTellsWhatKeepsARequestFromTheUpstream(String keys, String outcome) throws IOException {
    Files.writeString(file, "routes: { a: { to: 'http://a:1', " + keys + " } }");
    assertThat(explain("GET", "/a..").out()).endsWith("outcome: " + outcome + "\n");
  }

  @Test
  void groupsCacheIsShownForTheRoutesThatTakeIt() throws IOException {
    Files.writeString(
        file,
        """
        groups: { g: { to: 'http://a:1', cache: { default_ttl: 30s } } }
        routes:
          a: { path: /a, group: g }
          off: { path: /off, group: g, cache: false }
          own: { path: /own, group: g, respond: { text: own } }
        """);
    assertThat(explain("GET", "/a").out()).containsSubsequence("cache:", "default", "30s");
    assertThat(explain("GET", "/off").out() + explain("GET", "/own").out())
        .doesNotContain("cache:");
  }

  @Test
  void aPreflightIsAnsweredEvenUnderMaintenance() throws IOException {
    Files.writeString(file, "routes: { a: { cors: { origins: '*' }, maintenance: true } }");
    assertThat(
            explain(
                    "OPTIONS",
                    "/",
                    "-H",
                    "Origin: http://a",
                    "-H",
                    "Access-Control-Request-Method: PUT")
                .out())
        .endsWith("outcome: a preflight that Weir responds to itself\n");
  }

  @Test
  void aPreflightMeetsItsOwnLimit() {
    String origin = "Origin: https://app.example";
    Run run =
        explain(
            "OPTIONS",
            "/hook/secret-path",
            "-H",
            origin,
            "-H",
            "Access-Control-Request-Method: PUT");
    assertThat(run.out()).contains("preflight: yes", "name: /preflights").doesNotContain("per-ip");
  }

  @Test
  void itTellsTheWholeWayOfARequest() {
    Run run = explain("get", "//stock/A1", "-H", "X-Api-Key: secret-key", "--ip", "10.8.0.1");
    assertThat(run.status()).isZero();
    assertThat(run.out())
        .isEqualTo(
            """
            method: GET
            path: /stock/A1
            address: 10.8.0.1
            address from: the connection
            client: acme
            route: stock
            why: no other route matches
            other routes:
              - name: status
                why not: it is for another host
            limits:
              - name: per-ip
                applies: no
                why: its unless holds
              - name: stock/quota
                applies: yes
                why: it has no conditions
                algorithm: sliding-window
                rate: 10000/h
                rate from: the rate of plan vip, times a weight of 2
                key: client = acme
              - name: stock/item
                applies: yes
                why: it has no conditions
                mode: shadow
                algorithm: token-bucket
                rate: 5/10s
                burst: 50
                rate from: the limit's rate
                wait: 200ms
                key: param:sku = a1; method = GET
            breaker:
              window: 100 calls
              min calls: 20
              failure on: 404, 420-429, 5xx
              open when:
                - error_rate: 33.3%, for: 5min
                - slow_rate: 50%, slow: 1s
              open for: 1min
              probes: 1
              close after: 3
            outcome: within its limits, forwarded to http://127.0.0.1:9000
            """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POST | /stock/1                         | within its limits, 404: no route matches
          GET  | /stock/..;/1                     | 400:
          GET  | /hook/secret-path                | refused: it lacks the key of hook/sender
          GET  | https://Status.example:8443/#top | within its limits, Weir responds with 204
          GET  | status.example?next=http://a     | within its limits, Weir responds with 204
          """)
  void itEndsWithTheOutcome(String method, String url, String outcome) {
    assertThat(json(method, url).get("outcome").asString()).startsWith(outcome);
  }

  @Test
  void aHostHeaderGoesBeforeTheUrl() {
    JsonNode found = json("GET", "http://localhost/", "-H", "host:status.example");
    assertThat(found.get("route").asString()).isEqualTo("status");
    assertThat(found.get("breaker").isNull()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.5, 2001:db8::7, ip = 2001:db8::/64, sent by the trusted proxy 10.0.0.5",
    "10.1.0.5, 10.1.0.5, ip = 10.1.0.5, read only from trusted_proxies"
  })
  void itSaysWhereTheAddressCameFrom(String peer, String address, String key, String from) {
    JsonNode found = json("GET", "/stock/1", "--ip", peer, "-H", "X-Forwarded-For: 2001:db8::7");
    assertThat(found.get("address").asString()).isEqualTo(address);
    assertThat(found.get("address_from").asString()).contains(from);
    assertThat(found.at("/limits/0/key").asString()).isEqualTo(key);
  }

  @Test
  void noSecretOfThePolicyOrTheRequestIsShown() {
    String[] request = {
      "POST",
      "http://me:secret@localhost/hook/secret-path?token=secret",
      "-HCookie: id=secret",
      "-HX-Token: secret",
      "-HX-User: secret",
      "-HX-Api-Key: secret-but-wrong"
    };
    for (String shown : new String[] {explain(request).toString(), json(request).toString()}) {
      assertThat(shown)
          .contains(
              "/hook/${HOOK}", "forwarded to ${BACKEND}", "query:token = sha256:", "2 at once")
          .doesNotContain("secret");
    }
  }

  @Test
  void aPathCannotSteerTheTerminal() {
    assertThat(explain("GET", "/stock/%E2%80%AEé").out()).contains("path: /stock/\\u202eé");
  }

  @ParameterizedTest
  @CsvSource({
    "/a, GET, --json, METHOD",
    "GET, ftp://a/, --json, URL",
    "GET, /, -Hsecret, Name: value",
    "GET, /, --ip=shop.example, not an IP address"
  })
  void aRequestThatCannotBeReadIsBadUsage(String method, String url, String option, String cause) {
    Run run = explain(method, url, option);
    assertThat(run).matches(r -> r.status() == 2 && r.out().isEmpty());
    assertThat(run.err()).contains(cause).doesNotContain("secret");
  }

  private JsonNode json(String... args) {
    String[] all = Stream.concat(Stream.of(args), Stream.of("--json")).toArray(String[]::new);
    return new JsonMapper().readTree(explain(all).out());
  }

  private Run explain(String... args) {
    Stream<String> all = Stream.concat(Stream.of("explain", file.toString()), Stream.of(args));
    return Run.weir(new byte[0], ENV, all.toArray(String[]::new));
  }

  @Test
  void itTellsWhichAccessRuleRefuses() throws IOException {
    Files.writeString(
        file,
        """
    clients: { from: api_key:X-Key, known: { a: { api_keys: [key-0123456789abcdef] } } }
    deny: { ips: [203.0.113.0/24] }
    routes: { api: { to: 'http://a:1', auth: api_key } }
    """);

    assertThat(explain("GET", "/").out())
        .contains("auth: api_key", "401: api/auth refuses it (no credentials)");
    assertThat(explain("GET", "/", "--ip", "203.0.113.1").out())
        .contains("403: deny refuses it (ips)");
    assertThat(explain("GET", "/", "-H", "X-Key: key-0123456789abcdef").out())
        .contains("forwarded to");
  }

  @Test
  void itTellsOfASurgeAndAWarmUp() throws IOException {
    Files.writeString(
        file,
        "routes: { a: { to: 'http://a:1', limits: { l: { rate: 5/s, surge: 20/s, warm_up: 30s } } } }");
    assertThat(explain("GET", "/").out())
        .contains("20/s instead of 5/s, while many clients send 3x the mean")
        .containsPattern("warm.up.*30s");
  }
}
