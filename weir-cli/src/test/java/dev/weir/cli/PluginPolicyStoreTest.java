package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PluginPolicyStoreTest {
  @TempDir Path store;
  @TempDir Path folder;

  @Test
  void aUsersStoreHasPushesHistoryRollbackAndAGatewayThatFollowsIt() throws Exception {
    assertThat(policy("push", saying("one")).out()).startsWith("Version 1 ");
    try (Server gateway = Server.start("run", "--source", "folder://" + store)) {
      assertThat(policy("push", saying("two")).out()).startsWith("Version 2 ");
      gateway.awaitLine("Reloaded folder: version 2");
      assertThat(policy("push", saying("late"), "--if-version=1").err())
          .isEqualTo("weir: version 2 is current in folder, not 1\n");

      policy("rollback", "1");
      gateway.awaitLine("Reloaded folder: version 1");
      assertThat(policy("history").out()).containsPattern("\n2 .*\n1 .* current\n");
    }
  }

  @Test
  void aSchemeThatNoPluginClaimsIsBadUsage() {
    assertThat(Run.weir("policy", "history", "--source", "nothing://127.0.0.1").err())
        .contains("expected a member's URL");
  }

  private Run policy(String... args) {
    List<String> all = new ArrayList<>(List.of("policy"));
    all.addAll(List.of(args));
    all.add("--source=folder://" + store);
    return Run.weir(all.toArray(String[]::new));
  }

  private String saying(String word) throws IOException {
    String text = "listen: 127.0.0.1:0\nadmin: false\nroutes: { a: { respond: { text: %s } } }";
    return Files.writeString(folder.resolve("weir.yaml"), text.formatted(word)).toString();
  }
}
