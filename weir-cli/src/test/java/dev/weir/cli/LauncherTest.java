package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real script, in a small source tree, with stand-ins for Maven and the JVM. */
class LauncherTest {
  @TempDir Path temp;
  private Path root;
  private Path launcher;
  private Path source;

  /** At first a folder that cannot be made, so that nothing runs in the background. */
  private Path cache = Path.of("/dev/null/cache");

  @BeforeEach
  void layOut() throws IOException {
    root = Files.createDirectory(temp.toRealPath().resolve("a tree"));
    launcher =
        Files.copy(Path.of("../weir"), root.resolve("weir"), StandardCopyOption.COPY_ATTRIBUTES);
    write(root.resolve("pom.xml"), "");
    write(root.resolve("weir-cli/pom.xml"), "");
    source = write(root.resolve("weir-cli/src/main/A.java"), "");
    write(temp.resolve("jdk/release"), "JAVA_VERSION=\"17.0.1\"\n");
    script("jdk/bin/java", "[ $1 = --list-modules ] && echo jdk.compiler || printf '%s\\n' \"$@\"");
    script("bin/mvn", "echo built | tee -a builds; for last; do :; done; : > \"${last#*=}\"");
  }

  @Test
  void itBuildsOnceAndKeepsStandardOutputForTheCommand() throws Exception {
    Run first = finish(start(launcher, "check", "a file", "*"));
    assertThat(first.out().lines())
        .containsSubsequence("-Da=*", "-Db=2", "-jar")
        .endsWith(root + "/weir-cli/target/weir.jar", "check", "a file", "*")
        .doesNotContain("built");
    assertThat(first.err()).contains("built");
    assertThat(finish(start(launcher)).err()).isEmpty();
  }

  @Test
  void aChangedOrDeletedSourceFileMakesItBuildAgain() throws Exception {
    finish(start(launcher));
    ageTheTree();
    Files.writeString(source, "changed");
    finish(start(launcher));
    ageTheTree();
    Files.delete(source);
    finish(start(launcher));
    assertThat(builds()).hasSize(3);
  }

  @Test
  void launchersThatStartTogetherShareOneBuild() throws Exception {
    for (Process process : List.of(start(launcher), start(launcher), start(launcher))) {
      assertThat(finish(process).status()).isZero();
    }
    assertThat(builds()).hasSize(1);
  }

  @Test
  void theLockOfALauncherThatDiedIsTakenOver() throws Exception {
    Process dead = new ProcessBuilder("true").start();
    dead.waitFor();
    Path target = Files.createDirectories(root.resolve("weir-cli/target"));
    Files.createSymbolicLink(target.resolve("build.lock"), Path.of(Long.toString(dead.pid())));
    assertThat(finish(start(launcher)).status()).isZero();
  }

  @Test
  void itFindsItsTreeThroughLinks() throws Exception {
    Files.createSymbolicLink(temp.resolve("bin/near"), Path.of("../a tree/weir"));
    Path far = Files.createSymbolicLink(temp.resolve("far"), temp.resolve("bin/near"));
    assertThat(finish(start(far)).out()).contains(root + "/weir-cli/target/weir.jar");
  }

  @Test
  void outsideASourceTreeItRunsTheJarBesideIt() throws Exception {
    Files.delete(root.resolve("weir-cli/pom.xml"));
    Path jar = write(root.resolve("weir.jar"), "");
    assertThat(finish(start(launcher)).out().lines()).endsWith(jar.toString());
  }

  @Test
  void oneArchiveIsMadeForEachJarAndNoCommandWaitsForIt() throws Exception {
    finish(start(launcher));
    cache = temp.resolve("a cache");
    script(
        "jdk/bin/java",
        """
        case $* in *ClassArchiveTrainingRun*) ;; *) printf '%s\\n' "$@"; exit ;; esac
        echo made >> archive-runs
        until [ -e go ] || [ ! -e archive-runs ]; do sleep 0.1; done
        for last; do :; done
        : > "$last/new"
        """);
    for (Process process : List.of(start(launcher), start(launcher), start(launcher))) {
      Run run = finish(process);
      assertThat(run.out()).doesNotContain("SharedArchiveFile");
      assertThat(run.err()).isEmpty();
    }
    write(temp.resolve("go"), "");
    awaitArchives(1);
    assertThat(finish(start(launcher)).out()).contains("-XX:SharedArchiveFile=" + cache + "/weir/");
    assertThat(Files.readAllLines(temp.resolve("archive-runs"))).hasSize(1);

    Files.setLastModifiedTime(
        root.resolve("weir-cli/target/weir.jar"), FileTime.fromMillis(4_000_000_000_000L));
    assertThat(finish(start(launcher)).out()).doesNotContain("SharedArchiveFile");
    awaitArchives(2);
  }

  @Test
  void theNurseryNeverTakesOverAThirdOfTheHeap() throws Exception {
    script("bin/nproc", "echo 4");
    for (int megabytes : new int[] {128, 384}) {
      script(
          "jdk/bin/java",
          "case $* in *-version) echo -XX:MaxHeapSize=%d ;; *) echo jdk.compiler $* ;; esac"
              .formatted(megabytes << 20));
      String options = finish(start(launcher, "run")).out();
      assertThat(options).contains("-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");
      assertThat(options.contains("-Xmn128m")).isEqualTo(megabytes == 384);
    }
  }

  @Test
  void aFailedBuildRunsNothing() throws Exception {
    script("bin/mvn", "exit 1");
    assertFails("The build failed");
  }

  @Test
  void aJavaThatIsTooOldOrAbsentIsNamed() throws Exception {
    write(temp.resolve("jdk/release"), "JAVA_VERSION=\"1.8.0_402\"\n");
    assertFails("is older than Java 17");
    Files.delete(temp.resolve("jdk/bin/java"));
    assertFails("which has no bin/java");
  }

  private void assertFails(String cause) throws Exception {
    Run run = finish(start(launcher));
    assertThat(run).matches(r -> r.status() == 1 && r.out().isEmpty());
    assertThat(run.err()).contains(cause);
  }

  private void awaitArchives(int count) {
    Await.until(
        count + " archives",
        () -> {
          String[] names = cache.resolve("weir").toFile().list();
          return names.length == count && Stream.of(names).allMatch(name -> name.endsWith(".jsa"));
        });
  }

  private void ageTheTree() throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
      }
    }
  }

  private List<String> builds() throws IOException {
    return Files.readAllLines(root.resolve("builds"));
  }

  private Process start(Path script, String... args) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(script.toString()).directory(temp.toFile());
    builder.command().addAll(List.of(args));
    builder.environment().put("JAVA_HOME", temp.resolve("jdk").toString());
    builder.environment().put("XDG_CACHE_HOME", cache.toString());
    builder.environment().put("JAVA_OPTS", "-Da=*");
    builder.environment().put("WEIR_JAVA_OPTS", "-Db=2");
    builder.environment().put("PATH", temp.resolve("bin") + ":" + System.getenv("PATH"));
    return builder.start();
  }

  private static Run finish(Process process) throws Exception {
    String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    String err = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
    return new Run(process.waitFor(), out, err);
  }

  private void script(String name, String body) throws IOException {
    assertThat(write(temp.resolve(name), "#!/bin/sh\n" + body).toFile().setExecutable(true))
        .isTrue();
  }

  private static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
