package dev.weir.gateway.kit;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** A real RabbitMQ on loopback, with a folder and an epmd of its own. It ends with the JVM. */
public final class Rabbit {
  public static final String PASSWORD = "s3cret-of-the-broker";

  /** The scripts on the PATH are wrappers that switch to the system's user and folders. */
  private static final String SCRIPTS = "/usr/lib/rabbitmq/bin/";

  private static Rabbit shared;

  private final Path folder = Files.createTempDirectory("weir-rabbit");
  private final Authority authority = new Authority(folder);
  private final int port = Ports.free();
  private final int tlsPort = Ports.free();
  private final int epmdPort = Ports.free();
  private final int distributionPort = Ports.free();
  private final Process epmd;
  private Process server;

  /** What a test does on a channel of its own. */
  public interface Call<T> {
    T on(Channel channel) throws Exception;
  }

  private Rabbit() throws IOException {
    Authority.Leaf leaf = authority.issue("localhost");
    Files.writeString(folder.resolve("enabled_plugins"), "[].");
    Files.writeString(folder.resolve("rabbitmq-env.conf"), "");
    Files.writeString(
        folder.resolve("rabbitmq.conf"),
        """
        listeners.tcp.1 = 127.0.0.1:%d
        listeners.ssl.1 = 127.0.0.1:%d
        ssl_options.certfile = %s
        ssl_options.keyfile = %s
        default_user = weir
        default_pass = %s
        """
            .formatted(port, tlsPort, leaf.cert(), leaf.key(), PASSWORD));
    epmd = launch("epmd", "-address", "127.0.0.1", "-port", Integer.toString(epmdPort));
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
    Await.until("epmd listens", () -> Ports.isListening(epmdPort));
  }

  /** The one broker of this JVM, running. Tests keep apart by the names of their queues. */
  public static synchronized Rabbit shared() {
    try {
      if (shared == null) {
        shared = new Rabbit();
      }
      shared.start();
      return shared;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int port() {
    return port;
  }

  public String url() {
    return "amqp://weir:" + PASSWORD + "@127.0.0.1:" + port;
  }

  /** Its certificate comes from {@link #authority} and names only {@code localhost}. */
  public String tlsUrl(String host) {
    return "amqps://weir:" + PASSWORD + "@" + host + ":" + tlsPort;
  }

  public Authority authority() {
    return authority;
  }

  /** Starts it on the data that it had, unless it runs. */
  public void start() throws IOException {
    if (server != null && server.isAlive()) {
      return;
    }
    server = launch(SCRIPTS + "rabbitmq-server");
    Await.until("RabbitMQ listens", () -> !server.isAlive() || Ports.isListening(port));
    if (!server.isAlive()) {
      throw new IOException("RabbitMQ did not start: " + Files.readString(folder.resolve("out")));
    }
  }

  /** SIGKILL, so that only what is on disk survives. */
  public void kill() {
    kill(server);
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

  public <T> T call(Call<T> call) {
    try (Connection connection = connect()) {
      return call.on(connection.createChannel());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** How many messages are ready, which leaves out those that a consumer holds. */
  public long ready(String queue) {
    return call(channel -> channel.messageCount(queue));
  }

  private Connection connect() throws IOException, TimeoutException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(port);
    factory.setUsername("weir");
    factory.setPassword(PASSWORD);
    factory.setAutomaticRecoveryEnabled(false);
    return factory.newConnection();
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
