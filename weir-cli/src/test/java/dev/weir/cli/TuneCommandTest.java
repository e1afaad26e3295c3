package dev.weir.cli;

import static dev.weir.cli.Run.weir;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuneCommandTest {
  private static final String POLICY =
      "routes:\r\n  all:\r\n    limits:\r\n      ip: { per: ip, rate: %d/min } # a guess\r\n";

  @TempDir Path folder;
  private Path policy;
  private Path log;

  /** Forty callers, a minute apart, who each ask for six pages. */
  @BeforeEach
  void writeInputs() throws IOException {
    policy = Files.writeString(folder.resolve("weir.yaml"), POLICY.formatted(3));
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < 240; i++) {
      Instant time = Instant.parse("2025-03-03T00:00:00Z").plusSeconds(10L * i);
      lines.append(
          "192.0.2.%d - - [%s] \"GET /%c HTTP/1.1\" 200 0\n".formatted(i / 6, time, 'a' + i % 6));
    }
    log = Files.writeString(folder.resolve("access.log"), lines);
  }

  private Run tune(String... options) {
    Stream<String> start = Stream.of("tune", policy.toString(), log.toString());
    return weir(Stream.concat(start, Stream.of(options)).toArray(String[]::new));
  }

  @Test
  void writesAProposalThatPassesCheckAndIsAsPrivateAsThePolicy() throws IOException {
    Files.setPosixFilePermissions(policy, PosixFilePermissions.fromString("rw-r-----"));
    Path out = folder.resolve("tuned.yaml");
    Run run = tune("--out", out.toString());
    assertThat(run.status()).isZero();
    assertThat(run.out()).contains("as given", "grid search", "learner", "3/min -> 6/min");
    assertThat(Files.readString(out)).isEqualTo(POLICY.formatted(6));
    assertThat(Files.getPosixFilePermissions(out)).isEqualTo(Files.getPosixFilePermissions(policy));
    assertThat(weir("check", out.toString()).status()).isZero();
  }

  @Test
  void readsStandardInputAndPrintsJson() throws IOException {
    Run run =
        weir(
            Files.readAllBytes(log),
            Map.of(),
            "tune",
            policy.toString(),
            "-",
            "--json",
            "--capacity=50/100ms");
    assertThat(run.out())
        .startsWith("{\"chosen\":\"grid\",\"changes\":[{\"limits\":[\"all/ip\"],\"key\":\"rate\"")
        .contains("\"from\":\"3/min\",\"to\":\"6/min\"", "\"capacity\":\"500/s\"")
        .hasLineCount(1);
  }

  @Test
  void neverWritesOverAnInputUnderAnyName() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), policy);
    Path hardLink = Files.createLink(folder.resolve("hard"), log);
    for (Path out : List.of(policy, log, link, hardLink, folder.resolve("./weir.yaml"))) {
      assertThat(tune("--out", out.toString()))
          .isEqualTo(
              new Run(
                  1, "", out + ": cannot be written: it is an input; give --out another file\n"));
    }
    assertThat(Files.readString(policy)).isEqualTo(POLICY.formatted(3));
  }

  @Test
  void replacesAnEarlierProposalButNoOtherFile() throws IOException {
    Path earlier = Files.copy(policy, folder.resolve("earlier.yaml"));
    Path olderLog = Files.copy(log, folder.resolve("access.log.1"));
    assertThat(tune("--out", earlier.toString()).status()).isZero();
    assertThat(earlier).hasContent(POLICY.formatted(6));
    assertThat(tune("--out", olderLog.toString()).err()).contains("is not a policy");
    assertThat(olderLog).hasSameBinaryContentAs(log);
  }

  @Test
  void saysAtOnceThatTheProposalHasNoPlace() {
    assertThat(tune("--out", folder.toString()).err()).contains("it is a folder");
    assertThat(tune("--out", folder + "/none/tuned.yaml").err()).contains("there is no folder");
  }

  @Test
  void anEmptyLogIsBadInput() throws IOException {
    Files.writeString(log, "");
    assertThat(tune())
        .isEqualTo(new Run(1, "", "tuning needs at least 100 requests, and the logs have 0\n"));
  }

  @ParameterizedTest
  @CsvSource({
    "--capacity=200, has no period",
    "--capacity=0/s, must be above 0",
    "--refusal-weight=0, must be above 0",
    "--abuse-weight=-1, from 0 to",
    "--overload-weight=NaN, from 0 to",
    "--budget=0, at least 1"
  })
  void aBadOptionIsBadUsage(String option, String cause) {
    Run run = tune(option);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(cause);
  }
}
