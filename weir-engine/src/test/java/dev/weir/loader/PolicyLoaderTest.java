package dev.weir.loader;

import static dev.weir.loader.Policies.limit;
import static dev.weir.loader.Policies.policy;
import static dev.weir.loader.Policies.resource;
import static dev.weir.loader.Policies.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.weir.breaker.BreakerSettings;
import dev.weir.breaker.BreakerTrigger;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.RateOverride;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.policy.TelemetrySettings;
import dev.weir.policy.TlsSettings;
import dev.weir.policy.TrustedProxies;
import dev.weir.policy.Upstream;
import dev.weir.request.IpNetwork;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyLoaderTest {
  private static final Policy SHOP = policy(resource("shop.yaml"));

  private static Route route(Policy policy, String name) {
    return policy.routes().stream()
        .filter(route -> route.name().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static Duration seconds(long seconds) {
    return Duration.ofSeconds(seconds);
  }

  @Test
  void whatIsLeftOutHasItsDefault() {
    Policy policy = policy("routes: { api: { to: 'http://backend' } }");
    assertThat(policy.server())
        .isEqualTo(
            new ServerSettings(
                List.of(
                    new ServerSettings.ListenerSettings(
                        new Endpoint("0.0.0.0", 8080), List.of(), false)),
                0,
                ServerSettings.Transport.AUTO,
                new ServerSettings.AdminSettings(new Endpoint("127.0.0.1", 9901), false, null),
                null,
                new ServerSettings.ShutdownSettings(Duration.ZERO, seconds(20)),
                new ServerSettings.ClientTimeouts(seconds(10), seconds(60), seconds(75)),
                64 << 10,
                50_000,
                256,
                Set.of(ServerSettings.HeaderStyle.X_RATELIMIT),
                null,
                new TelemetrySettings(null, null, null),
                null));
    assertThat(policy.maxKeys()).isEqualTo(1_000_000);
    assertThat(policy.routes().get(0).maxBodyBytes()).isEqualTo(100 << 20);
    assertThat(policy.trustedProxies()).isEqualTo(TrustedProxies.NONE);
    assertThat(policy.upstreams().values())
        .containsExactly(
            new Upstream(
                "http://backend",
                List.of(
                    new Upstream.Server(
                        new Upstream.Url(false, "backend", 80), "http://backend", false, 1, false)),
                null,
                new Upstream.Timeouts(seconds(5), seconds(30), seconds(60)),
                new Upstream.EjectionSettings(3, seconds(30)),
                null,
                seconds(5),
                new Upstream.Retries(1, 0.1),
                new Upstream.Connections(Integer.MAX_VALUE, 10_000),
                Upstream.HttpVersionChoice.AUTO,
                new TlsSettings.UpstreamTlsSettings(null, null, null, null, true),
                new Upstream.Dns(List.of(), null, seconds(30)),
                null,
                null));
    assertThat(policy.routes().get(0).conditions().paths()).isEmpty();
    assertThat(policy.routes().get(0).breaker()).isNull();
  }

  @Test
  void theTopLevelIsReadAsWritten() {
    assertThat(SHOP.server())
        .isEqualTo(
            new ServerSettings(
                List.of(
                    new ServerSettings.ListenerSettings(
                        new Endpoint("0.0.0.0", 8080), List.of(), false),
                    new ServerSettings.ListenerSettings(
                        new Endpoint("::1", 8443), List.of(), false)),
                4,
                ServerSettings.Transport.EPOLL,
                new ServerSettings.AdminSettings(
                    new Endpoint("127.0.0.1", 9902), true, "local-only"),
                null,
                new ServerSettings.ShutdownSettings(seconds(5), seconds(25)),
                new ServerSettings.ClientTimeouts(seconds(5), seconds(30), seconds(120)),
                32 << 10,
                2000,
                256,
                Set.of(ServerSettings.HeaderStyle.values()),
                null,
                new TelemetrySettings(null, null, null),
                null));
    assertThat(SHOP.trustedProxies().networks()).containsExactly(IpNetwork.parse("10.0.0.0/24"));
    assertThat(SHOP.upstreams().get("shop").servers())
        .extracting(Upstream.Server::url)
        .containsExactly(
            new Upstream.Url(false, "10.0.1.1", 8000),
            new Upstream.Url(false, "shop.internal", 80));
    assertThat(warnings(resource("shop.yaml"))).isEmpty();
  }

  @Test
  void partsOfTheServerCanBeSwitchedOff() {
    Policy policy =
        policy("{ admin: false, rate_limit_headers: [], trusted_proxies: { hops: 2 } }");
    assertThat(policy.server().admin()).isNull();
    assertThat(policy.server().rateLimitHeaders()).isEmpty();
    assertThat(policy.trustedProxies()).isEqualTo(new TrustedProxies(List.of(), 2));
  }

  @Test
  void theHashIsTheTextsSha256() {
    assertThat(policy("{}").hash())
        .isEqualTo("44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rate: 100/min | SLIDING_WINDOW | 100
          rate: 100/24h | SLIDING_WINDOW | 100
          rate: 1/30day | SLIDING_WINDOW | 1
          rate: 100/day | FIXED_WINDOW | 100
          rate: 100/1 day | FIXED_WINDOW | 100
          rate: 100/month | FIXED_WINDOW | 100
          rate: 100/day, burst: 7 | TOKEN_BUCKET | 7
          rate: 100/s, wait: 1s | TOKEN_BUCKET | 100
          rate: 100/s, wait: 1s, algorithm: leaky-bucket, cost: 5 | LEAKY_BUCKET | 1
          rate: 100/day, algorithm: sliding-window | SLIDING_WINDOW | 100
          in_flight: 4 | IN_FLIGHT | 4
          """)
  void theKeysChooseTheAlgorithmAndTheBurst(String keys, Algorithm algorithm, long burst) {
    assertThat(limit(keys).algorithm()).isEqualTo(algorithm);
    assertThat(limit(keys).rate().burst()).isEqualTo(burst);
  }

  @Test
  void aPlansBurstIsItsOwnCountUnlessItGivesOne() {
    Period second = Period.of(seconds(1));
    assertThat(
            limit(
                    "rate: 5/s, burst: 2, plans: { a: 9/s, b: { rate: 9/s, burst: 3 }, c: unlimited, d: 0/s }")
                .plans())
        .containsExactly(
            entry("a", new RateOverride(new Rate(9, second, 9))),
            entry("b", new RateOverride(new Rate(9, second, 3))),
            entry("c", RateOverride.UNLIMITED),
            entry("d", new RateOverride(new Rate(0, second, 0))));
    assertThat(limit("rate: 5/s, algorithm: leaky-bucket, wait: 1s, plans: { a: 9/s }").plans())
        .containsExactly(entry("a", new RateOverride(new Rate(9, second, 1))));
    assertThat(limit("in_flight: 1, plans: { a: 6 }").plans())
        .containsExactly(entry("a", new RateOverride(Rate.inFlight(6))));
  }

  @Test
  void aLimitIsReadAsWritten() {
    Limit limit =
        limit(
            "rate: 5/day, timezone: Asia/Tokyo, per: [ip, header:X-A], missing: skip, cost: 2,"
                + " charge_on: [401, 5xx], mode: shadow, when: { methods: post }, unless: { path: /a }, refusal: { status: 503 }");
    assertThat(limit.timezone()).isEqualTo(ZoneId.of("Asia/Tokyo"));
    assertThat(limit.per())
        .containsExactly(
            new RequestAttribute(RequestAttribute.AttributeKind.IP, ""),
            new RequestAttribute(RequestAttribute.AttributeKind.HEADER, "X-A"));
    assertThat(limit.missing()).isEqualTo(Limit.OnMissingKey.SKIP);
    assertThat(limit.cost()).isEqualTo(2);
    assertThat(limit.chargeOn().ranges())
        .containsExactly(
            new HttpStatusSet.StatusRange(401, 401), new HttpStatusSet.StatusRange(500, 599));
    assertThat(limit.shadow()).isTrue();
    assertThat(limit.when().methods()).containsExactly("POST");
    assertThat(limit.unless().paths()).containsExactly("/a");
    assertThat(limit.refusal()).isEqualTo(new FixedResponse(503, Map.of(), null, null));
  }

  @Test
  void aRouteMeetsTheLimitsOfAllThreeLevelsLessThoseItSkips() {
    assertThat(route(SHOP, "orders").limits())
        .extracting(Limit::fullName)
        .containsExactly("total", "per-ip", "quota", "writes/all", "orders/daily");
    assertThat(route(SHOP, "health").limits()).extracting(Limit::fullName).containsExactly("total");
  }

  @Test
  void aRoutesOwnKeysGoBeforeItsGroups() {
    Policy policy =
        policy(
            """
        refusal: { status: 420 }
        limits: { top: { rate: 1/s } }
        groups:
          g:
            to: http://a:1
            breaker: {}
            max_body: 1KB
            methods: GET
            headers: { X-A: 1 }
            labels: { team: a, tier: a }
            refusal: { status: 421 }
            skip_limits: top
            limits: { all: { rate: 1/s } }
        routes:
          heir: { path: /heir, group: g }
          rebel:
            path: /rebel
            group: g
            respond: { text: hi }
            breaker: false
            max_body: 2KB
            methods: POST
            headers: { X-B: 2 }
            labels: { tier: b }
            refusal: { status: 422 }
            skip_limits: all
          loner: { path: /loner }
        """);
    Route heir = route(policy, "heir");
    assertThat(heir.to()).containsExactly(new Route.UpstreamShare("http://a:1", 1));
    assertThat(heir.breaker()).isNotNull();
    assertThat(heir.conditions().methods()).containsExactly("GET");
    assertThat(heir.limits()).extracting(Limit::fullName).containsExactly("g/all");
    Route rebel = route(policy, "rebel");
    assertThat(rebel.to()).isEmpty();
    assertThat(rebel.respond()).isEqualTo(new FixedResponse(200, Map.of(), null, "hi"));
    assertThat(rebel.breaker()).isNull();
    assertThat(rebel.conditions().methods()).containsExactly("POST");
    assertThat(rebel.conditions().headers()).containsOnlyKeys("x-a", "x-b");
    assertThat(rebel.labels()).containsExactly(entry("team", "a"), entry("tier", "b"));
    assertThat(rebel.limits()).extracting(Limit::fullName).containsExactly("top");
    assertThat(policy.routes())
        .extracting(route -> route.refusal().status())
        .containsExactly(421, 422, 420);
    assertThat(policy.routes())
        .extracting(Route::maxBodyBytes)
        .containsExactly(1024L, 2048L, 100L << 20);
  }

  @Test
  void spellingsOfOneUrlShareAnUpstream() {
    Policy policy =
        policy("routes: { a: { path: /a, to: 'http://x' }, b: { to: 'HTTP://X:80/' } }");
    assertThat(policy.upstreams()).containsOnlyKeys("http://x");
    assertThat(policy.routes())
        .flatExtracting(Route::to)
        .extracting(Route.UpstreamShare::upstream)
        .containsOnly("http://x");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "true"})
  void aBreakerHasDefaults(String value) {
    BreakerTrigger half =
        new BreakerTrigger(0, 0.5, 0, 0, Duration.ZERO, Duration.ZERO, Duration.ZERO);
    BreakerSettings settings =
        new BreakerSettings(
            new BreakerSettings.TimeWindow(seconds(60)), 20, List.of(half), seconds(60), 1, 3);
    assertThat(breaker(value))
        .isEqualTo(new BreakerPolicy(settings, HttpStatusSet.SERVER_ERRORS, null));
  }

  @Test
  void aSmallWindowLowersTheDefaultOfMinCalls() {
    assertThat(breaker("{ window: 5 calls }").settings().minCalls()).isEqualTo(5);
  }

  @Test
  void aBreakersForAndSmoothingAreDefaultsOfItsEntries() {
    Duration none = Duration.ZERO;
    assertThat(
            breaker(
                    "{ for: 5s, smoothing: 0.3, open_when: [{ error_rate: 40% }, { consecutive_failures: 5, for: 0s },"
                        + " { error_rate: 7%, smoothing: 1, slow_rate: 50%, slow: 1s, mean_latency: 2s }] }")
                .settings()
                .openWhen())
        .containsExactly(
            new BreakerTrigger(0, 0.4, 0.3, 0, none, none, seconds(5)),
            new BreakerTrigger(5, 0, 0, 0, none, none, none),
            new BreakerTrigger(0, 0.07, 1, 0.5, seconds(1), seconds(2), seconds(5)));
  }

  private static BreakerPolicy breaker(String value) {
    return policy("routes: { a: { breaker: " + value + " } }").routes().get(0).breaker();
  }

  @Test
  void aPlainApiKeyIsKeptOnlyAsItsHash() {
    Policy policy = policy("clients: { from: api_key:K, known: { a: { api_keys: test } } }");
    assertThat(policy.clients().known().get("a").apiKeyHashes())
        .containsExactly("9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08");
  }

  @Test
  void aClientHasItsOwnRatesByFullName() {
    ClientSettings.KnownClient acme = SHOP.clients().known().get("acme");
    assertThat(acme.plan()).isEqualTo("vip");
    assertThat(acme.weight()).isEqualTo(1.5);
    assertThat(acme.rates())
        .containsExactly(
            entry("quota", new RateOverride(Rate.of(9000, Duration.ofHours(1)))),
            entry("chat/open", new RateOverride(Rate.inFlight(8))));
  }

  @Test
  void aJsonBodyKeepsItsTypesAndItsDigits() {
    Policy policy =
        policy(
            "routes: { a: { respond: { json: [1.10, '1', !!str 2, True, no, ~, \"a\\\"\\n\", { b: }] } } }");
    assertThat(policy.routes().get(0).respond().json())
        .isEqualTo("[1.10,\"1\",\"2\",true,\"no\",null,\"a\\\"\\n\",{\"b\":null}]");
  }

  @Test
  void tenThousandRoutesLoad() {
    StringBuilder text = new StringBuilder("routes:\n");
    for (int i = 0; i < 10_000; i++) {
      text.append(
          "  r%d: { path: '/r%<d/{id}', to: 'http://a:1', limits: { l: { rate: 1/s } } }\n"
              .formatted(i));
    }
    assertThat(policy(text.toString()).routes()).hasSize(10_000);
  }
}
