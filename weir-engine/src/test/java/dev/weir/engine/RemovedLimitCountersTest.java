package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static dev.weir.engine.Door.limits;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.KeyTableMemoryBudget;
import dev.weir.limit.LimitCounters;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemovedLimitCountersTest {
  private static final String DAILY = "l: { per: header:K, rate: 2/day }";

  private final Door door = new Door(Door.Answers.AT_ONCE, limits(DAILY));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "per: ip, rate: 2/day",
        "per: header:K, rate: 2/day, burst: 2",
        "per: header:K, rate: 2/month",
        "per: header:K, rate: 2/day, timezone: Asia/Tokyo"
      })
  void aDefinitionThatChangesAndChangesBackForgivesNeither(String other) {
    String changed = limits("l: { " + other + " }");
    door.passes(5);
    door.load(changed);
    assertThat(door.passes(5)).isEqualTo(2);

    for (String policy : List.of(limits(DAILY), changed)) {
      door.load(policy);
      assertThat(door.compiled.notes())
          .containsExactly("limit api/l resumes the counts that it had under this definition");
      assertThat(door.passes(5)).isZero();
    }
  }

  @Test
  void aClientsOwnRateThatReturnsHasItsCounts() {
    String policy =
        "clients: { from: 'header:C', known: { a: { %s } } }\n"
            + limits("l: { per: client, rate: 9/s, plans: { free: 2/month } }");
    door.load(policy.formatted("plan: free"));
    door.passes(5, get("/", "c:a"));
    door.load(policy.formatted("").replace(", plans: { free: 2/month }", ""));
    door.load(policy.formatted("plan: free"));
    assertThat(door.passes(5, get("/", "c:a"))).isZero();
  }

  @Test
  void retainedCountsTakeKeyMemoryUntilTheyExpire() {
    for (int i = 0; i < 1000; i++) {
      door.passes(1, get("/", "k:" + i));
    }
    door.load(limits());
    door.engine.sweep();
    assertThat(door.engine.keyMemory().usedBytes()).isGreaterThan(20_000);

    door.pass(Duration.ofDays(2));
    door.engine.sweep();
    assertThat(door.engine.keyMemory().usedBytes()).isLessThan(1000);
  }

  @Test
  void theOldestGiveWayToTheLimitsInUse() throws Exception {
    List<String> warnings = new ArrayList<>();
    KeyTableMemoryBudget memory = new KeyTableMemoryBudget(1_500_000);
    Engine engine = new Engine(door.clock, warnings::add, KeyHashSeed.random(), memory);
    fill(engine, "oldest", 15_000);
    fill(engine, "recent", 2_000);
    engine.sweep();
    assertThat(warnings).isEmpty();

    LimitCounters inUse = fill(engine, "current", 22_000);
    assertThat(inUse.keys()).isEqualTo(22_000);
    assertThat(warnings).singleElement().asString().contains("limit api/oldest", "left memory");
    assertThat(memory.usedBytes()).isLessThan(memory.bytesForNewKeys());
    assertThat(fill(engine, "recent", 0).keys()).isEqualTo(2_000);
  }

  private LimitCounters fill(Engine engine, String name, int keys) throws PolicyException {
    String text = limits(name + ": { per: header:K, rate: 2/day }");
    CompiledLimit limit =
        engine.apply(PolicyLoader.load(text, "p", variable -> null).policy()).limits().get(0);
    LimitCounters table = limit.counts().tables().get(0);
    for (int key = 1; key <= keys; key++) {
      table.takeNow(key, limit.limit().rate(), 1);
      if (key % 100 == 0) {
        engine.sweep();
      }
    }
    return table;
  }
}
