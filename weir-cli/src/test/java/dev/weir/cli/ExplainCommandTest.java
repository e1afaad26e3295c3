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
          POST | /stock/1                         | 404: no route matches
          GET  | /stock/..;/1                     | 400:
          GET  | /hook/secret-path                | refused: it lacks the key of hook/sender
          GET  | https://Status.example:8443/#top | within its limits, answered by Weir with 204
          GET  | status.example?next=http://a     | within its limits, answered by Weir with 204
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
}
