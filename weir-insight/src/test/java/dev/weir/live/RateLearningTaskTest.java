package dev.weir.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.abuse.FlaggedClient;
import dev.weir.event.StateChangeEvent;
import dev.weir.explain.ExplainReport;
import dev.weir.live.Shop.Group;
import dev.weir.loader.PolicyLoader;
import dev.weir.request.RequestView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RateLearningTaskTest {
  private static final String EACH = "per: ip, rate: 20/min, learn: { min: 2, max: 500 }";
  private static final String ALL = "rate: 400/min, learn: { min: 10, max: 5000 }";
  private static final Group USUAL = new Group(0, 25, 4);

  @TempDir private Path folder;

  private static Shop trained(String limit) {
    Shop shop = new Shop(limit);
    assertThat(shop.run(60, USUAL)).isZero();
    return shop;
  }

  @Test
  void theWrittenRateHoldsUntilThereIsAnHourOfHistory() {
    Shop shop = new Shop(ALL);
    shop.run(59, USUAL);
    assertThat(shop.count()).isEqualTo(400);
    shop.run(1, USUAL);
    assertThat(shop.count()).isBetween(150L, 151L);
    assertThat(shop.events)
        .extracting(StateChangeEvent::kind)
        .containsExactly(StateChangeEvent.EventKind.LEARN);
    assertThat(shop.events.get(0).effect()).isEqualTo("lowered");
    RequestView request = Shop.request(1);
    assertThat(
            new ExplainReport(
                    request, shop.compiled.admission().explain(request), shop.compiled.policy())
                .outline()
                .text())
        .contains("from 10/min to 5000/min, and is now " + shop.count() + "/min");
  }

  @Test
  void aKeyedLimitFollowsOneBusyKeyAndNotTheSum() {
    Shop shop = new Shop(EACH);
    shop.run(60, new Group(0, 30, 1), new Group(100, 5, 6));
    assertThat(shop.count()).isBetween(9L, 10L);
    assertThat(shop.passes(50, 999)).isEqualTo((int) shop.count());
  }

  @ParameterizedTest
  @CsvSource({
    "true, 1, 600",
    "true, 40, 30",
    "true, 3, 10",
    "false, 1, 600",
    "false, 40, 30",
  })
  void aFloodTeachesNoOtherRate(boolean keyed, int clients, int eachAMinute) {
    Shop shop = trained(keyed ? EACH : ALL);
    long before = shop.count();
    for (int step = 0; step < 12; step++) {
      shop.run(5, USUAL, new Group(1000, clients, eachAMinute));
      assertThat(shop.count()).isBetween(before - 1, before + 1);
    }
    shop.run(1, USUAL);
    assertThat(shop.run(10, USUAL)).isZero();
  }

  @ParameterizedTest
  @CsvSource({"true, 7", "false, 152"})
  void aFloodThatTheWrittenRateLetsThroughIsNotLearnt(boolean keyed, long most) {
    Shop shop = new Shop((keyed ? "per: ip, " : "") + "rate: 900/min, learn: { min: 2, max: 900 }");
    shop.run(5, USUAL);
    assertThat(shop.run(55, new Group(1000, 3, 100), USUAL)).isZero();
    assertThat(shop.count()).isBetween(most - 2, most);
  }

  @Test
  void whatAShadowLimitWouldRefuseTeachesNothing() {
    Shop shop = trained(ALL + ", mode: shadow");
    assertThat(shop.run(30, new Group(1000, 1, 600), USUAL)).isZero();
    assertThat(shop.count()).isBetween(150L, 151L);
  }

  @Test
  void aFlaggedClientTeachesNothingThoughItIsWithinEveryLimit() {
    Shop shop = new Shop(ALL, "abuse: { rate: 1000/min, for: 2h }");
    for (int client = 1000; client < 1025; client++) {
      shop.engine.flags().raise(Map.of(FlaggedClient.of(Shop.address(client)), "a test"), 0);
    }
    assertThat(shop.run(60, new Group(1000, 25, 4), USUAL)).isZero();
    assertThat(shop.count()).isBetween(150L, 151L);
  }

  @ParameterizedTest
  @CsvSource({"true, 25, 12", "false, 25, 12", "false, 150, 4"})
  void suddenGrowthRaisesTheRateThoughItFillsTheLimit(boolean keyed, int clients, int each) {
    Shop shop = trained(keyed ? EACH : ALL);
    Group grown = new Group(0, clients, each);
    assertThat(shop.run(25, grown)).isPositive();
    assertThat(shop.run(10, grown)).isZero();
  }

  @Test
  void oneCustomerWhoGrowsWithinTheLimitIsNeverRefused() {
    Shop shop = new Shop(ALL);
    shop.run(60, new Group(0, 1, 40));
    for (double each = 40; each < 400; each *= 1.1) {
      assertThat(shop.run(5, new Group(0, 1, (int) each))).isZero();
    }
  }

  @Test
  void aQuietNightDoesNotMakeACustomersMorningAFlood() {
    Shop shop = new Shop(ALL);
    shop.run(60, new Group(0, 1, 100));
    shop.run(360, new Group(0, 1, 3));
    assertThat(shop.count()).isLessThan(100);
    shop.run(45, new Group(0, 1, 100));
    assertThat(shop.run(10, new Group(0, 1, 100))).isZero();
  }

  @Test
  void theRateStaysWithinItsBounds() {
    Shop shop = trained("rate: 400/min, learn: { min: 5/s, max: 420 }");
    assertThat(shop.count()).isEqualTo(300);
    shop.run(15, new Group(0, 100, 4));
    assertThat(shop.count()).isEqualTo(420);
  }

  @Test
  void downtimeAndSilenceAreGapsAndNotZeros() {
    Shop shop = trained(ALL);
    shop.sleep(600);
    shop.run(30);
    assertThat(shop.count()).isBetween(150L, 151L);
    assertThat(shop.learned().history().known()).isEqualTo(12);
  }

  @Test
  void aReloadKeepsTheHistoryAndWhatWasUsed() {
    Shop shop = trained(EACH);
    long count = shop.count();
    assertThat(shop.passes(5, 999)).isEqualTo(5);
    shop.load("per: ip, rate: 50/min, learn: { min: 2, max: 500 }", "");
    assertThat(shop.count()).isEqualTo(count);
    shop.load("per: ip, rate: 50/min, learn: { min: 12, max: 500 }", "");
    assertThat(shop.passes(50, 999)).isEqualTo(7);
    shop.load(ALL, "");
    assertThat(shop.count()).isEqualTo(400);
    assertThat(shop.compiled.notes()).anyMatch(note -> note.contains("learns from scratch"));
  }

  @Test
  void plansMoveInProportionAndTeachInProportion() {
    Shop shop =
        new Shop(
            EACH + ", plans: { vip: 200/min, quota: 30/h }",
            "clients: { from: header:X-User, plan: header:X-Plan }");
    String[] vip = {"X-User: a", "X-Plan: vip"};
    assertThat(shop.run(60, new Group(1000, 3, 40, vip), USUAL)).isZero();
    assertThat(shop.count()).isBetween(6L, 7L);
    assertThat(shop.passes(300, 2000, vip)).isEqualTo(10 * (int) shop.count());
    assertThat(shop.passes(300, 2001, "X-User: b", "X-Plan: quota")).isEqualTo(30);
  }

  @Test
  void aBucketsBurstIsNotTakenForItsRate() {
    Shop shop = new Shop("rate: 10/s, burst: 600, learn: { min: 1, max: 1000 }");
    for (int minute = 0; minute < 60; minute++) {
      shop.run(0);
      shop.passes(120, 1);
      shop.run(1);
    }
    assertThat(shop.count()).isBetween(3L, 4L);
  }

  @Test
  void aRampRisesToTheLearntRate() {
    Shop shop = trained(ALL + ", warm_up: 1min");
    shop.sleep(2);
    assertThat(shop.passes(400, 1)).isEqualTo(15);
  }

  @Test
  void aSurgeGivesItsOwnRateAndNotAMultipleOfTheLearntOne() {
    Shop shop = trained(ALL + ", surge: 2000/min");
    shop.run(2, new Group(0, 600, 1));
    assertThat(shop.compiled.limits().get(0).scale().level(shop.nanos())).isEqualTo(5);
    assertThat(shop.count()).isLessThan(400);
  }

  @Test
  void aHistoryFileRaisesTheRateAheadOfTheDailyPeak() throws IOException {
    Path file = history(-4 * 48, 0, row -> Math.floorMod(row, 48) >= 18 ? 1000 : 100);
    Shop shop = new Shop(withHistory(file));
    shop.run(0);
    shop.sleep(4 * 60);
    shop.run(0);
    assertThat(shop.count()).isBetween(140L, 400L);
    shop.sleep(8 * 60);
    shop.run(0);
    assertThat(shop.count()).isBetween(1400L, 2000L);
  }

  @Test
  void rowsFromAfterTheStartAreNeverUsed() throws IOException {
    Shop shop = new Shop(withHistory(history(-8, 48, row -> row < 0 ? 100 : 3000)));
    shop.run(120);
    assertThat(shop.count()).isBetween(150L, 151L);
  }

  @Test
  void aBadHistoryFileIsReportedAndTheLimitGoesOn() throws Exception {
    Path file = Files.writeString(folder.resolve("past.csv"), "time,value\nsoon,many\n");
    Shop shop = trained(withHistory(file));
    assertThat(shop.warnings).singleElement().asString().contains("'history' is not used");
    assertThat(check(file).errors()).singleElement().asString().contains("cannot be used");
    assertThat(check(folder.resolve("absent.csv")).errors()).hasSize(1);
  }

  @Test
  void aCheckDoubtsAHistoryThatIsOldOrInAnotherUnit() throws Exception {
    assertThat(check(history(-48, 0, row -> 100)).warnings()).isEmpty();
    assertThat(check(history(-9048, -9000, row -> 90_000)).warnings().toString())
        .contains("too long ago", "mostly above 'max'");
  }

  private static UsageHistoryFileCheck check(Path file) throws Exception {
    String policy = "routes: { api: { path: /**, limits: { l: { " + withHistory(file) + " } } } }";
    return UsageHistoryFileCheck.check(
        PolicyLoader.load(policy, "weir.yaml", name -> null), Shop.START);
  }

  private static String withHistory(Path file) {
    return ALL.replace(" }", ", history: '" + file + "' }");
  }

  /** Half-hourly rows, numbered from the shop's start. */
  private Path history(int from, int to, IntToDoubleFunction value) throws IOException {
    StringBuilder text = new StringBuilder("time,value\n");
    for (int row = from; row < to; row++) {
      Instant time = Shop.START.plus(Duration.ofMinutes(30L * row));
      text.append(time + "," + value.applyAsDouble(row) + "\n");
    }
    return Files.writeString(folder.resolve("past.csv"), text);
  }
}
