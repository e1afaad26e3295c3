package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.CompiledLimit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WarmUpTest {
  private static Door door(String limit) {
    return new Door(Door.Answers.AT_ONCE, Door.limits("l: { " + limit + " }"));
  }

  /** How many pass in a second of 500 requests. */
  private static int second(Door door, String path) {
    int passed = 0;
    for (int i = 0; i < 500; i++) {
      passed += door.passes(1, get(path));
      door.pass(ofMillis(2));
    }
    return passed;
  }

  @ParameterizedTest
  @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
  void theRateRisesEvenlyFromATenth(String algorithm) {
    Door door = door("rate: 100/s, warm_up: 10s, algorithm: " + algorithm);
    for (int second = 0; second < 10; second++) {
      assertThat(second(door, "/")).isBetween(10 + 9 * second, 35 + 9 * second);
    }
    second(door, "/");
    assertThat(second(door, "/")).isBetween(98, 101);
  }

  @Test
  void theBurstIsColdTooAndHeadersSaySo() {
    Door door = door("rate: 10/s, burst: 200, warm_up: 10s");
    Ticket first = door.send(get("/")).ticket;
    assertThat(first.decision().rateAt(first.decision().tightest()).burst()).isEqualTo(20);
    assertThat(first.decision().remainingAt(first.decision().tightest())).isEqualTo(19);
    assertThat(door.passes(200)).isEqualTo(19);
  }

  @Test
  void aCostlyRequestStillFits() {
    assertThat(door("rate: 100/s, cost: 60, warm_up: 10s").passes(5)).isEqualTo(1);
  }

  @Test
  void aPauseMakesItColdButNeitherSpendsNorRenewsAQuota() {
    Door door = door("rate: 1000/h, warm_up: 10s");
    for (int round = 0; round < 10; round++) {
      assertThat(door.passes(500)).isEqualTo(100);
      door.pass(ofSeconds(12));
    }
    assertThat(door.passes(500)).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"100/h", "20/s", "100/day", "30/min, burst: 40", "20/min, burst: 20, wait: 3s"})
  void aClientWhoObeysRetryAfterPasses(String rate) {
    Door door = door("warm_up: 20s, rate: " + rate);
    Random random = new Random(1);
    for (int round = 0; round < 100; round++) {
      door.pass(ofMillis(random.nextInt(round % 10 == 0 ? 90_000 : 2000)));
      Call call = door.send(get("/"));
      while (!call.refused()) {
        call = door.send(get("/"));
      }
      if (!call.refusers().contains("api/l")) {
        assertThat(call.ticket.decision().retryAfterSeconds()).isBetween(1L, 20L);
        assertThat(call.ticket.decision().resetNanosAt(1))
            .isLessThanOrEqualTo(ofSeconds(20).toNanos());
      }
      door.pass(ofSeconds(call.ticket.decision().retryAfterSeconds()));
      assertThat(door.send(get("/")).refused()).as("round " + round).isFalse();
    }
  }

  @Test
  void aLeakyBucketNeverRunsFasterThanItsRateAsTheRampEnds() {
    Door door = door("rate: 50/s, algorithm: leaky-bucket, wait: 2s, warm_up: 10s");
    List<Call> calls = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      calls.add(door.send(get("/")));
      door.pass(ofMillis(5));
    }
    int[] sent = new int[16];
    calls.stream()
        .filter(Call::forwarded)
        .forEach(
            call ->
                sent[
                    (int)
                        ((call.ticket.decision().decidedAt()
                                - calls.get(0).ticket.decision().decidedAt())
                            / 1_000_000_000)]++);
    assertThat(sent[0]).isBetween(5, 12);
    assertThat(sent[13]).isEqualTo(50);
    assertThat(Arrays.stream(sent).max().orElseThrow()).isLessThanOrEqualTo(55);
  }

  @Test
  void aRouteWhoseBreakerClosesWarmsUpAlone() {
    Door door =
        new Door(
            Door.Answers.AT_ONCE,
            """
            limits: { all: { rate: 100/s, warm_up: 5s } }
            routes:
              b: { path: /b, to: 'http://127.0.0.1:9' }
              a:
                path: /a
                to: http://127.0.0.1:9
                breaker: { open_when: [{ consecutive_failures: 1 }], open_for: 2s, close_after: 1 }
            """);
    for (int i = 0; i < 6; i++) {
      second(door, "/b");
    }
    door.pass(ofSeconds(2));
    door.send(get("/a")).answer(500);
    door.pass(ofSeconds(2));
    assertThat(door.send(get("/a")).answer(200).forwarded()).isTrue();
    assertThat(door.passes(100, get("/a"))).isEqualTo(10);
    assertThat(door.passes(100, get("/b"))).isEqualTo(89);
  }

  @Test
  void aReloadNeitherRestartsARampNorChillsABusyBackend() {
    Door door = door("rate: 1000/h, warm_up: 10s");
    door.passes(500);
    door.pass(ofSeconds(5));
    door.load(Door.limits("l: { rate: 2000/h, warm_up: 10s }"));
    assertThat(door.passes(2000)).isEqualTo(1000);
    assertThat(door.compiled.notes()).isEmpty();

    Door busy = door("rate: 100/s");
    busy.load(Door.limits("l: { rate: 100/s, warm_up: 10s }"));
    assertThat(busy.passes(200)).isEqualTo(100);
  }

  @Test
  void inShadowItRefusesNothingAndExplainingStartsNoRamp() {
    Door door = door("rate: 100/s, warm_up: 10s, mode: shadow");
    assertThat(door.compiled.admission().explain(get("/")).limits()).hasSize(1);
    door.pass(ofSeconds(5));
    assertThat(door.passes(50)).isEqualTo(50);
    assertThat(door.limit("/warm_up/api/l").decisions(CompiledLimit.LimitOutcome.SHADOW_REFUSED))
        .isEqualTo(40);
  }
}
