package dev.weir.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.ServerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What can be known of the image, the unit and the manifests without running them. */
class ManifestsTest {
  private static final String UNIT = "systemd/weir.service";

  private final List<JsonNode> objects =
      Stream.of("policy", "gateway", "webhook", "webhook-certificate")
          .flatMap(name -> Deploy.documents("kubernetes/" + name + ".yaml").stream())
          .toList();
  private final JsonNode configMap = object("ConfigMap", "weir-policy");
  private final String key = configMap.at("/metadata/labels/weir.dev~1policy").asString();
  private final JsonNode gateway = pod("weir").at("/spec/containers/0");

  @Test
  void thePolicyLoadsWithThePodsVariablesAndListensOnItsPorts() throws PolicyException {
    ServerSettings serving = serving();

    assertThat(serving.listen().get(0).address().port()).isEqualTo(port(gateway, "http"));
    assertThat(serving.admin().listen())
        .isEqualTo(new ServerSettings.Endpoint("0.0.0.0", port(gateway, "admin")));
    assertThat(serving.admin().token()).isNotNull();
    assertThat(gateway.findValues("httpGet"))
        .extracting(probe -> probe.get("port").asString() + probe.get("path").asString())
        .containsExactly("admin/healthz", "admin/healthz", "admin/readyz");
    assertThat(Deploy.find("Dockerfile", "EXPOSE (.*)"))
        .containsExactly(port(gateway, "http") + " " + port(gateway, "admin"));
  }

  @Test
  void thePolicyIsMountedAsAFolderWhereTheCommandReadsIt() {
    JsonNode mount = named(gateway.get("volumeMounts"), "policy");
    String file = mount.get("mountPath").asString() + "/" + key;

    assertThat(mount.has("subPath")).isFalse();
    assertThat(named(pod("weir").at("/spec/volumes"), "policy").at("/configMap/name"))
        .isEqualTo(configMap.at("/metadata/name"));
    assertThat(gateway.get("args").toString()).isEqualTo("[\"run\",\"" + file + "\"]");
    assertThat(Deploy.JSON.readTree(Deploy.find("Dockerfile", "CMD (.*)").get(0)))
        .isEqualTo(gateway.get("args"));
  }

  @Test
  void readinessFailsWithinTheDelayAndTheDrainEndsBeforeTheKill() throws PolicyException {
    ServerSettings.ShutdownSettings shutdown = serving().shutdown();
    JsonNode probe = gateway.get("readinessProbe");

    assertThat(shutdown.delay().toSeconds())
        .isGreaterThan(
            probe.get("periodSeconds").asLong() * probe.get("failureThreshold").asLong());
    assertThat(shutdown.delay().plus(shutdown.drain()).toSeconds())
        .isLessThan(pod("weir").at("/spec/terminationGracePeriodSeconds").asLong())
        .isLessThan(Long.parseLong(Deploy.find(UNIT, "TimeoutStopSec=(\\d+)").get(0)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"weir", "weir-webhook"})
  void aServiceAndABudgetSelectPodsThatRunAsTheImagesUser(String name) {
    JsonNode labels = pod(name).at("/metadata/labels");
    JsonNode service = object("Service", name).get("spec");

    assertThat(service.get("selector")).isEqualTo(labels);
    assertThat(
            port(pod(name).at("/spec/containers/0"), service.at("/ports/0/targetPort").asString()))
        .isGreaterThan(1023);
    for (String kind : List.of("Deployment", "PodDisruptionBudget")) {
      assertThat(object(kind, name).at("/spec/selector/matchLabels")).isEqualTo(labels);
    }
    assertThat(pod(name).at("/spec/securityContext/runAsUser").asInt())
        .isPositive()
        .hasToString(Deploy.find("Dockerfile", "USER (\\d+)").get(0));
  }

  @Test
  void theApiServerIsSentToTheWebhooksServiceUnderItsCertificatesName() {
    JsonNode hook = object("ValidatingWebhookConfiguration", "weir-policy").at("/webhooks/0");
    JsonNode target = hook.at("/clientConfig/service");
    String name = target.get("name").asString();
    JsonNode certificate = object("Certificate", name).get("spec");

    assertThat(object("Service", name).at("/spec/ports/0/port")).isEqualTo(target.get("port"));
    assertThat(certificate.at("/dnsNames/0").asString())
        .isEqualTo(name + "." + target.get("namespace").asString() + ".svc");
    assertThat(named(pod(name).at("/spec/volumes"), "tls").at("/secret/secretName"))
        .isEqualTo(certificate.get("secretName"));
    assertThat(configMap.at("/metadata/labels").propertyNames())
        .contains(hook.at("/objectSelector/matchExpressions/0/key").asString());
  }

  @Test
  void systemdAcceptsTheUnitAndRatesItsExposureLow(@TempDir Path folder) throws IOException {
    String launcher = Path.of("../weir").toRealPath().toString();
    String text = Deploy.text(UNIT).replace("/opt/weir/weir", '"' + launcher + '"');
    String unit = Files.writeString(folder.resolve("weir.service"), text).toString();

    assertThat(Deploy.run("systemd-analyze", "verify", unit)).doesNotContain("weir.service");
    assertThat(Deploy.run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit))
        .contains("Overall exposure level");
  }

  private ServerSettings serving() throws PolicyException {
    List<String> secrets =
        gateway.get("env").findParents("valueFrom").stream()
            .map(variable -> variable.get("name").asString())
            .toList();
    LoadedPolicy loaded =
        PolicyLoader.load(
            configMap.get("data").get(key).asString(),
            key,
            name -> secrets.contains(name) ? "a-secret-from-the-cluster" : null);
    assertThat(loaded.warnings()).isEmpty();
    return loaded.policy().server();
  }

  private JsonNode object(String kind, String name) {
    return objects.stream()
        .filter(object -> object.get("kind").asString().equals(kind))
        .filter(object -> object.at("/metadata/name").asString().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private JsonNode pod(String deployment) {
    return object("Deployment", deployment).at("/spec/template");
  }

  private static int port(JsonNode container, String name) {
    return named(container.get("ports"), name).get("containerPort").asInt();
  }

  private static JsonNode named(JsonNode list, String name) {
    return list.valueStream()
        .filter(item -> item.get("name").asString().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
