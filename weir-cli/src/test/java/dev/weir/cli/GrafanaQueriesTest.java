package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The Grafana dashboard's queries and the alert rules, in a Prometheus that scrapes the demo. */
class GrafanaQueriesTest {
  private static final JsonMapper JSON = new JsonMapper();
  private static final Path DEPLOY = Path.of("../deploy");

  @TempDir Path folder;
  private final HttpClient client = HttpClient.newHttpClient();
  private final int port = Ports.free();

  @Test
  void everyQueryReturnsData() throws IOException {
    JsonNode dashboard = JSON.readTree(DEPLOY.resolve("grafana/weir.json"));
    List<String> panels = dashboard.findValuesAsString("expr");
    List<String> menus =
        dashboard.get("templating").findValuesAsString("query").stream()
            .filter(query -> query.startsWith("label_values("))
            .map(query -> query.replaceAll("label_values\\((.*), (\\w+)\\)", "count by ($2) ($1)"))
            .toList();
    assertThat(panels).hasSizeGreaterThan(20);
    assertThat(menus).hasSize(2);

    try (Server demo = Server.start("demo", "--pace", "0")) {
      Process prometheus = scrape(demo.awaitLine("metrics are on ").replaceAll(".*//", ""));
      try {
        // A rate needs a scrape from before its event, so the story is played a second time.
        demo.awaitLine("Ctrl-C");
        awaitData("up == 1");
        send(
            HttpRequest.newBuilder(demo.url().resolve("/again"))
                .POST(HttpRequest.BodyPublishers.noBody()));

        panels.forEach(this::awaitData);
        menus.forEach(this::awaitData);
        awaitData(
            "route_outcome:weir_requests:rate2m * on (route) group_left route:weir_owner:info");
      } finally {
        prometheus.destroyForcibly().onExit().join();
      }
    }
  }

  /** With the shipped configuration, but quicker and with no Alertmanager. */
  private Process scrape(String admin) throws IOException {
    String config =
        Files.readString(DEPLOY.resolve("prometheus/prometheus.yml"))
            .replace("127.0.0.1:9901", admin)
            .replace("15s", "500ms")
            .replaceAll("alerting:\n( .*\n)+", "");
    assertThat(config).doesNotContain("alertmanagers");
    Files.copy(DEPLOY.resolve("prometheus/alerts.yml"), folder.resolve("alerts.yml"));
    return new ProcessBuilder(
            "prometheus",
            "--config.file=" + Files.writeString(folder.resolve("prometheus.yml"), config),
            "--storage.tsdb.path=" + folder.resolve("data"),
            "--web.listen-address=127.0.0.1:" + port)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  /** Fills in Grafana's variables, and waits for a number. */
  private void awaitData(String query) {
    String filled =
        query.replace("$job", "weir").replace("$route", ".*").replace("$__rate_interval", "2m");
    URI url =
        URI.create(
            "http://127.0.0.1:" + port + "/api/v1/query?query=" + URLEncoder.encode(filled, UTF_8));
    Await.until("Prometheus listens", () -> Ports.isListening(port));
    Await.until(
        "there is data for " + filled,
        () -> {
          HttpResponse<String> answer = send(HttpRequest.newBuilder(url));
          assertThat(answer.statusCode()).as(filled + answer.body()).isIn(200, 503);
          return answer.statusCode() == 200
              && JSON.readTree(answer.body()).findValues("value").stream()
                  .anyMatch(sample -> !sample.get(1).asString().equals("NaN"));
        });
  }

  private HttpResponse<String> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }
}
