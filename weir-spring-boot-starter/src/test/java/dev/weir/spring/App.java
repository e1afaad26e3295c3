package dev.weir.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.guard.Weir;
import dev.weir.testkit.DecisionTable;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.http.ResponseEntity;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.util.UriComponentsBuilder;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A real Boot application on loopback, on a fake clock, with a caller that sends bytes as given.
 */
final class App implements AutoCloseable {
  final FakeClock clock = new FakeClock(DecisionTable.START);
  final Shop shop = new Shop();
  final Path file;
  final ConfigurableApplicationContext context;

  record Answer(int status, Map<String, String> headers, String body) {
    JsonNode json() {
      return JsonMapper.shared().readTree(body);
    }
  }

  @EnableAutoConfiguration(
      excludeName = {
        "org.springframework.boot.tomcat.autoconfigure.reactive.TomcatReactiveWebServerAutoConfiguration",
        "org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration"
      })
  static class Boot {}

  @RestController
  static class Shop {
    volatile CompletableFuture<ResponseEntity<String>> held;

    @GetMapping("/status/{code}")
    ResponseEntity<String> status(@PathVariable int code) {
      return ResponseEntity.status(code).body("the application's");
    }

    @GetMapping("/throw")
    String fail() {
      throw new IllegalStateException("meant to fail");
    }

    @GetMapping("/held")
    CompletableFuture<ResponseEntity<String>> hold() {
      held = new CompletableFuture<>();
      return held;
    }

    @GetMapping("/scheme")
    String scheme(UriComponentsBuilder own) {
      return own.build().getScheme();
    }

    @RequestMapping("/**")
    String any() {
      return "the application's";
    }
  }

  App(WebApplicationType type, Path folder, String policy, String... properties)
      throws IOException {
    file = Files.writeString(Files.createTempFile(folder, "weir", ".yaml"), policy);
    context =
        new SpringApplicationBuilder(Boot.class)
            .web(type)
            .properties(
                "weir.policy=" + file,
                "server.port=0",
                "server.address=127.0.0.1",
                "server.shutdown=immediate",
                "spring.main.banner-mode=off",
                "logging.level.root=off",
                "management.endpoints.web.exposure.include=weir,prometheus")
            .properties(properties)
            .initializers(
                (GenericApplicationContext beans) -> {
                  beans.registerBean(FakeClock.class, () -> clock);
                  beans.registerBean(Shop.class, () -> shop);
                  // Closing one application must not stop the event loops of another.
                  beans.registerBean(
                      ReactorResourceFactory.class,
                      () -> {
                        ReactorResourceFactory own = new ReactorResourceFactory();
                        own.setUseGlobalResources(false);
                        own.setShutdownQuietPeriod(Duration.ZERO);
                        return own;
                      });
                })
            .run();
  }

  void change(String policy) throws IOException {
    Files.writeString(file, policy);
    context.getBean(Weir.class).reload();
  }

  Answer get(String target, String... headers) {
    return ask("GET " + target, "shop.test", headers);
  }

  Answer ask(String request, String host, String... headers) {
    return read(send("server", request, host, headers));
  }

  Answer actuator(String endpoint) {
    return read(send("management", "GET /actuator/" + endpoint, "localhost"));
  }

  Socket send(String server, String request, String host, String... headers) {
    try {
      Socket socket =
          new Socket(
              "127.0.0.1",
              context.getEnvironment().getProperty("local." + server + ".port", int.class));
      socket.setSoTimeout(60_000);
      StringBuilder head =
          new StringBuilder(request + " HTTP/1.0\r\nHost: " + host + "\r\nContent-Length: 0\r\n");
      Stream.of(headers).forEach(line -> head.append(line).append("\r\n"));
      socket.getOutputStream().write((head + "\r\n").getBytes(UTF_8));
      return socket;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Answer read(Socket socket) {
    try (socket) {
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      parts[0]
          .lines()
          .skip(1)
          .map(line -> line.split(": ?", 2))
          .forEach(line -> headers.put(line[0], line[1]));
      String body =
          headers.containsKey("Transfer-Encoding")
              ? parts[1].replaceAll("(^|\r\n)\\p{XDigit}+\r\n", "")
              : parts[1];
      return new Answer(Integer.parseInt(parts[0].substring(9, 12)), headers, body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    context.close();
  }
}
