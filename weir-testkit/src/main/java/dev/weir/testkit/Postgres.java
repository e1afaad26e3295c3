package dev.weir.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A real PostgreSQL on loopback, in a folder of its own. */
public final class Postgres implements AutoCloseable {
  public static final String PASSWORD = "open-sesame-4711";

  /** PostgreSQL refuses to run as root. */
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

  private final int port = Ports.free();
  private final Path folder = Files.createTempDirectory("weir-postgres");
  private final String data = folder.resolve("data").toString();

  public Postgres() throws IOException {
    Path password = Files.writeString(folder.resolve("password"), PASSWORD);
    if (ROOT) {
      succeed(List.of("chown", "-R", "nobody", folder.toString()));
    }
    run(
        "initdb",
        "-U",
        "weir",
        "-A",
        "scram-sha-256",
        "--pwfile=" + password,
        "-E",
        "UTF8",
        "--no-locale",
        "-N");
    start();
  }

  public String url() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres";
  }

  public void start() throws IOException {
    String options = "-h 127.0.0.1 -p " + port + " -k '' -F";
    run("pg_ctl", "-w", "-l", folder.resolve("log").toString(), "-o", options, "start");
  }

  public void stop() throws IOException {
    run("pg_ctl", "-w", "-m", "fast", "stop");
  }

  public void execute(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url(), "weir", PASSWORD);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws IOException {
    if (Ports.isListening(port)) {
      stop();
    }
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private void run(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (ROOT) {
      command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
    }
    command.addAll(List.of(locate(program), "-D", data));
    command.addAll(List.of(arguments));
    succeed(command);
  }

  private static void succeed(List<String> command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command + " failed: " + output);
    }
  }

  /** Debian keeps the server's programs off the PATH, in a folder for each version. */
  private static String locate(String program) throws IOException {
    if (!Files.isDirectory(DEBIAN)) {
      return program;
    }
    try (Stream<Path> versions = Files.list(DEBIAN)) {
      return versions
          .map(version -> version.resolve("bin").resolve(program))
          .filter(Files::isExecutable)
          .map(Path::toString)
          .max(Comparator.naturalOrder())
          .orElse(program);
    }
  }
}
