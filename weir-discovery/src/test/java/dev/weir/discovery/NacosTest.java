package dev.weir.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a stub of Nacos's HTTP API. It also covers what is the same for every registry. */
class NacosTest extends DiscoveryFixture {
  private final Backend nacos = closing(new Backend().answering(this::respond));
  private volatile int version = 1;
  private volatile String instances = "";
  private volatile String token;
  private volatile String fault;

  private String respond(Message request) {
    String target = request.target();
    if (fault != null) {
      return fault;
    }
    if (target.equals(version == 1 ? "/nacos/v1/auth/login" : "/nacos/v3/auth/user/login")) {
      return request.body().equals("username=weir&password=s3%26cret")
          ? Wire.response(200, "{\"accessToken\":\"" + token + "\",\"tokenTtl\":18000}")
          : Wire.response(403, "user not found!");
    }
    if (!target.startsWith(
        version == 1 ? "/nacos/v1/ns/instance/list?" : "/nacos/v3/client/ns/instance/list?")) {
      return Wire.response(404, "");
    }
    if (token != null && !target.endsWith("&accessToken=" + token)) {
      return Wire.response(403, "token invalid!");
    }
    String form =
        version == 1
            ? "{\"name\":\"DEFAULT_GROUP@@shop\",\"hosts\":[%s]}"
            : "{\"code\":0,\"message\":\"success\",\"data\":[%s]}";
    return Wire.response(200, form.formatted(instances));
  }

  private static String instance(int port, double weight, boolean healthy, boolean enabled) {
    return """
        {"ip":"127.0.0.1","port":%d,"weight":%s,"healthy":%b,"enabled":%b,"metadata":{}}"""
        .formatted(port, weight, healthy, enabled);
  }

  private void list(Backend... servers) {
    instances =
        String.join(
            ",", Stream.of(servers).map(each -> instance(each.port(), 1, true, true)).toList());
  }

  private String policyWith(String settings) {
    return discovering("nacos: '" + nacos.url() + "', " + settings);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void usableInstancesShareRequestsByWeight(int apiVersion) throws IOException {
    version = apiVersion;
    instances =
        String.join(
            ",",
            instance(a.port(), 0.5, true, true),
            instance(b.port(), 1.5, true, true),
            instance(1, 1, false, true),
            instance(2, 1, true, false),
            instance(3, 0, true, true),
            instance(70_000, 1, true, true),
            "{\"ip\":\"a\\r\\nb\",\"port\":80}");
    start(policyWith("group: 'g 1', namespace: dev"));
    assertThat(Collections.frequency(bodies(8), "b")).isEqualTo(6);
    assertThat(serverUrls()).containsExactlyInAnyOrder(a.url(), b.url());
    assertThat(nacos.requests().get(0).target())
        .endsWith("?serviceName=shop&groupName=g%201&namespaceId=dev");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void itLogsInAgainWhenItsTokenExpires(int apiVersion) throws IOException {
    version = apiVersion;
    token = "first";
    list(a);
    start(policyWith("user: weir, password: 's3&cret'"));
    assertThat(bodies(1)).containsExactly("a");
    token = "second";
    list(b);
    Await.until("b serves", () -> bodies(1).contains("b"));
  }

  @Test
  void aWrongPasswordIsReportedAndShownNowhere() throws IOException {
    token = "first";
    Log log = closing(new Log());
    start(discovering("nacos: '" + nacos.url().replace("//", "//weir:hunter2@") + "'"));
    Await.until("it is logged", () -> !log.lines("403; check the credentials").isEmpty());
    assertThat(ask("GET /").status()).isEqualTo(503);
    assertThat(admin("/readyz").status()).isEqualTo(200);
    assertThat(log.lines("") + admin("/api/status").body() + admin("/metrics").body())
        .doesNotContain("hunter2");
  }

  @Test
  void aServerThatStaysKeepsItsConnection() throws IOException {
    list(a);
    start(policyWith(""));
    bodies(2);
    list(a, b);
    awaitServers(2, 0);
    gateway.apply(policy(policyWith("grace: 1min")));
    assertThat(bodies(4)).contains("a", "b");
    list(a);
    awaitServers(1, 0);
    assertThat(bodies(4)).containsOnly("a");
    assertThat(a.connections()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "<html>", "{}", "{\"hosts\":7}"})
  void aResponseThatIsNoListChangesNothing(String body) throws IOException {
    list(a);
    start(policyWith("grace: 0s"));
    awaitServers(1, 0);
    fault = Wire.response(200, body);
    awaitMetric(0, "weir_discovery_up");
    assertThat(bodies(1)).containsExactly("a");
  }

  @Test
  void theLastListServesThroughAnOutageAReloadAndARestart(@TempDir Path state) throws IOException {
    list(a, b);
    gateway = closing(Gateway.start(policy(policyWith("")), clock, state));
    Await.until("the list is saved", () -> nacos.requests().size() > 1);
    fault = Wire.response(503, "");
    awaitMetric(0, "weir_discovery_up");
    gateway.apply(policy(policyWith("grace: 1min")));
    assertThat(bodies(2)).containsExactlyInAnyOrder("a", "b");

    gateway.close();
    gateway = closing(Gateway.start(policy(policyWith("")), clock, state));
    assertThat(bodies(2)).containsExactlyInAnyOrder("a", "b");

    gateway.apply(policy(policyWith("group: other")));
    assertThat(ask("GET /").status()).isIn(502, 503);
    assertThat(serverUrls()).isEmpty();
  }

  @Test
  void anEmptyListIsBelievedOnlyAfterTheGracePeriod() throws IOException {
    list(a, b);
    start(policyWith(""));
    awaitServers(2, 0);
    list();
    awaitServers(0, 2);
    assertThat(bodies(2)).containsExactlyInAnyOrder("a", "b");
    clock.advance(Duration.ofMinutes(5));
    awaitServers(0, 0);
    assertThat(ask("GET /").status()).isEqualTo(503);
  }

  @Test
  void anUnlistedServerThatHasStoppedLeavesEarly() throws IOException {
    Backend stopping = closing(new Backend().answering(200, "c"));
    list(a, b, stopping);
    start(policyWith(""));
    awaitServers(3, 0);
    list(a);
    awaitServers(1, 2);
    stopping.close();
    Await.until(
        "it has left",
        () -> {
          assertThat(ask("GET /").status()).isEqualTo(200);
          return serverUrls().size() == 2;
        });
  }

  @Test
  void anotherNodeOfTheRegistryTakesOver() throws IOException {
    Backend broken = closing(new Backend().answering(500, ""));
    list(a);
    start(discovering("nacos: '" + broken.url() + "/nacos/," + nacos.url() + "'"));
    assertThat(bodies(1)).containsExactly("a");
  }

  @Test
  void readinessAndRequestsWaitForTheFirstRead() throws IOException {
    CompletableFuture<Void> release = new CompletableFuture<>();
    nacos.answering(
        request -> {
          release.join();
          return respond(request);
        });
    list(a);
    start(policyWith(""));
    Wire client = connect().send(Wire.request("GET /"));
    assertThat(admin("/readyz").status()).isEqualTo(503);
    release.complete(null);
    assertThat(client.read().body()).isEqualTo("a");
    assertThat(admin("/readyz").status()).isEqualTo(200);
  }
}
