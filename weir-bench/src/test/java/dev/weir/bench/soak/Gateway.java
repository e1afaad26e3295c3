package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One {@code weir run} process, seen from outside. */
final class Gateway {
  /** The optimising compiler would cost more than the load does. */
  static final String JVM =
      "-Xmx192m -XX:MaxDirectMemorySize=96m -XX:TieredStopAtLevel=1"
          + " -Dio.netty.leakDetection.level=paranoid";

  private static final Duration PATIENCE = Duration.ofMinutes(5);

  final int number;
  final int port = Ports.free();
  final int tlsPort = Ports.free();

  private final int adminPort = Ports.free();
  private final Path folder;
  private final Process process;

  Gateway(int number, Path launcher, Path parent, String policy, Map<String, String> variables)
      throws IOException {
    this.number = number;
    folder = Files.createDirectory(parent.resolve("gateway-" + number));
    load(policy);
    ProcessBuilder builder =
        new ProcessBuilder(launcher.toString(), "run", "weir.yaml")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    builder.environment().putAll(variables);
    builder.environment().put("XDG_STATE_HOME", folder.toString());
    builder.environment().put("PORT", "" + port);
    builder.environment().put("TLS_PORT", "" + tlsPort);
    builder.environment().put("ADMIN_PORT", "" + adminPort);
    process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  void awaitListening() throws IOException {
    Await.until(this + " listens", PATIENCE, () -> !isAlive() || Ports.isListening(adminPort));
    if (!isAlive()) {
      throw new IOException(this + " did not start: " + String.join("\n", log()));
    }
  }

  void awaitReady() throws IOException {
    awaitListening();
    Await.until(
        this + " has Redis and the broker",
        PATIENCE,
        () -> metric("weir_store_nodes") == 2 && metric("weir_queue_broker_up") == 1);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  void load(String policy) throws IOException {
    Path draft = Files.writeString(folder.resolve("draft"), policy);
    Files.move(draft, folder.resolve("weir.yaml"), StandardCopyOption.ATOMIC_MOVE);
  }

  String admin(String path) {
    try (Socket socket = new Socket("127.0.0.1", adminPort)) {
      socket.setSoTimeout(60_000);
      String request = "GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The sum of the series that start so. There must be one, so that a renamed metric is noticed.
   */
  long metric(String start) {
    return admin("/metrics")
        .lines()
        .filter(line -> line.startsWith(start))
        .map(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .reduce(Long::sum)
        .orElseThrow(() -> new IllegalStateException(this + " has no metric " + start));
  }

  /** All but the decision log's, which is opened at its first line. */
  long descriptors() {
    try (Stream<Path> open = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
      List<Path> all = open.toList();
      return all.size() - (all.stream().anyMatch(this::isDecisionLog) ? 1 : 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isDecisionLog(Path descriptor) {
    try {
      return Files.isSameFile(descriptor, folder.resolve("decisions.log"));
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  /** Netty finds a leaked buffer only once it has been collected. */
  void collectGarbage() throws IOException, InterruptedException {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    Process run =
        new ProcessBuilder(jcmd.toString(), "" + process.pid(), "GC.run")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    if (run.waitFor() != 0) {
      throw new IOException("jcmd could not reach " + this);
    }
  }

  String peakMemory() throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .map(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024 + " MB")
        .findFirst()
        .orElseThrow();
  }

  /** Sends SIGTERM, and says whether it exited with 0. */
  boolean stop() throws InterruptedException {
    process.destroy();
    return process.waitFor(2, TimeUnit.MINUTES) && process.exitValue() == 0;
  }

  List<String> log() throws IOException {
    return Files.readAllLines(folder.resolve("log"));
  }

  @Override
  public String toString() {
    return "gateway " + number;
  }
}
