package dev.weir.rabbitmq;

import dev.weir.gateway.Gateway;
import dev.weir.loader.PolicyLoader;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A gateway in a JVM of its own, which logs the classes that it loads. */
final class GatewayProcess implements AutoCloseable {
  private final int port = Ports.free();
  private final Path log;
  private final Process process;

  GatewayProcess(Path folder, String routes) throws IOException {
    log = Files.createTempFile(folder, "gateway", ".log");
    String policy = "listen: 127.0.0.1:%d\nadmin: { listen: 127.0.0.1:0 }\nthreads: 1\n%s";
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-verbose:class",
                "-cp",
                System.getProperty("java.class.path"),
                GatewayProcess.class.getName(),
                policy.formatted(port, routes))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Await.until("the gateway listens", () -> !process.isAlive() || Ports.isListening(port));
    if (!process.isAlive()) {
      throw new IOException("the gateway did not start: " + log());
    }
  }

  /** Serves until its input ends, so that it cannot outlive the tests. */
  public static void main(String[] arguments) throws Exception {
    Gateway.start(
        PolicyLoader.load(arguments[0], "weir.yaml", name -> null).policy(), Clock.system());
    System.in.readAllBytes();
    System.exit(0);
  }

  int port() {
    return port;
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  /** SIGKILL. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
