package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Reloads, the admin port and shutdown. */
class LifecycleTest extends GatewayFixture {
  private static String saying(String text) {
    return "routes: { api: { respond: { text: " + text + " } } }\n";
  }

  /** As in Kong 7835 and haproxy 1497. */
  @Test
  void aSpentLimitAndAnOpenBreakerOutliveReloadsUnderLoad() throws Exception {
    backend.answering(request -> response(request.target().equals("/sick") ? 500 : 200, ""));
    String policy =
        """
        threads: 2
        routes:
          spent: { path: /spent, to: BACKEND, limits: { all: { rate: 1/h } } }
          sick: { path: /sick, to: BACKEND, breaker: { open_when: [{ consecutive_failures: 1 }] } }
          well: { path: /well, to: BACKEND }
        """;
    start(policy);
    ask("GET /spent");
    ask("GET /sick");
    AtomicInteger rounds = new AtomicInteger();
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<?> load =
        CompletableFuture.runAsync(
            () -> {
              for (Wire caller = connect(); !stop.get(); rounds.incrementAndGet()) {
                assertThat(caller.ask("GET /spent").status()).isEqualTo(429);
                assertThat(caller.ask("GET /sick").status()).isEqualTo(503);
                assertThat(caller.ask("GET /well").status()).isEqualTo(200);
              }
            });
    for (int i = 0; i < 20; i++) {
      gateway.apply(policy(policy + "  extra" + i + ": { path: /extra, to: BACKEND }"));
      int before = rounds.get();
      Await.until("more traffic", () -> rounds.get() > before + 1 || load.isDone());
    }
    stop.set(true);
    load.join();
    assertThat(metric("weir_policy_reloads_total", "result=success")).isEqualTo(20);
    assertThat(metric("weir_requests_total", "route=well")).isEqualTo(rounds.get());
    assertThat(backend.connections()).isLessThanOrEqualTo(2);
  }

  @Test
  void aReloadMovesTheListenerWithoutDroppingARequestOrChangesNothing() throws Exception {
    start(PLAIN);
    int before = port();
    Wire caller = connect().send(request("GET /"));
    Wire server = backend.accept();
    assertThatThrownBy(
            () -> gateway.apply(policy(saying("no") + "listen: 127.0.0.1:" + backend.port())))
        .hasMessageContaining(
            "cannot listen on 127.0.0.1:" + backend.port() + ": Address already in use");
    assertThat(port()).isEqualTo(before);

    gateway.apply(policy(saying("moved") + "listen: 127.0.0.1:" + Ports.free()));
    assertThat(ask("GET /").body()).isEqualTo("moved");
    Await.until("the old port closes", () -> !Ports.isListening(before));
    server.read();
    server.send(response(200, "finished"));
    assertThat(caller.read().body()).isEqualTo("finished");
  }

  @Test
  void aReloadCanChangeOnlyTheInterfaceOfAPort() throws Exception {
    int port = Ports.free();
    start(saying("one") + "listen: 127.0.0.1:" + port);
    gateway.apply(policy(saying("two") + "listen: localhost:" + port));
    assertThat(ask("GET /").body()).isEqualTo("two");
  }

  @Test
  void shutdownFailsReadinessThenFinishesWhatHasBegun() throws Exception {
    start(PLAIN);
    int port = port();
    Wire caller = connect().send(request("GET /"));
    Wire server = backend.accept();
    server.read();
    FutureTask<Void> stopping = shutDownInBackground();
    Await.until("the port closes", () -> !Ports.isListening(port));
    assertThat(admin("/readyz").status()).isEqualTo(503);
    assertThat(admin("/healthz").status()).isEqualTo(200);
    assertThat(stopping).isNotDone();
    server.send(response(200, "finished"));
    Message answer = caller.read();
    assertThat(answer.body()).isEqualTo("finished");
    assertThat(answer.header("Connection")).isEqualTo("close");
    passTimeUntil(Duration.ofSeconds(1), stopping::isDone);
    stopping.get();
  }

  @Test
  void duringTheDelayNewCallersAreStillServed() throws Exception {
    start(saying("here") + "shutdown: { delay: 1h }");
    FutureTask<Void> stopping = shutDownInBackground();
    Await.until("readiness fails", () -> admin("/readyz").status() == 503);
    assertThat(ask("GET /").body()).isEqualTo("here");
    stopping.cancel(true);
  }

  @Test
  void aRequestThatOutlastsTheDrainIsCutOff() throws Exception {
    start(PLAIN + "shutdown: { drain: 50ms }");
    Wire caller = connect().send(request("GET /"));
    backend.accept().read();
    gateway.shutDown();
    // Which of its two connections closes first is not fixed.
    assertThat(caller.rest()).matches("(?s)|HTTP/1.1 502 .*");
  }

  @Test
  void anUnframedBodyThatShutdownCutsOffDoesNotLookWhole() throws Exception {
    start(PLAIN + "shutdown: { drain: 50ms }");
    Wire caller = connect().send("GET / HTTP/1.0\r\n\r\n");
    Wire server = backend.accept();
    server.read();
    server.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n");
    caller.readHead();
    gateway.shutDown();
    assertThatThrownBy(caller::rest).hasMessageContaining("reset");
  }

  private FutureTask<Void> shutDownInBackground() {
    FutureTask<Void> stopping =
        new FutureTask<>(
            () -> {
              gateway.shutDown();
              return null;
            });
    new Thread(stopping).start();
    return stopping;
  }

  @Test
  void onAnotherInterfaceOnlyHealthAndMetricsAreOpen() throws Exception {
    start(PLAIN + "admin: { listen: '0.0.0.0:0', token: a-long-admin-token }");
    assertThat(List.of("/healthz", "/readyz", "/metrics", "/other"))
        .map(path -> admin(path).status())
        .containsExactly(200, 200, 200, 401);
    assertThat(admin("/other", "Authorization: Bearer a-long-admin-token").status()).isEqualTo(404);
  }

  @Test
  void metricsCountByRouteAndNameThePolicy() throws Exception {
    backend.answering(200, "ok");
    start(
        "routes: { api: { path: /a, to: BACKEND, labels: { team: shop }, limits: { all: { rate: 1/min } } } }");
    statuses(3, "GET /a");
    ask("GET /elsewhere");
    assertThat(admin("/metrics").body())
        .contains(
            "weir_requests_total{outcome=\"allowed\",route=\"api\",status=\"200\"} 1.0",
            "weir_requests_total{outcome=\"refused\",route=\"api\",status=\"429\"} 2.0",
            "weir_requests_total{outcome=\"unrouted\",route=\"\",status=\"404\"} 1.0",
            "weir_request_duration_seconds_count{route=\"api\"} 3",
            "weir_upstream_duration_seconds_count{upstream=\"" + backend.url() + "\"} 1",
            "weir_limit_decisions_total{limit=\"api/all\",result=\"refused\"} 2.0",
            "weir_limit_keys{limit=\"api/all\"} 1.0",
            "weir_retry_after_seconds_bucket{le=\"60.0\"} 2",
            "weir_route_info{route=\"api\",team=\"shop\"} 1")
        .containsPattern("weir_policy_info\\{hash=\"[0-9a-f]{64}\"} 1");
  }
}
