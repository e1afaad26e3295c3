package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static dev.weir.engine.Door.limits;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.limit.CompiledLimit.LimitOutcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReloadTest extends ThroughEachStore {
  /** envoyproxy/ratelimit 185. */
  @ParameterizedTest
  @MethodSource("algorithms")
  void aChangedCountKeepsWhatWasUsed(String algorithm) {
    Door door = door(limits("l: { per: ip, rate: 10/h, " + algorithm + " }"));
    assertThat(door.passes(50)).isEqualTo(10);
    door.load(limits("l: { per: ip, rate: 20/h, " + algorithm + " }"));
    assertThat(door.passes(50)).isEqualTo(10);
    door.load(limits("l: { per: ip, rate: 5/h, " + algorithm + " }"));

    Call call = door.send(get("/"));
    assertThat(call.refused()).isTrue();
    assertThat(call.ticket.decision().remainingAt(0)).isZero();
    assertThat(door.compiled.notes()).isEmpty();
    assertThat(door.limit("api/l").decisions(LimitOutcome.REFUSED)).isEqualTo(81);
  }

  @Test
  void aChangedWeightKeepsWhatWasUsed() {
    String policy =
        "clients: { from: ['header:C'], known: { a: { weight: %s } } }\n"
            + limits("l: { per: client, rate: 10/h }");
    Door door = door(policy.formatted("1"));
    door.passes(10, get("/", "c:a"));
    door.load(policy.formatted("1.5"));
    assertThat(door.passes(50, get("/", "c:a"))).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          per: ip, rate: 2/day                              | its key (per) changed
          per: header:K, rate: 2/day, burst: 2              | its algorithm changed from fixed-window to token-bucket
          per: header:K, rate: 2/month                      | its period changed
          per: header:K, rate: 2/day, timezone: Asia/Tokyo  | its timezone changed
          """)
  void aLimitThatCountsSomethingElseStartsAfreshAndSaysSo(String settings, String why) {
    Door door = door(limits("l: { per: header:K, rate: 2/day }"));
    door.passes(5);
    door.load(limits("l: { " + settings + " }"));
    assertThat(door.compiled.notes()).containsExactly("limit api/l starts from zero: " + why);
    assertThat(door.passes(5)).isEqualTo(2);
  }

  @Test
  void otherEditsResetNothing() {
    Door door = door(limits("l: { per: header:K, rate: 2/day, mode: shadow }"));
    door.passes(5);
    door.load(limits("l: { per: header:k, rate: 2/day, timezone: Etc/UTC, charge_on: [200] }"));
    assertThat(door.compiled.notes()).isEmpty();
    assertThat(door.passes(5)).isZero();
  }

  @Test
  void aRemovedLimitComesBackWithItsCounts() {
    Door door = door(limits("l: { rate: 2/h }"));
    door.passes(5);
    door.load(limits());
    assertThat(door.compiled.notes())
        .containsExactly("limit api/l is gone; its counts are kept until they expire");
    door.load(limits("other: { rate: 1/s }"));
    door.load(limits("l: { rate: 2/h }"));
    assertThat(door.passes(5)).isZero();
  }

  @Test
  void aRequestOfAnOldPlanReleasesOnlyWhatItTook() {
    Door door = door(limits("a: { in_flight: 1 }"));
    Call old = door.send(get("/"));
    door.load(limits("a: { in_flight: 2 }"));
    Call newer = door.send(get("/"));
    assertThat(door.passes(1)).isZero();
    old.answer(200);
    assertThat(door.passes(1)).isEqualTo(1);

    door.load(limits("a: { in_flight: 1, per: ip }"));
    door.send(get("/"));
    newer.answer(200);
    assertThat(door.passes(1)).isZero();
  }

  /** Kong 7835, haproxy 1497. */
  @Test
  void aSpentLimitAnOpenBreakerAndAWaitingRequestOutliveTwentyReloads() {
    String policy =
        """
        routes:
          new%d: { path: /new }
          spent: { path: /spent, limits: { l: { per: ip, rate: 1/h } } }
          slow: { path: /slow, limits: { l: { rate: 1/min, wait: 1min } } }
          broken:
            path: /broken
            to: http://127.0.0.1:9
            breaker: { open_when: [{ consecutive_failures: 1 }], open_for: %dmin }
        """;
    Door door = door(policy.formatted(0, 5));
    door.passes(1, get("/spent"));
    door.passes(1, get("/slow"));
    Call waiting = door.send(get("/slow"));
    door.send(get("/broken")).answer(500);

    for (int i = 1; i <= 20; i++) {
      door.load(policy.formatted(i, 5 + i % 2));
      door.pass(Duration.ofSeconds(3));
      assertThat(door.send(get("/spent")).ticket.decision().reason())
          .isEqualTo(RefusalReason.OVER_LIMIT);
      assertThat(door.send(get("/broken")).ticket.decision().reason())
          .isEqualTo(RefusalReason.BREAKER_OPEN);
      assertThat(waiting.forwarded()).isEqualTo(i == 20);
    }
  }
}
