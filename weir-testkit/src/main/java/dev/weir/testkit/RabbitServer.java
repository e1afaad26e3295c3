package dev.weir.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real RabbitMQ on loopback, with an epmd of its own. It and its folder end with the JVM. */
public class RabbitServer {
  public static final String PASSWORD = "s3cret-of-the-broker";

  /** The scripts on the PATH are wrappers that switch to the system's user and folders. */
  private static final String SCRIPTS = "/usr/lib/rabbitmq/bin/";

  private final Path folder;
  private final int port = Ports.free();
  private final int epmdPort = Ports.free();
  private final int distributionPort = Ports.free();
  private final Process epmd;
  private @Nullable Process server;

  /** Prepares it for {@link #start}, with further lines for rabbitmq.conf. */
  public RabbitServer(Path folder, String settings) throws IOException {
    this.folder = folder;
    Files.writeString(folder.resolve("enabled_plugins"), "[].");
    Files.writeString(folder.resolve("rabbitmq-env.conf"), "");
    Files.writeString(
        folder.resolve("rabbitmq.conf"),
        "listeners.tcp.1 = 127.0.0.1:%d\ndefault_user = weir\ndefault_pass = %s\n%s"
            .formatted(port, PASSWORD, settings));
    epmd = launch("epmd", "-address", "127.0.0.1", "-port", Integer.toString(epmdPort));
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
    Await.until("epmd listens", () -> Ports.isListening(epmdPort));
  }

  public int port() {
    return port;
  }

  public String url() {
    return "amqp://weir:" + PASSWORD + "@127.0.0.1:" + port;
  }

  /** Starts it on the data that it had, unless it runs. */
  public void start() throws IOException {
    if (server != null && server.isAlive()) {
      return;
    }
    Process started = launch(SCRIPTS + "rabbitmq-server");
    server = started;
    Await.until(
        "RabbitMQ listens",
        Duration.ofMinutes(5),
        () -> !started.isAlive() || Ports.isListening(port));
    if (!started.isAlive()) {
      throw new IOException("RabbitMQ did not start: " + Files.readString(folder.resolve("out")));
    }
  }

  /** SIGKILL, so that only what is on disk survives. */
  public void kill() {
    if (server != null) {
      kill(server);
    }
    Await.until("RabbitMQ is gone", () -> !Ports.isListening(port));
  }

  /** Runs {@code rabbitmqctl}. */
  public void control(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(SCRIPTS + "rabbitmqctl"));
    command.addAll(List.of(arguments));
    if (launch(command.toArray(String[]::new)).waitFor() != 0) {
      throw new IOException(command + " failed: " + Files.readString(folder.resolve("out")));
    }
  }

  private Process launch(String... command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("out").toFile()));
    Map<String, String> env = builder.environment();
    env.keySet().removeIf(name -> name.startsWith("RABBITMQ_"));
    env.put("HOME", folder.toString());
    env.put("ERL_EPMD_ADDRESS", "127.0.0.1");
    env.put("ERL_EPMD_PORT", Integer.toString(epmdPort));
    env.put("ERL_FLAGS", "-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdio none");
    env.put("RABBITMQ_NODENAME", "weir@localhost");
    env.put("RABBITMQ_DIST_PORT", Integer.toString(distributionPort));
    Map.of(
            "RABBITMQ_CONF_ENV_FILE", "rabbitmq-env.conf",
            "RABBITMQ_CONFIG_FILE", "rabbitmq.conf",
            "RABBITMQ_ADVANCED_CONFIG_FILE", "advanced.config",
            "RABBITMQ_ENABLED_PLUGINS_FILE", "enabled_plugins",
            "RABBITMQ_MNESIA_BASE", "data",
            "RABBITMQ_LOG_BASE", "log")
        .forEach((name, file) -> env.put(name, folder.resolve(file).toString()));
    return builder.start();
  }

  private static void kill(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    children.forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  private void remove() {
    if (server != null) {
      kill(server);
    }
    kill(epmd);
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
