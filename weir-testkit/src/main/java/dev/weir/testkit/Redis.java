package dev.weir.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A real {@code redis-server} on loopback, with a temporary folder. It saves no data. */
public final class Redis implements AutoCloseable {
  private final int port = Ports.free();
  private final Path folder;
  private final List<String> command = new ArrayList<>(List.of("redis-server", "redis.conf"));
  private final List<String> client = new ArrayList<>(List.of("redis-cli", "-p", "" + port));
  private final Thread reaper = new Thread(this::kill);
  private final boolean tls;
  private Process process;

  private Redis(boolean tls, List<String> flags, List<String> config) {
    this.tls = tls;
    command.addAll(flags);
    List<String> lines = new ArrayList<>(List.of("bind 127.0.0.1", "save \"\""));
    lines.addAll(tls ? List.of("port 0", "tls-port " + port) : List.of("port " + port));
    lines.addAll(config);
    for (String line : config) {
      if (line.startsWith("requirepass ")) {
        client.addAll(List.of("--no-auth-warning", "-a", line.substring(line.indexOf(' ') + 1)));
      }
    }
    try {
      folder = Files.createTempDirectory("weir-redis");
      Files.write(folder.resolve("redis.conf"), lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (tls) {
      client.addAll(List.of("--tls", "--cacert", certificate().toString()));
      execute(
          List.of(
              ("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
                      + " -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
                      + " -keyout key.pem -out cert.pem")
                  .split(" ")));
    }
    process = launch();
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  /** Each argument is a line of redis.conf, such as {@code requirepass secret}. */
  public static Redis start(String... config) {
    return new Redis(false, List.of(), List.of(config));
  }

  /** Speaks only TLS, with a {@link #certificate} of its own for 127.0.0.1. */
  public static Redis startTls(String... config) {
    List<String> lines = new ArrayList<>(List.of(config));
    lines.addAll(List.of("tls-cert-file cert.pem", "tls-key-file key.pem", "tls-auth-clients no"));
    return new Redis(true, List.of(), lines);
  }

  public static Redis startSentinel(String... config) {
    return new Redis(false, List.of("--sentinel"), List.of(config));
  }

  public int port() {
    return port;
  }

  /** Without any password. */
  public String url() {
    return (tls ? "rediss" : "redis") + "://127.0.0.1:" + port;
  }

  public Path certificate() {
    return folder.resolve("cert.pem");
  }

  /** Runs a command, and returns the reply or the error as text, an array's items one a line. */
  public String run(String... words) {
    return execute(Stream.concat(client.stream(), Stream.of(words)).toList());
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Starts again on the same port, empty. */
  public void restart() {
    kill();
    process = launch();
  }

  /** Stops the process, with its sockets left open. */
  public void freeze() {
    signal("STOP");
  }

  public void thaw() {
    signal("CONT");
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(reaper);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void signal(String name) {
    execute(List.of("sh", "-c", "kill -" + name + " " + process.pid()));
  }

  private Process launch() {
    Path log = folder.resolve("log");
    try {
      Process started = builder(command).redirectOutput(log.toFile()).start();
      Await.until("Redis listens", () -> !started.isAlive() || Ports.isListening(port));
      if (!started.isAlive()) {
        throw new AssertionError("Redis did not start: " + Files.readString(log));
      }
      return started;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String execute(List<String> words) {
    try {
      return new String(builder(words).start().getInputStream().readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder builder(List<String> words) {
    return new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true);
  }
}
