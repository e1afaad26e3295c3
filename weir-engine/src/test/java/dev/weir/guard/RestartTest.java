package dev.weir.guard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.time.FakeClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestartTest {
  private static final String POLICY =
      """
      state_dir: state
      routes:
        sms: { in_code: true, limits: { quota: { rate: 5/day } } }
      """;

  @TempDir Path folder;

  @Test
  void aDailyQuotaOutlivesTheApplication() throws IOException {
    assertThat(passesInOneLife("2026-03-02T10:00:00Z", 3)).isEqualTo(3);
    assertThat(passesInOneLife("2026-03-02T11:00:00Z", 9)).isEqualTo(2);
    assertThat(passesInOneLife("2026-03-03T11:00:00Z", 9)).isEqualTo(5);
  }

  @Test
  void aFolderThatCannotBeWrittenRefusesThePolicy() throws IOException {
    Files.createFile(folder.resolve("state"));
    assertThatThrownBy(() -> passesInOneLife("2026-03-02T10:00:00Z", 1))
        .isInstanceOf(BadPolicyException.class)
        .hasMessageContaining("state_dir: cannot write to");
  }

  private int passesInOneLife(String time, int calls) throws IOException {
    Path file = Files.writeString(folder.resolve("weir.yaml"), POLICY);
    try (Weir weir = Weir.builder().clock(new FakeClock(Instant.parse(time))).load(file)) {
      Guard sms = weir.guard("sms");
      return IntStream.range(0, calls).map(i -> sms.call(() -> 1, refused -> 0)).sum();
    }
  }
}
