package dev.weir.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.netflix.eureka.server.EnableEurekaServer;
import org.springframework.context.annotation.Configuration;

/** Spring Cloud's Eureka server in a JVM of its own, on loopback, with no peer and no cache. */
final class EurekaServer implements AutoCloseable {
  /** The server itself. */
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableEurekaServer
  public static class EurekaApplication {
    public static void main(String[] arguments) {
      SpringApplication.run(EurekaApplication.class, arguments);
    }
  }

  private static final String SETTINGS =
      """
      server.address=127.0.0.1
      server.port=%1$d
      spring.jmx.enabled=false
      spring.cloud.inetutils.ignored-interfaces=.*
      spring.cloud.compatibility-verifier.enabled=false
      eureka.instance.hostname=127.0.0.1
      eureka.client.register-with-eureka=false
      eureka.client.fetch-registry=false
      eureka.client.service-url.defaultZone=http://127.0.0.1:%1$d/eureka/
      eureka.server.my-url=http://127.0.0.1:%1$d/eureka/
      eureka.server.use-read-only-response-cache=false
      eureka.server.registry-sync-retries=0
      eureka.server.response-cache-auto-expiration-in-seconds=0
      eureka.server.wait-time-in-ms-when-sync-empty=0
      eureka.dashboard.enabled=false
      """;

  private final int port = Ports.free();
  private final Path folder;
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private volatile Process process;

  EurekaServer(Path folder) throws IOException {
    this.folder = folder;
    Files.writeString(folder.resolve("application.properties"), SETTINGS.formatted(port));
    // With a hosts file of its own, the JVM asks no name server, not even for its own name.
    Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Starts it, with no instance registered. */
  void start() throws IOException {
    Path log = folder.resolve("log");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djdk.net.hosts.file=hosts",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                EurekaApplication.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Await.until(
        "Eureka serves",
        Duration.ofMinutes(2),
        () -> !process.isAlive() || (Ports.isListening(port) && send("GET", "", "") == 200));
    assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  void register(int instancePort, String status, boolean secure) {
    String instance =
        """
        {"instance": {"instanceId": "%1$d", "app": "SHOP", "hostName": "localhost", "ipAddr": "127.0.0.1",
          "status": "%2$s", "port": {"$": %3$d, "@enabled": "true"}, "securePort": {"$": %1$d, "@enabled": "%4$b"},
          "dataCenterInfo": {"@class": "com.netflix.appinfo.InstanceInfo$DefaultDataCenterInfo", "name": "MyOwn"}}}
        """
            .formatted(instancePort, status, secure ? 1 : instancePort, secure);
    assertThat(send("POST", "/SHOP", instance)).isEqualTo(204);
  }

  void setStatus(int instancePort, String status) {
    assertThat(send("PUT", "/SHOP/" + instancePort + "/status?value=" + status, "")).isEqualTo(200);
  }

  private int send(String method, String path, String json) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url() + "/eureka/apps" + path))
            .header("Content-Type", "application/json")
            .header("Accept", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(json))
            .build();
    return client.sendAsync(request, HttpResponse.BodyHandlers.discarding()).join().statusCode();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
