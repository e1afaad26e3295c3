package dev.weir.gateway.webhook;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Program;
import dev.weir.loader.PolicyLoader;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class KubernetesWebhookTest extends GatewayFixture {
  private static final JsonMapper JSON = new JsonMapper();
  private static final String UID = "4b1d-\"7";
  private static final String GOOD = "routes: { api: { to: 'http://127.0.0.1:9000' } }\n";
  private static final String BAD = "routes:\n  api: { pth: /a }\nlimits: { a: { rate: 5 } }\n";

  @TempDir Path folder;
  private Authority authority;
  private Authority.Leaf leaf;
  private KubernetesWebhook webhook;
  private HttpClient.Version version = HttpClient.Version.HTTP_2;

  @BeforeEach
  void startWebhook() throws IOException {
    authority = new Authority(folder);
    leaf = authority.issue("127.0.0.1");
    webhook = closing(KubernetesWebhook.start("127.0.0.1:0", leaf.cert(), leaf.key(), clock));
  }

  @ParameterizedTest
  @EnumSource
  void aBadPolicyIsRejectedWithTheMessagesOfCheck(HttpClient.Version protocol) {
    version = protocol;
    String messages =
        catchThrowable(() -> PolicyLoader.load(BAD, "weir.yaml", name -> null)).getMessage();

    JsonNode response = review(configMap(BAD));

    assertThat(response.get("allowed").asBoolean()).isFalse();
    assertThat(response.at("/status/message").asString())
        .isEqualTo(messages)
        .startsWith("weir.yaml:2:10: ")
        .hasLineCount(2);
  }

  @Test
  void aGoodPolicyIsAllowedWithItsWarningsWhateverStandsBesideIt() {
    ObjectNode configMap = configMap(GOOD + "trusted_proxies: [0.0.0.0/0]\n");
    configMap.withObject("data").put("notes.yaml", BAD);

    JsonNode response = review(configMap);

    assertThat(response.get("allowed").asBoolean()).isTrue();
    assertThat(response.get("warnings")).hasSize(1);
    assertThat(response.at("/warnings/0").asString())
        .startsWith("weir.yaml:2:19: trusted_proxies: this trusts everyone");
  }

  @Test
  void itsOwnVariablesAndFilesAreNotReadAndTheGatewaysAreNotMissed() throws IOException {
    Path noKey = Files.writeString(folder.resolve("no-key.pem"), "neither key nor certificate");
    String policy =
        """
        listen: { address: 8443, tls: { cert: only-there.pem, key: '%s' } }
        threads: ${PATH}
        admin: { token: "${ONLY_ON_THE_GATEWAYS}" }
        jwt: { public_key: '%s', issuer: any, audience: any }
        """
            .formatted(noKey, noKey);

    JsonNode response = review(configMap(GOOD + policy));

    assertThat(response.get("allowed").asBoolean()).as(response.toString()).isTrue();
    assertThat(response.get("warnings")).isEmpty();
  }

  @Test
  void aPolicyInUtf16IsCheckedToo() {
    for (String policy : new String[] {GOOD, BAD}) {
      ObjectNode configMap = configMap("").without("data");
      String encoded = Base64.getEncoder().encodeToString(policy.getBytes(UTF_16));
      configMap.withObject("binaryData").put("weir.yaml", encoded);

      assertThat(review(configMap).get("allowed").asBoolean()).isEqualTo(policy.equals(GOOD));
    }
  }

  @Test
  void aLabelThatNamesNoKeyIsRejected() {
    ObjectNode configMap = configMap(GOOD);
    configMap.withObject("/metadata/labels").put("weir.dev/policy", "true");

    assertThat(review(configMap).at("/status/message").asString())
        .contains("has no key 'true'", "must name the key that holds the policy");
  }

  @Test
  void otherObjectsAndDeletionsAreLeftAlone() {
    ObjectNode going = configMap(BAD);
    going.withObject("metadata").put("deletionTimestamp", "2026-03-02T10:00:00Z");
    JsonNode[] objects = {
      configMap(BAD).without("metadata"), configMap(BAD).put("kind", "Secret"), going, null
    };

    for (JsonNode object : objects) {
      assertThat(review(object).get("allowed").asBoolean()).isTrue();
    }
  }

  @Test
  void theLargestConfigMapIsChecked() {
    String padding = "# a comment\n".repeat(87_000);

    assertThat(review(configMap(padding + BAD)).at("/status/message").asString())
        .startsWith("weir.yaml:87002:10: ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "[]",
        "{'apiVersion':'admission.k8s.io/v1','kind':'AdmissionReview'}",
        "{'apiVersion':'admission.k8s.io/v1beta1','kind':'AdmissionReview','request':{'uid':'1'}}"
      })
  void whatIsNoReviewGets400(String body) {
    HttpResponse<String> answer = post(body.replace('\'', '"'));

    assertThat(answer.statusCode()).isEqualTo(400);
    assertThat(answer.body()).containsAnyOf("not JSON", "Send an AdmissionReview");
  }

  @Test
  void aBodyOverTheCapGets413() throws IOException {
    Path body = Files.write(folder.resolve("body"), new byte[KubernetesWebhook.MAX_BODY_BYTES + 1]);

    assertThat(curl(authority, "/validate", "--http1.1", "--data-binary", "@" + body))
        .contains("\"status\":413");
  }

  @Test
  void aRenewedCertificateIsServedWithoutARestart() throws IOException {
    assertThat(curl(authority, "/healthz", "-f")).isEqualTo("ok\n");
    Authority next = new Authority(folder);
    Authority.Leaf renewed = next.issue("127.0.0.1");

    Files.move(renewed.cert(), leaf.cert(), REPLACE_EXISTING);
    Files.move(renewed.key(), leaf.key(), REPLACE_EXISTING);

    Await.until("the new one serves", () -> curl(next, "/healthz", "-f").equals("ok\n"));
  }

  private static ObjectNode configMap(String policy) {
    return JSON.valueToTree(
        Map.of(
            "kind", "ConfigMap",
            "metadata", Map.of("labels", Map.of("weir.dev/policy", "weir.yaml")),
            "data", Map.of("weir.yaml", policy)));
  }

  private JsonNode review(JsonNode object) {
    ObjectNode review = JSON.createObjectNode();
    review.put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
    review.putObject("request").put("uid", UID).set("object", object);
    HttpResponse<String> answer = post(review.toString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    assertThat(answer.version()).isEqualTo(version);
    assertThat(answer.headers().firstValue("Content-Type")).contains("application/json");
    JsonNode body = JSON.readTree(answer.body());
    assertThat(body.get("apiVersion")).isEqualTo(review.get("apiVersion"));
    assertThat(body.get("kind")).isEqualTo(review.get("kind"));
    assertThat(body.at("/response/uid").asString()).isEqualTo(UID);
    return body.get("response");
  }

  private HttpResponse<String> post(String body) {
    HttpClient client =
        HttpClient.newBuilder().sslContext(authority.trusting()).version(version).build();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url("/validate?timeout=10s")))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    return client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }

  private String curl(Authority trusted, String path, String... options) {
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("--cacert", trusted.file().toString(), url(path)));
    return Program.curl(arguments.toArray(String[]::new)).output();
  }

  private String url(String path) {
    return "https://127.0.0.1:" + webhook.address().port() + path;
  }
}
