package dev.weir.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.engine.Engine;
import dev.weir.limit.CounterStore;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.reload.ReloadTransaction;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.scale.learn.UsageHistory;
import dev.weir.time.Clock;
import dev.weir.time.FakeClock;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsageHistoryFileTest {
  private static final long START = 1_772_409_600_000L;
  private static final long STEP = 300_000;
  private static final double[] VALUES = {120, Double.NaN, 0.25, 1e6};
  private static final UsageHistory PAST = history(VALUES);
  private static final String POLICY =
      """
      routes: { api: { respond: { text: ok } } }
      limits: { all: { rate: 10/s, learn: { min: 1, max: 99 } } }
      """;

  private final FakeClock clock = new FakeClock();
  private final List<String> warnings = new ArrayList<>();
  @TempDir private Path folder;

  private static UsageHistory history(double[] values) {
    return UsageHistory.empty(STEP).filledFrom(START, STEP, values, START + values.length * STEP);
  }

  /** One gateway's life, with a store, in which it gains this history. Gives what it began with. */
  private UsageHistory live(String text, UsageHistory gained) throws Exception {
    Policy policy = PolicyLoader.load(text, "weir.yaml", name -> null).policy();
    Engine engine = new Engine(clock, warnings::add);
    try (StateFiles files = new StateFiles(folder, clock, Clock.system(), warnings::add)) {
      apply(policy, engine, files);
      LearnedRate learned = engine.learning().get(0);
      UsageHistory began = learned.history();
      learned.recall(gained);
      apply(policy, engine, files);
      return began;
    }
  }

  private static void apply(Policy policy, Engine engine, StateFiles files) throws Exception {
    try (ReloadTransaction reload = ReloadTransaction.strict()) {
      files.prepare(
          policy, saved -> engine.prepare(policy, CounterStore.memory(), saved, reload), reload);
      reload.commit();
    }
  }

  private UsageHistory restart(String text) throws Exception {
    return live(text, UsageHistory.empty(STEP));
  }

  private Path file() throws Exception {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(".history")).findAny().orElseThrow();
    }
  }

  @Test
  void formatOneIsWrittenAndReadAsItsFixture() throws Exception {
    try (InputStream in = getClass().getResourceAsStream("/history-format-1.txt")) {
      byte[] fixture = in.readAllBytes();
      assertThat(UsageHistoryFormat.write(PAST)).isEqualTo(fixture);
      assertThat(UsageHistoryFormat.read(fixture).values()).isEqualTo(VALUES);
      assertThat(UsageHistoryFormat.read(fixture).startMillis()).isEqualTo(START);
    }
  }

  @Test
  void aHistoryOutlivesRestartsAndChangesOfCountButNotOfKey() throws Exception {
    live(POLICY, PAST);
    assertThat(restart(POLICY.replace("10/s", "20/s")).values()).isEqualTo(VALUES);
    assertThat(restart(POLICY.replace("rate:", "per: ip, rate:")).known()).isZero();
    assertThat(restart(POLICY).values()).isEqualTo(VALUES);
    assertThat(warnings).isEmpty();
  }

  @Test
  void onlyTheLastFourWeeksAreKept() throws Exception {
    double[] year = new double[365 * 288];
    Arrays.setAll(year, i -> 1e12 - i);
    live(POLICY, history(year));
    UsageHistory kept = restart(POLICY);
    assertThat(kept.known()).isEqualTo(28 * 288);
    assertThat(kept.endMillis()).isEqualTo(START + year.length * STEP);
  }

  @Test
  void aFileThatIsCutOrAlteredAnywhereIsReportedAndSetAside() throws Exception {
    live(POLICY, PAST);
    Path file = file();
    byte[] good = Files.readAllBytes(file);
    for (int at = 0; at < good.length; at++) {
      byte[] altered = good.clone();
      altered[at] ^= 0x40;
      for (byte[] bad : List.of(altered, Arrays.copyOf(good, at))) {
        Files.write(file, bad);
        warnings.clear();
        assertThat(restart(POLICY).known()).isZero();
        assertThat(warnings).singleElement().asString().contains("limit all", "set aside");
        assertThat(Path.of(file + ".damaged")).hasBinaryContent(bad);
      }
    }
  }

  @Test
  void aNewerVersionsFileIsLeftAlone() throws Exception {
    live(POLICY, PAST);
    Files.writeString(file(), "weir-history 2\nmore");
    live(POLICY, PAST);
    assertThat(file()).hasContent("weir-history 2\nmore");
    assertThat(warnings).singleElement().asString().contains("NOT SAVED", "newer version");
  }

  @Test
  void aStateDirThatCannotBeWrittenIsRefused() throws Exception {
    Path notAFolder = Files.createFile(folder.resolve("taken"));
    assertThatThrownBy(() -> restart(POLICY + "state_dir: '" + notAFolder + "'"))
        .hasMessageContaining("state_dir: cannot write");
  }
}
