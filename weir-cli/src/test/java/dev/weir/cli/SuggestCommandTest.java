package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SuggestCommandTest {
  private static final String LINE =
      "192.0.2.%d - - [01/Mar/2025:10:%02d:00 +0000] \"GET /items/%d?token=hush HTTP/1.1\" 200 9\n";

  @TempDir Path folder;

  /** Fifty callers with a request each, and one with 400 at once. */
  private static String log() {
    StringBuilder log = new StringBuilder();
    for (int i = 0; i < 450; i++) {
      log.append(LINE.formatted(Math.min(i, 50), Math.min(i, 50), i));
    }
    return log.toString();
  }

  private static Run suggest(String log, String... args) {
    return Run.weir(log.getBytes(UTF_8), Map.of(), args);
  }

  @ParameterizedTest
  @ValueSource(strings = {"http://127.0.0.1:9000", "http://localhost:8080", "https://[::1]:8443"})
  void theSuggestionPassesCheckAndReplaysAsItSays(String backend) throws Exception {
    Run run = suggest(log(), "suggest", "-", "--to", backend);
    assertThat(run.status()).isZero();
    assertThat(run.err()).isEmpty();
    assertThat(run.out()).contains(backend, "to: backend", "(340)").doesNotContain("hush");
    String policy = Files.writeString(folder.resolve("weir.yaml"), run.out()).toString();
    Run check = Run.weir("check", policy);
    assertThat(check.err()).isEmpty();
    assertThat(check.out()).contains("is valid: 2 routes, 1 limit, 0 breakers, 1 upstream");
    assertThat(suggest(log(), "replay", policy, "-", "--json").out())
        .contains("\"refused\":0", "\"shadow_refused\":340");
  }

  @Test
  void withoutABackendACommentSaysWhatToAdd() throws Exception {
    Path log = Files.writeString(folder.resolve("access.log"), log());
    assertThat(Run.weir("suggest", log.toString()).out())
        .contains("--to URL", "#   to: http://")
        .isEqualTo(suggest(log(), "suggest", "-").out());
  }

  @Test
  void jsonHoldsTheEvidenceAndThePolicy() {
    assertThat(suggest(log(), "suggest", "-", "--json").out())
        .startsWith("{\"lines\":450,")
        .contains("\"item\":{\"paths\":[\"/items/{item}\"],\"requests\":450,\"callers\":51")
        .contains("\"per-ip\":{\"rate\":\"60/min\",\"ordinary_callers\":50,\"busiest\":1,")
        .contains("[{\"caller\":\"192.0.2.50\",\"refused\":340}]", "\"policy\":\"# Suggested")
        .hasLineCount(1);
  }

  @Test
  void oneLineGivesACatchAllAndNoLimit() {
    Run run = suggest(LINE.formatted(1, 1, 1), "suggest", "-");
    assertThat(run.status()).isZero();
    assertThat(run.out()).contains("# No limits:", "path: \"/**\"").doesNotContain("rate:");
  }

  @Test
  void anEmptyLogIsBadInput() {
    assertThat(suggest("", "suggest", "-"))
        .isEqualTo(new Run(1, "", "The logs hold no request, so there is nothing to suggest.\n"));
  }

  @Test
  void aBadBackendIsBadUsage() {
    Run run = suggest(log(), "suggest", "-", "--to", "ftp://example.org");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).startsWith("--to: ");
    assertThat(run.out()).isEmpty();
  }
}
