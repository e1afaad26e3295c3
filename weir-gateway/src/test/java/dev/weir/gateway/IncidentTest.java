package dev.weir.gateway;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.TrapClock;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Hung backends, held probes, and faults of the gateway's own. */
class IncidentTest extends TransportFixture {
  private static final String GUARDED =
      "routes: { api: { to: BACKEND, breaker: { open_for: 2s, open_when: [{ consecutive_failures: 1 }] } } }";

  private final TrapClock trap = new TrapClock(clock);

  private static void bug() {
    throw new IllegalStateException("planted");
  }

  private void giveUpAfter(Duration wait, String request) throws Exception {
    Wire client = connect().send(request);
    Wire server = backend.accept();
    server.readHead();
    clock.advance(wait);
    client.close();
    server.rest();
  }

  private void halfOpen() throws Exception {
    Wire client = connect().send(Wire.request("GET /"));
    Wire server = backend.accept();
    server.read();
    server.send(Wire.response(500, "", "Connection: close"));
    assertThat(client.read().status()).isEqualTo(500);
    clock.advance(ofSeconds(2));
  }

  @Test
  void aClientThatGivesUpOnAHungBackendCountsAsATimeout() throws Exception {
    start(GUARDED);
    giveUpAfter(ofSeconds(1), Wire.request("GET /"));
    awaitMetric(2, "weir_breaker_state");
  }

  @Test
  void soDoesOneWhoseBackendHangsAfterItsHeaders() throws Exception {
    start(GUARDED);
    Wire client = connect().send(Wire.request("GET /"));
    Wire server = backend.accept();
    server.read();
    server.send("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n");
    client.readHead();
    clock.advance(ofSeconds(1));
    client.close();
    awaitMetric(2, "weir_breaker_state");
  }

  @Test
  void aQuickHangUpOrAnUnfinishedUploadCountsForNothing() throws Exception {
    start(GUARDED);
    giveUpAfter(ofMillis(100), Wire.request("GET /"));
    giveUpAfter(ofSeconds(5), Wire.request("POST /", "Content-Length: 9") + "x");
    awaitMetric(2, "weir_breaker_calls_total", "result=ignored");
    assertThat(metric("weir_breaker_state")).isZero();
  }

  @Test
  void aTricklingUploadDoesNotHoldTheProbe() throws Exception {
    start(GUARDED);
    halfOpen();
    connect().send(Wire.request("POST /", "Content-Length: 1000") + "x");
    backend.accept().readHead();
    backend.answering(200, "ok");
    Await.until("another request probes", () -> ask("GET /").status() == 200);
  }

  @Test
  void aSlowResponseBodyDoesNotHoldTheProbe() throws Exception {
    start(GUARDED);
    halfOpen();
    Wire slow = connect().send(Wire.request("GET /"));
    Wire server = backend.accept();
    server.read();
    server.send("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nx");
    slow.readHead();
    backend.answering(200, "ok");
    assertThat(ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void anExceptionWhileConnectingEndsTheRequestAndBlamesNoServer() throws Exception {
    Log log = closing(new Log());
    backend.answering(200, "ok");
    start(GUARDED, trap);
    trap.within("ConnectAttempt.succeed", IncidentTest::bug);
    assertThat(statuses(2, "GET /")).containsExactly(500, 200);
    assertThat(log.lines("planted")).hasSize(1);
    assertThat(log.lines("A request on route 'api' failed")).hasSize(1);
  }

  @Test
  void anExceptionInAResumedStepEndsTheRequestAndFreesWhatItHeld() throws Exception {
    Log log = closing(new Log());
    backend.answering(200, "ok");
    start(
        """
        routes:
          api:
            to: BACKEND
            limits:
              paced: { rate: 20/s, burst: 1, wait: 1s }
              open: { in_flight: 1 }
        """,
        trap);
    ask("GET /");
    trap.within("Exchange.run", IncidentTest::bug);
    assertThat(ask("GET /").status()).isEqualTo(500);
    assertThat(log.lines("planted")).hasSize(1);
    clock.advance(ofSeconds(1));
    assertThat(ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void runningOutOfMemoryReachesTheHandlerThatEndsTheProcess() throws Exception {
    CompletableFuture<Throwable> fatal = new CompletableFuture<>();
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    closing(() -> Thread.setDefaultUncaughtExceptionHandler(before));
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fatal.complete(error));
    closing(new Log());
    start(PLAIN, trap);
    trap.within(
        "ConnectAttempt.succeed",
        () -> {
          throw new OutOfMemoryError("planted");
        });
    ask("GET /");
    assertThat(fatal.getNow(null)).isInstanceOf(OutOfMemoryError.class);
  }

  @Test
  void aStuckLoopFailsBothProbesUntilItRunsAgain() throws Exception {
    Log log = closing(new Log());
    CompletableFuture<Void> release = new CompletableFuture<>();
    start(PLAIN, trap);
    closing(() -> release.complete(null));
    trap.within("ConnectAttempt.succeed", release::join);
    connect().send(Wire.request("GET /"));
    passTimeUntil(ofSeconds(1), () -> admin("/healthz").status() == 503);
    assertThat(admin("/readyz").status()).isEqualTo(503);
    Await.until("the log says where", () -> !log.lines("ConnectAttempt.succeed").isEmpty());
    release.complete(null);
    Await.until("it is healthy", () -> admin("/healthz").status() == 200);
  }
}
