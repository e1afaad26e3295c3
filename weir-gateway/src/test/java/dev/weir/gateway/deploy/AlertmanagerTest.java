package dev.weir.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Program;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class AlertmanagerTest {
  private static final String CONFIG = "prometheus/alertmanager.yml";

  @TempDir Path folder;
  private final int port = Ports.free();

  @Test
  void amtoolAcceptsTheConfiguration() {
    assertThat(Deploy.run("amtool", "check-config", Deploy.path(CONFIG))).contains("SUCCESS");
  }

  @ParameterizedTest
  @CsvSource({
    "checkout, payments, critical, payments-pager",
    "checkout, payments, warning,  checkout-chat",
    "checkout, shop,     critical, checkout-pager",
    "checkout, shop,     info,     checkout-chat",
    "platform, weir,     critical, platform-pager",
    "platform, weir,     warning,  platform-chat",
    "unlisted, payments, critical, platform-pager",
  })
  void anAlertIsRoutedByTeamServiceAndSeverity(
      String team, String service, String severity, String receiver) {
    String command = "amtool config routes test team=%s service=%s severity=%s --config.file=%s";

    String output =
        Deploy.run(command.formatted(team, service, severity, Deploy.path(CONFIG)).split(" "));

    assertThat(output.lines()).last().isEqualTo(receiver);
  }

  @Test
  void aCauseHoldsBackWhatItExplainsUntilItEnds() throws IOException {
    try (Backend receivers = new Backend().answering(200, "")) {
      Process alertmanager = start(receivers);
      try {
        ObjectNode breaker = alert("WeirBreakerOpen", "orders", "critical");
        Await.until("it is ready", () -> Program.curl("-f", url("/-/ready")).exit() == 0);
        post(breaker, alert("WeirReloadFailed", "", "warning"));
        Await.until("both causes are sent", () -> sent(receivers).size() == 2);

        // Each inhibited alert shares its group, and so its notification, with one that is not.
        post(
            alert("WeirManyRefused", "orders", "critical"),
            alert("WeirFrequentFallbacks", "orders", "warning"),
            alert("WeirPoliciesDiffer", "", "warning"),
            alert("WeirManyRefused", "cart", "critical"),
            alert("WeirLasting429s", "orders", "warning"));
        Await.until("the unexplained are sent", () -> sent(receivers).size() >= 4);
        assertThat(sent(receivers))
            .containsExactly(
                "/checkout-chat WeirLasting429s orders",
                "/checkout-chat WeirReloadFailed",
                "/checkout-pager WeirBreakerOpen orders",
                "/checkout-pager WeirManyRefused cart");

        post(breaker.put("endsAt", Instant.now().toString()));
        Await.until("the symptoms are sent", () -> sent(receivers).size() >= 6);
        assertThat(sent(receivers))
            .hasSize(6)
            .contains(
                "/checkout-chat WeirFrequentFallbacks orders",
                "/checkout-pager WeirManyRefused orders");
      } finally {
        alertmanager.destroyForcibly().onExit().join();
      }
    }
  }

  /** On loopback, alone, with short waits, and with every receiver at the mock. */
  private Process start(Backend receivers) throws IOException {
    String config =
        Deploy.text(CONFIG)
            .replaceAll("https?://[^/]+", receivers.url())
            .replaceAll("(group_wait|group_interval): \\w+", "$1: 200ms");
    return new ProcessBuilder(
            "prometheus-alertmanager",
            "--config.file=" + Files.writeString(folder.resolve("config.yml"), config),
            "--storage.path=" + folder,
            "--web.listen-address=127.0.0.1:" + port,
            "--cluster.listen-address=")
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  private static ObjectNode alert(String name, String route, String severity) {
    ObjectNode alert = Deploy.JSON.createObjectNode();
    alert
        .putObject("labels")
        .put("alertname", name)
        .put("job", "weir")
        .put("route", route)
        .put("team", "checkout")
        .put("service", "shop")
        .put("severity", severity);
    return alert;
  }

  private void post(ObjectNode... alerts) {
    String body = Deploy.JSON.writeValueAsString(alerts);
    Program ended =
        Program.curl("-f", "-HContent-Type: application/json", "-d", body, url("/api/v2/alerts"));
    assertThat(ended.exit()).as(ended.output()).isZero();
  }

  private static Set<String> sent(Backend receivers) {
    Set<String> sent = new TreeSet<>();
    for (Message notification : receivers.requests()) {
      for (JsonNode labels : notification.json().get("alerts").findValues("labels")) {
        String name = labels.get("alertname").asString();
        sent.add(
            (notification.target() + " " + name + " " + labels.path("route").asString("")).strip());
      }
    }
    return sent;
  }

  private String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }
}
