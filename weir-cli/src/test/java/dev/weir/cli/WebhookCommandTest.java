package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class WebhookCommandTest {
  private static final JsonMapper JSON = new JsonMapper();
  private static final Path MANIFESTS = Path.of("../deploy/kubernetes");

  @TempDir Path folder;

  @Test
  void theManifestsCommandAdmitsTheShippedPolicyRejectsATypoAndStopsCleanly() throws Exception {
    run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90"
            + " -subj /CN=webhook -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt");
    String[] args =
        yaml(Files.readString(MANIFESTS.resolve("webhook.yaml")))
            .findValue("args")
            .valueStream()
            .map(JsonNode::asString)
            .map(arg -> arg.replace("8443", "127.0.0.1:0").replace("/etc/weir/tls", "" + folder))
            .toArray(String[]::new);
    String configMap = Files.readString(MANIFESTS.resolve("policy.yaml"));

    try (Server webhook = Server.start(args)) {
      assertThat(review(webhook, configMap).get("allowed").asBoolean()).isTrue();
      JsonNode typo = review(webhook, configMap.replace("breaker:", "braker:"));
      assertThat(typo.at("/status/message").asString())
          .startsWith("weir.yaml:13:5: ")
          .contains("'breaker'");

      webhook.process().destroy();
      assertThat(webhook.process().waitFor()).isZero();
    }
  }

  @Test
  void aMissingCertificateIsBadInputAndABadAddressIsBadUsage() {
    String missing = folder.resolve("missing.pem").toString();

    Run noFile =
        Run.weir("webhook", "--listen", "127.0.0.1:0", "--cert", missing, "--key", missing);
    Run noPort =
        Run.weir("webhook", "--listen", "127.0.0.1:x", "--cert", missing, "--key", missing);

    assertThat(noFile.status()).isEqualTo(1);
    assertThat(noFile.err()).contains(missing, "does not exist").hasLineCount(1);
    assertThat(noPort.status()).isEqualTo(2);
    assertThat(noPort.err()).startsWith("--listen: ");
  }

  private JsonNode review(Server webhook, String configMap) throws Exception {
    Map<String, Object> review =
        Map.of(
            "apiVersion", "admission.k8s.io/v1",
            "kind", "AdmissionReview",
            "request", Map.of("uid", "1", "object", yaml(configMap)));
    JSON.writeValue(folder.resolve("review"), review);
    String curl = "curl -q -sS --noproxy * --cacert tls.crt --data-binary @review ";
    return JSON.readTree(run(curl + webhook.url() + "/validate")).get("response");
  }

  private static JsonNode yaml(String text) {
    Load load = new Load(LoadSettings.builder().build());
    return JSON.valueToTree(load.loadAllFromString(text).iterator().next());
  }

  private String run(String command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command.split(" "))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
