package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.Door.Get;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.AttemptResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary traffic is 20 requests a second from 200 addresses, and a window is 12 s. */
class SurgeTest {
  private static final String SURGE = "rate: 40/s, surge: { rate: 120/s, window: 12s }";

  private record Stream(int perSecond, Supplier<Get> requests) {}

  private final Random random = new Random(5);
  private final Stream ordinary = crowd(20, 200);
  private final Stream sale = crowd(130, 5000);
  private Door door;
  private Consumer<Call> upstream = call -> answer(call, random.nextInt(200) == 0 ? 500 : 200, 20);

  private static String policy(String route, String limit) {
    return "upstreams: { shop: { servers: ['http://127.0.0.1:9'], concurrency: 5 } }\n"
        + "routes: { api: { path: /**, to: shop, %s limits: { l: { %s } } } }"
            .formatted(route, limit);
  }

  private void settle(String route, String limit) {
    door = new Door(Door.Answers.AT_ONCE, policy(route, limit));
    run(60, ordinary);
  }

  private void startSale(String route, String limit) {
    settle(route, limit);
    run(16, ordinary, sale);
    assertThat(level()).isEqualTo(3);
  }

  private Stream crowd(int perSecond, int clients) {
    return new Stream(
        perSecond,
        () -> {
          int client = random.nextInt(clients);
          return get("/").from("10.0." + client / 250 + "." + client % 250);
        });
  }

  /** Latencies are spread widely about their median. */
  private void answer(Call call, int status, double millis) {
    long nanos = (long) (millis * 1e6 * Math.exp(random.nextGaussian() * 0.7));
    call.ticket.attemptEnded(AttemptResult.response(status, nanos), door.nanos());
    call.ticket.finish(status, door.nanos());
  }

  /** Gives how many passed in a second, on average. */
  private double run(int seconds, Stream... streams) {
    List<Stream> draws = new ArrayList<>();
    for (Stream stream : streams) {
      draws.addAll(Collections.nCopies(stream.perSecond(), stream));
    }
    int passed = 0;
    for (int i = 0; i < seconds * draws.size(); i++) {
      door.pass(Duration.ofSeconds(1).dividedBy(draws.size()));
      Call call = door.send(draws.get(random.nextInt(draws.size())).requests().get());
      if (call.forwarded()) {
        passed++;
        upstream.accept(call);
      }
    }
    return (double) passed / seconds;
  }

  private double level() {
    return door.limit("api/l").scale().level(door.nanos());
  }

  private List<String> news() {
    return door.warnings.stream().filter(line -> line.startsWith("the surge")).toList();
  }

  @Test
  void aSaleGetsTheLooserRateForAsLongAsItLasts() {
    startSale("", SURGE);
    assertThat(run(600, ordinary, sale)).isBetween(110.0, 120.0);
    assertThat(door.send(get("/")).answer(200).ticket.decision().rateAt(0).burst()).isEqualTo(120);
    run(16, ordinary);
    assertThat(door.send(get("/")).ticket.decision().rateAt(0).burst()).isEqualTo(40);
    assertThat(news()).hasSize(2);
    assertThat(news().get(0)).startsWith("the surge of limit api/l has started: traffic from many");
    assertThat(news().get(1)).contains("has ended: traffic from many clients has fallen to");
  }

  @Test
  void theUsualClientsSendingMoreAreASaleToo() {
    settle("", SURGE);
    run(16, crowd(80, 200));
    assertThat(level()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"one", "sixteen", "header", "/64", "/48"})
  void aFloodFromAFewOnTopOfOrdinaryTrafficLoosensNothingAndHidesNoLaterSale(String kind) {
    settle("", SURGE);
    Supplier<Get> attacker =
        () ->
            switch (kind) {
              case "one" -> get("/");
              case "sixteen" -> get("/").from("198.51.100." + random.nextInt(16));
              case "header" ->
                  get(
                      "/",
                      "x-forwarded-for:10.1.1." + random.nextInt(250),
                      "x-user:" + random.nextInt());
              case "/64" -> get("/").from("2001:db8:1:1::%x".formatted(random.nextInt(65536)));
              default -> get("/").from("2001:db8:1:%x::1".formatted(random.nextInt(65536)));
            };
    assertThat(run(120, ordinary, new Stream(400, attacker))).isLessThanOrEqualTo(40.5);
    assertThat(news()).isEmpty();
    run(16, crowd(80, 5000));
    assertThat(level()).isEqualTo(3);
  }

  @Test
  void aFewClientsCannotProlongASurge() {
    startSale("", SURGE);
    run(16, ordinary, crowd(500, 10));
    assertThat(level()).isEqualTo(1);
  }

  @Test
  void thereIsNoVerdictBeforeThereIsAMean() {
    door = new Door(Door.Answers.AT_ONCE, policy("", SURGE));
    run(12, ordinary);
    run(20, sale);
    assertThat(news()).isEmpty();
  }

  @Test
  void aCrowdThatStaysBecomesTheMean() {
    settle("", SURGE.replace("12s", "1s"));
    run(200, crowd(200, 5000));
    assertThat(level()).isEqualTo(3);
    run(100, crowd(200, 5000));
    assertThat(level()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 429})
  void failuresEndItWithinTwoSeconds(int status) {
    startSale("", SURGE);
    upstream = call -> answer(call, random.nextInt(4) == 0 ? status : 200, 20);
    run(2, sale);
    assertThat(news()).last().asString().contains("has ended").endsWith("% of calls fail");
  }

  @Test
  void swollenLatencyEndsItAndIsNotLearnt() {
    startSale("", SURGE);
    upstream = call -> answer(call, 200, 90);
    run(2, sale);
    assertThat(news()).last().asString().endsWith("latency is over twice the usual");
    run(200, sale);
    assertThat(news()).hasSize(2);
  }

  @Test
  void anUpstreamThatHangsEndsIt() {
    startSale("", SURGE);
    upstream = Call::hangUp;
    run(8, sale);
    assertThat(news()).last().asString().endsWith("the upstream has stopped responding");
  }

  @Test
  void sheddingEndsIt() {
    startSale("", SURGE);
    upstream = call -> {};
    run(3, sale);
    assertThat(news()).last().asString().endsWith("an upstream of route api is shedding load");
  }

  @Test
  void anOpenBreakerEndsIt() {
    startSale("breaker: { open_when: [{ consecutive_failures: 3 }] },", SURGE);
    upstream = call -> answer(call, 500, 20);
    run(2, sale);
    assertThat(news()).last().asString().endsWith("the breaker of route api is not closed");
  }

  @Test
  void anUpstreamThatEachSurgeHurtsIsTriedEverMoreRarely() {
    startSale("", SURGE);
    upstream = call -> answer(call, call.ticket.decision().rateAt(0).count() > 40 ? 503 : 200, 20);
    run(200, sale);
    // The rests are 12, 24, 48 and 96 s.
    assertThat(news()).filteredOn(line -> line.contains("has started")).hasSize(5);
  }

  @Test
  void plansWeightsAndBurstsGrowInProportion() {
    String limit =
        "per: client, burst: 10, plans: { vip: 1000/h, banned: 0/s, staff: unlimited }, ";
    String clients =
        """

        clients:
          from: header:X-User
          known: { a: { plan: vip, weight: 2 }, b: { plan: banned }, c: { plan: staff } }
        """;
    door = new Door(Door.Answers.AT_ONCE, policy("", limit + SURGE) + clients);
    run(60, ordinary);
    run(16, sale);
    assertThat(door.passes(100)).isEqualTo(30);
    assertThat(door.send(get("/", "x-user:a")).ticket.decision().rateAt(0).count()).isEqualTo(6000);
    assertThat(door.send(get("/", "x-user:b")).refused()).isTrue();
    assertThat(door.send(get("/", "x-user:c")).ticket.decision().appliedLimits()).isZero();
  }

  @Test
  void inShadowItChangesOnlyWhatIsReported() {
    startSale("", SURGE + ", mode: shadow");
    long before = door.limit("api/l").decisions(CompiledLimit.LimitOutcome.SHADOW_REFUSED);
    assertThat(run(10, sale, ordinary)).isEqualTo(150);
    assertThat(door.limit("api/l").decisions(CompiledLimit.LimitOutcome.SHADOW_REFUSED) - before)
        .isBetween(280L, 340L);
  }

  @Test
  void itFollowsItsLimitThroughReloads() {
    startSale("", SURGE);
    door.load(policy("", "rate: 40/s, surge: { rate: 4800/min, window: 24s }"));
    assertThat(run(60, sale)).isBetween(72.0, 81.0);
    assertThat(news()).hasSize(1);
    door.load(policy("", "rate: 40/s"));
    assertThat(door.limit("api/l").scale()).isNull();
    assertThat(news()).last().asString().endsWith("the policy no longer has it");
  }
}
