package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.Wire;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** WebSockets and event streams, as in spring-cloud-gateway 1550 and 597. */
class LongStreamTest extends TransportFixture {
  private static final String POLICY =
      """
      max_body: 1KB
      upstreams: { chat: { servers: [BACKEND], timeouts: { response: 1s, idle: 10min } } }
      routes:
        api:
          to: chat
          limits: { open: { in_flight: 1 } }
          breaker: { min_calls: 1, open_when: [{ slow_rate: 1%, slow: 1s }, { error_rate: 1% }] }
          fallback: [{ respond: { status: 503 } }]
      """;
  private static final String[] UPGRADE = {"Connection: keep-alive, Upgrade", "Upgrade: websocket"};
  private static final String GRANTED =
      "HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n";

  private final HttpClient client = HttpClient.newHttpClient();

  private void passTime(Duration time) throws InterruptedException {
    clock.advance(time);
    Thread.sleep(50);
  }

  private void assertOneGoodCall() {
    awaitMetric(1, "weir_breaker_calls_total", "result=success");
    assertThat(metric("weir_breaker_calls_total")).isEqualTo(1);
    assertThat(metric("weir_breaker_state")).isZero();
  }

  @Test
  void anEventStreamsHeadersArriveAtOnceAndItsLateEventsAreNoSlowCall() throws Exception {
    start(POLICY);
    var answer =
        client.sendAsync(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port())).build(),
            HttpResponse.BodyHandlers.ofLines());
    Wire server = backend.accept();
    server.read();
    server.send("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n");
    Iterator<String> lines = answer.get().body().iterator();
    for (Duration gap : List.of(Duration.ofSeconds(3), Duration.ofMinutes(5))) {
      passTime(gap);
      gateway.apply(policy(POLICY));
      server.send("data: " + gap + "\n");
      assertThat(lines.next()).isEqualTo("data: " + gap);
    }
    assertOneGoodCall();
  }

  @Test
  void aWebSocketLivesThroughReloadsAndHoldsItsSlotUntilItCloses() throws Exception {
    start(POLICY);
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    var opening =
        client
            .newWebSocketBuilder()
            .buildAsync(
                URI.create("ws://127.0.0.1:" + port() + "/chat"),
                new WebSocket.Listener() {
                  @Override
                  public CompletionStage<?> onText(
                      WebSocket socket, CharSequence text, boolean last) {
                    heard.add(text.toString());
                    socket.request(1);
                    return null;
                  }
                });
    Wire server = backend.accept();
    String key = server.read().header("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    String accept =
        Base64.getEncoder()
            .encodeToString(MessageDigest.getInstance("SHA-1").digest(key.getBytes(UTF_8)));
    server.send(GRANTED + "Sec-WebSocket-Accept: " + accept + "\r\n\r\n\u0081\u0002hi");
    WebSocket socket = opening.get();
    assertThat(heard.take()).isEqualTo("hi");

    for (int i = 0; i < 20; i++) {
      gateway.apply(policy(POLICY));
      socket.sendText("x".repeat(100), true).get();
      assertThat(server.take(106)).startsWith("\u0081\u00e4");
    }
    passTime(Duration.ofMinutes(5));
    server.send("\u0081\u0004late");
    assertThat(heard.take()).isEqualTo("late");
    assertThat(ask("GET /").status()).isEqualTo(429);
    assertOneGoodCall();

    socket.abort();
    assertThat(server.rest()).isEmpty();
    awaitMetric(1, "weir_requests_total", "status=101", "outcome=allowed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void allThatEitherSideSentBeforeItClosedArrives(boolean callerCloses) throws Exception {
    start(POLICY);
    Wire caller = connect().send(request("GET /", UPGRADE));
    Wire server = backend.accept();
    assertThat(server.read().fields()).contains("Connection: Upgrade", "Upgrade: websocket");
    server.send(GRANTED + "\r\n");
    assertThat(caller.readHead().fields()).contains("Connection: Upgrade", "Upgrade: websocket");
    String last = "0123456789".repeat(2_000_000);
    CompletableFuture.runAsync(() -> (callerCloses ? caller : server).send(last).close());
    Thread.sleep(100);
    assertThat((callerCloses ? server : caller).rest().length()).isEqualTo(last.length());
  }

  @Test
  void aSilentWebSocketIsClosedAfterTheIdleTimeAndIsNoFailure() throws Exception {
    start(POLICY);
    Wire caller = connect().send(request("GET /", UPGRADE));
    Wire server = backend.accept();
    server.read();
    server.send(GRANTED + "\r\n");
    caller.readHead();
    clock.advance(Duration.ofMinutes(11));
    assertThat(caller.rest()).isEmpty();
    assertThat(server.rest()).isEmpty();
    assertOneGoodCall();
  }

  @Test
  void afterAnUpgradeThatIsDeclinedTheNextBytesAreARequestLikeAnyOther() throws Exception {
    backend.answering(request -> response(426, "no"));
    start(PLAIN + "limits: { all: { rate: 1/h } }");
    Wire caller = connect().send(request("GET /", UPGRADE) + request("GET /next"));
    assertThat(caller.read().status()).isEqualTo(426);
    assertThat(caller.read().status()).isEqualTo(429);
  }
}
