package dev.weir.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.limit.CounterStore;
import dev.weir.policy.Policy;
import dev.weir.reload.ReloadTransaction;
import dev.weir.testkit.Await;
import dev.weir.time.Clock;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateFilesTest extends GatewayFixture {
  private static final String DAILY = "per: ip, rate: 5/day";
  private static final String ROUTE = "routes: { api: { respond: { text: ok } } }\n";

  private final List<String> warnings = new CopyOnWriteArrayList<>();
  @TempDir Path temp;
  private Path folder;
  private Engine engine;

  @BeforeEach
  void nameFolder() {
    folder = temp.resolve("state");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fixed-window", "sliding-window", "token-bucket"})
  void whatWasUsedOutlivesRestartsAndTheTimeAwayCounts(String algorithm) throws IOException {
    String policy = quota(DAILY + ", algorithm: " + algorithm);
    assertThat(run(policy, Duration.ZERO, 3)).isEqualTo(3);
    assertThat(run(policy, Duration.ofHours(1), 9)).isEqualTo(2);
    assertThat(run(policy.replace("5/day", "7/day"), Duration.ofHours(1), 9)).isEqualTo(2);
    assertThat(run(policy, Duration.ofDays(2), 9)).isEqualTo(5);
  }

  @Test
  void plansLongPeriodIsSavedThoughTheLimitsOwnIsShort() throws IOException {
    String policy =
        quota("per: client, rate: 9/min, plans: { free: 4/month }")
            + "clients: { from: header:X-User, known: { ann: { plan: free } } }";
    assertThat(run(policy, Duration.ZERO, 3)).isEqualTo(3);
    assertThat(run(policy, Duration.ofDays(3), 3)).isEqualTo(1);
    assertThat(open(policy).notes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "per: path, rate: 5/day | its key (per) changed",
        "per: ip, rate: 5/day, burst: 5 | its algorithm changed from fixed-window to token-bucket",
        "per: ip, rate: 5/month | its period changed",
        "per: ip, rate: 5/h, algorithm: fixed-window | its period changed",
        "per: ip, rate: 5/day, timezone: Asia/Tokyo | its timezone changed"
      })
  void limitThatCountsAnotherWayStartsAfreshAndSaysSo(String limit, String why) throws IOException {
    run(quota(DAILY), Duration.ZERO, 5);
    try (StateFiles files = files()) {
      assertThat(apply(files, quota(limit)).notes())
          .containsExactly("limit quota starts from zero: " + why);
    }
    assertThat(run(quota(limit), Duration.ZERO, 9)).isEqualTo(5);
  }

  @Test
  void fileThatIsCutOrAlteredAnywhereIsSetAsideAndTheOthersLoad() throws IOException {
    String policy = ROUTE + "limits: { quota: { rate: 2/day }, other: { rate: 3/day } }";
    run(policy, Duration.ZERO, 2);
    byte[] good = Files.readAllBytes(file());
    for (int at = 0; at < good.length; at += 7) {
      byte[] altered = good.clone();
      altered[at] ^= 0x40;
      for (byte[] bad : List.of(altered, Arrays.copyOf(good, at))) {
        Files.write(file(), bad);
        warnings.clear();
        try (StateFiles files = files()) {
          apply(files, policy);
        }
        assertThat(warnings).singleElement().asString().contains("limit quota", "set aside");
        assertThat(Path.of(file() + ".damaged")).hasBinaryContent(bad);
      }
    }
    assertThat(run(policy, Duration.ZERO, 9)).isEqualTo(1);
  }

  @Test
  void fileOfNewerFormatIsLeftAlone() throws IOException {
    Files.createDirectories(folder);
    Files.writeString(file(), "weir-state 2\nmore");
    assertThat(run(quota(DAILY), Duration.ZERO, 9)).isEqualTo(5);
    open(quota("rate: 5/h"));
    assertThat(warnings).singleElement().asString().contains("NOT SAVED", "newer version");
    assertThat(file()).hasContent("weir-state 2\nmore");
  }

  /** Each holds three requests from 127.0.0.1: one at the start, and two a minute later. */
  @ParameterizedTest
  @ValueSource(strings = {"fixed-window", "sliding-window", "token-bucket"})
  void filesOfTheFirstFormatAreStillRead(String algorithm) throws IOException {
    Files.createDirectories(folder);
    try (InputStream in = getClass().getResourceAsStream("v1-" + algorithm + ".state")) {
      Files.copy(in, file());
    }
    String policy = quota(DAILY + ", algorithm: " + algorithm);
    assertThat(run(policy, Duration.ofHours(1), 9)).isEqualTo(2);
  }

  @Test
  void unwritableFolderIsAnErrorIfNamedAndOtherwiseWarns() throws IOException {
    String named = "state_dir: " + Files.createFile(folder) + "\n";
    assertThatThrownBy(() -> start(named + quota(DAILY)))
        .hasMessage("state_dir: cannot write to %s: %s is not a folder", folder, folder);
    start(named + quota("rate: 1/h"));
    assertThatThrownBy(() -> gateway.apply(policy(named + quota(DAILY))))
        .hasMessageContaining("state_dir");
    assertThat(passes(gateway, 9)).isEqualTo(1);

    open(quota(DAILY));
    assertThat(warnings).singleElement().asString().contains("NOT SAVED", "Set state_dir");
  }

  @Test
  void failingSaveIsReportedOnceAndSoIsItsEnd() throws IOException {
    Path inTheWay = Files.createDirectories(Path.of(file() + ".new", "full"));
    StateFiles files = closing(files());
    apply(files, quota(DAILY));
    files.save();
    files.save();
    Files.delete(inTheWay);
    files.save();
    assertThat(warnings).hasSize(2);
    assertThat(warnings.get(0)).contains("NOT SAVED");
    assertThat(warnings.get(1)).endsWith("again");
  }

  @Test
  void nothingIsCreatedForShortOrSharedLimits() throws IOException {
    run(quota("rate: 5/23h"), Duration.ZERO, 1);
    String store = "store: { redis: 'redis://127.0.0.1:1' }\nstate_dir: " + folder + "\n";
    StateFiles files = closing(files());
    apply(files, store + quota(DAILY));
    assertThat(folder).doesNotExist();

    apply(files, store + quota(DAILY + ", scope: node"));
    files.save();
    assertThat(Files.getPosixFilePermissions(file()))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void unchangedCountsAreWrittenAgainOnlyIfTheClockWasSet() throws IOException {
    StateFiles files = closing(files());
    apply(files, quota(DAILY));
    files.save();
    Files.delete(file());
    clock.advance(Duration.ofHours(1));
    files.save();
    assertThat(file()).doesNotExist();
    clock.setWallTime(START.plus(Duration.ofDays(9)));
    files.save();
    assertThat(file()).exists();
  }

  @Test
  void rollingRestartKeepsWhatBothGatewaysUsed() throws IOException {
    String policy = quota("per: ip, rate: 10/day");
    run(policy, Duration.ZERO, 1);
    Gateway old = closing(Gateway.start(policy(policy), clock, folder));
    passes(old, 2);
    Gateway next = closing(Gateway.start(policy(policy), clock, folder));
    passes(old, 1);
    passes(next, 2);
    old.close();
    next.close();
    assertThat(run(policy, Duration.ZERO, 9)).isEqualTo(4);
  }

  @Test
  void secondGatewayOnOneFolderSaysSoAndWritesNothing() throws IOException {
    open(quota(DAILY));
    Await.until("the first has saved", () -> Files.exists(file()));
    byte[] first = Files.readAllBytes(file());
    try (StateFiles second = files()) {
      apply(second, quota("rate: 1/month"));
    }
    assertThat(file()).hasBinaryContent(first);
    assertThat(warnings).hasSize(2);
    assertThat(warnings.get(0)).contains("another process", "its own state_dir");
  }

  @Test
  void removedLimitKeepsItsCountsThroughRestarts() throws IOException {
    try (Gateway first = Gateway.start(policy(quota(DAILY)), clock, folder)) {
      passes(first, 3);
      first.apply(policy(ROUTE));
    }
    run(ROUTE + "limits: { other: { rate: 9/day } }", Duration.ofHours(1), 1);

    gateway = closing(Gateway.start(policy(ROUTE), clock, folder));
    gateway.apply(policy(quota(DAILY)));
    assertThat(passes(gateway, 9)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "per: path, rate: 5/day",
        "per: ip, rate: 5/day, burst: 5",
        "per: ip, rate: 5/month",
        "per: ip, rate: 5/day, timezone: Asia/Tokyo"
      })
  void eachDefinitionKeepsItsCountsThroughReloadsAndRestarts(String other) throws IOException {
    try (Gateway first = Gateway.start(policy(quota(DAILY)), clock, folder)) {
      passes(first, 3);
      first.apply(policy(quota(other)));
      passes(first, 1);
    }
    assertThat(run(quota(DAILY), Duration.ZERO, 1)).isOne();
    assertThat(run(quota("rate: 5/h"), Duration.ZERO, 1)).isOne();

    gateway = closing(Gateway.start(policy(quota(other)), clock, folder));
    assertThat(passes(gateway, 9)).isEqualTo(4);
    gateway.apply(policy(quota(DAILY)));
    assertThat(passes(gateway, 9)).isOne();
    gateway.close();
    assertThat(StateFolder.list(folder).get(StateFolder.stemOf("quota"))).hasSize(2);
  }

  @Test
  void filesThatAreNotInUseAreDeletedOnceTheirCountsHaveExpired() throws IOException {
    run(quota(DAILY), Duration.ZERO, 1);
    run(quota("per: ip, rate: 5/month"), Duration.ZERO, 1);
    StateFiles files = closing(files());
    apply(files, ROUTE + "limits: { other: { rate: 9/day } }");
    String stem = StateFolder.stemOf("quota");
    files.sweep();
    assertThat(StateFolder.list(folder).get(stem)).hasSize(2);

    clock.advance(Duration.ofDays(2));
    files.sweep();
    assertThat(StateFolder.list(folder).get(stem)).containsExactly(file());

    clock.advance(Duration.ofDays(40));
    files.save();
    files.sweep();
    assertThat(StateFolder.list(folder)).containsOnlyKeys(StateFolder.stemOf("other"));
    assertThat(warnings).isEmpty();
  }

  @Test
  void countsMoveWithStateDirAtReload() throws IOException {
    start(quota(DAILY));
    passes(gateway, 3);
    gateway.apply(policy("state_dir: " + folder + "\n" + quota(DAILY)));
    gateway.close();
    assertThat(run(quota(DAILY), Duration.ZERO, 9)).isEqualTo(2);
  }

  private static String quota(String limit) {
    return ROUTE + "limits: { quota: { " + limit + " } }\n";
  }

  private Path file() {
    return StateFolder.fileOf(folder, "quota");
  }

  private StateFiles files() {
    engine = new Engine(clock);
    return new StateFiles(folder, clock, Clock.system(), warnings::add);
  }

  private CompiledPolicy open(String policy) throws IOException {
    return apply(closing(files()), policy);
  }

  private CompiledPolicy apply(StateFiles files, String text) throws IOException {
    CounterStore shared = text.contains("store:") ? CounterStore.memory() : null;
    Policy policy = policy(text);
    try (ReloadTransaction reload = ReloadTransaction.strict()) {
      CompiledPolicy plan =
          files.prepare(policy, saved -> engine.prepare(policy, shared, saved, reload), reload);
      reload.commit();
      return plan;
    }
  }

  /** How many requests pass in the life of a gateway that starts so long after the first. */
  private long run(String policy, Duration later, int requests) throws IOException {
    try (Gateway own = Gateway.start(policy(policy), new FakeClock(START.plus(later)), folder)) {
      return passes(own, requests);
    }
  }

  private static long passes(Gateway at, int requests) {
    return IntStream.range(0, requests)
        .filter(i -> askAt(at.addresses().get(0).port(), "GET /", "X-User: ann").status() == 200)
        .count();
  }
}
