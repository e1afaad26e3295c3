package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Long limits through real restarts. The build points XDG_STATE_HOME at its own folder. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RestartTest {
  @TempDir Path folder;
  private Path policy;
  private Path state;

  @BeforeEach
  void writePolicy() throws IOException {
    policy =
        Files.writeString(
            folder.resolve("weir.yaml"),
            """
            listen: 127.0.0.1:0
            admin: false
            limits: { quota: { per: ip, rate: 10/day, algorithm: sliding-window } }
            routes: { a: { respond: { text: ok } } }
            """);
    state = DefaultStateDir.ofFile(policy, System.getenv());
  }

  @Test
  void countsOutliveSigkillRollingRestartAndSigterm() throws Exception {
    try (Server first = Server.start("run", policy.toString())) {
      long empty = awaitSavedSizeAbove(0);
      assertThat(remaining(first)).isEqualTo(9);
      awaitSavedSizeAbove(empty);
    }
    try (Server old = Server.start("run", policy.toString());
        Server next = Server.start("run", policy.toString())) {
      assertThat(remaining(old)).isEqualTo(8);
      assertThat(remaining(old)).isEqualTo(7);
      assertThat(remaining(next)).isEqualTo(8);
      terminate(old);
      next.awaitLine("the other process has ended");
      assertThat(remaining(next)).isEqualTo(5);
      terminate(next);
    }
    try (Server last = Server.start("run", policy.toString())) {
      assertThat(remaining(last)).isEqualTo(4);
    }
  }

  @Test
  void optionsAloneKeepWhatWasUsedUnderNewCount() throws Exception {
    HttpServer backend = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    backend.start();
    String to = "http://127.0.0.1:" + backend.getAddress().getPort();
    String[] command = {"run", "--to", to, "--listen", "127.0.0.1:0", "--limit", "100/9day"};
    try {
      int left;
      try (Server first = Server.start(command)) {
        left = remaining(first);
        terminate(first);
      }
      command[command.length - 1] = "110/9day";
      try (Server second = Server.start(command)) {
        assertThat(remaining(second)).isEqualTo(left + 10 - 1);
      }
    } finally {
      backend.stop(0);
    }
  }

  @Test
  void commandsThatServeNothingLeaveTheFolderAlone() throws IOException {
    Files.writeString(policy, Files.readString(policy) + "state_dir: kept\n");
    String line = "10.0.0.1 - - [01/Jan/2025:00:00:00 +0000] \"GET / HTTP/1.1\" 200 2\n";
    Path log = Files.writeString(folder.resolve("access.log"), line);
    assertThat(Run.weir("check", policy.toString()).status()).isZero();
    assertThat(Run.weir("explain", policy.toString(), "GET", "/").status()).isZero();
    assertThat(Run.weir("replay", policy.toString(), log.toString()).status()).isZero();
    assertThat(folder.resolve("kept")).doesNotExist();
    assertThat(state).doesNotExist();
  }

  @Test
  void defaultFolderFollowsXdgAndDiffersForEachPolicy() {
    Map<String, String> env = Map.of("HOME", "/home/ann", "XDG_STATE_HOME", "relative");
    Path own = DefaultStateDir.ofFile(Path.of("/etc/a/weir.yaml"), env);
    assertThat(own.toString()).startsWith("/home/ann/.local/state/weir/weir_yaml-");
    assertThat(DefaultStateDir.ofFile(Path.of("/etc/b/../a/weir.yaml"), env)).isEqualTo(own);
    assertThat(DefaultStateDir.ofFile(Path.of("/etc/b/weir.yaml"), env)).isNotEqualTo(own);
    assertThat(DefaultStateDir.ofOptions("http://a", "80", Map.of("XDG_STATE_HOME", "/s")))
        .hasParentRaw(Path.of("/s/weir"))
        .isNotEqualTo(DefaultStateDir.ofOptions("http://a", "81", Map.of("XDG_STATE_HOME", "/s")));
  }

  private long awaitSavedSizeAbove(long size) throws Exception {
    while (true) {
      try (Stream<Path> files = Files.list(state)) {
        long now =
            files
                .filter(file -> file.toString().endsWith(".state"))
                .mapToLong(file -> file.toFile().length())
                .sum();
        if (now > size) {
          return now;
        }
      }
      Thread.sleep(20);
    }
  }

  private static void terminate(Server weir) throws InterruptedException {
    weir.process().toHandle().destroy();
    assertThat(weir.process().waitFor()).isZero();
  }

  private static int remaining(Server weir) throws IOException {
    HttpURLConnection call = (HttpURLConnection) weir.url().toURL().openConnection();
    try {
      return call.getHeaderFieldInt("X-RateLimit-Remaining", -1);
    } finally {
      call.disconnect();
    }
  }
}
