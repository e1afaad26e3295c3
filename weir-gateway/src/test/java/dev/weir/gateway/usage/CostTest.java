package dev.weir.gateway.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Compressed;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostTest extends GatewayFixture {
  private static final String TOKENS =
      """
      limits:
        tokens:
          rate: 1000/h
          cost: { reserve: 200, settle: "json:/usage/total" }
          charge_on: [2xx, 5xx]
      routes:
        chat: { path: /chat, to: BACKEND }
        free: { path: /left, respond: { status: 404 } }
      """;
  private static final String STREAM =
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";

  /** envoyproxy/ai-gateway 680. */
  @Test
  void parallelStreamsCannotAllSlipInBeforeTheFirstIsCharged() throws Exception {
    start(TOKENS);
    fiftyCallsAtOnce(port(), port());
    assertThat(left(port())).isEqualTo(250);
  }

  @Test
  void twoGatewaysShareOneBudgetThroughRedis() throws Exception {
    Redis redis = closing(Redis.start());
    String shared =
        TOKENS + "store: { redis: '" + redis.url() + "', timeout: 5s, on_failure: refuse }";
    start(shared);
    int other = closing(Gateway.start(policy(shared), clock)).addresses().get(0).port();
    for (int port : List.of(port(), other)) {
      Await.until("the store is reached", () -> askAt(port, "GET /left").status() == 404);
    }
    fiftyCallsAtOnce(port(), other);
    Await.until("both have settled", () -> left(port()) == 250 && left(other) == 250);
  }

  private void fiftyCallsAtOnce(int one, int other) throws Exception {
    List<Wire> callers = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      callers.add(closing(Wire.to(i % 2 == 0 ? one : other)).send(Wire.request("POST /chat")));
    }
    List<Wire> servers = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      servers.add(streaming("{}"));
    }
    callers.removeIf(caller -> caller.readHead().status() == 429);
    assertThat(callers).hasSize(5).allMatch(caller -> caller.chunk().equals("data: {}\n\n"));
    servers.forEach(server -> server.send(event(usage(150)) + event("[DONE]") + "0\r\n\r\n"));
    assertThat(callers).allMatch(caller -> rest(caller).endsWith("[DONE]\n\n"));
  }

  @ParameterizedTest
  @CsvSource({"10, {}, 800", "300, {}, 700", "10, [DONE], 990"})
  void aHangUpIsChargedOnceAndEarnsNoRefundBeforeTheLastEvent(int soFar, String next, int left)
      throws Exception {
    start(TOKENS);
    Wire caller = connect().send(Wire.request("POST /chat"));
    Wire server = streaming(usage(soFar));
    caller.readHead();
    caller.chunk();
    server.send(event(next));
    caller.chunk();
    caller.close();
    awaitMetric(1, "weir_requests_total", "route=chat");
    assertThat(left(port())).isEqualTo(left);
  }

  @ParameterizedTest
  @CsvSource({"30, 970", "0, 1000", "5000, 0", "-1, 800", "lots, 800"})
  void aHeaderSettlesUnlessItIsNoAmount(String amount, int left) throws Exception {
    backend.answering(request -> Wire.response(200, "", "X-Used: " + amount));
    start(TOKENS.replace("json:/usage/total", "header:X-Used"));
    ask("GET /chat");
    assertThat(left(port())).isEqualTo(left);
  }

  @ParameterizedTest
  @CsvSource({
    "identity, {}",
    "identity, <html>",
    "gzip, not gzip",
    "br, '{\"usage\":{\"total\":1}}'"
  })
  void anAnswerWithNoReadableUsageKeepsTheReserve(String coding, String body) throws Exception {
    backend.answering(request -> Wire.response(200, body, "Content-Encoding: " + coding));
    start(TOKENS);
    assertThat(ask("GET /chat").body()).isEqualTo(body);
    assertThat(left(port())).isEqualTo(800);
  }

  @Test
  void aCompressedStreamIsPassedOnAsItComesAndSettles() throws Exception {
    start(TOKENS);
    Wire caller = connect().send(Wire.request("POST /chat", "Accept-Encoding: gzip"));
    Wire server = backend.accept();
    server.read();
    String body = Compressed.gzip("data: {}\n\ndata: " + usage(30) + "\n\n");
    String start = body.substring(0, 20);
    server.send(STREAM.replace("Transfer", "Content-Encoding: gzip\r\nTransfer") + chunk(start));
    caller.readHead();
    assertThat(caller.chunk()).isEqualTo(start);
    server.send(chunk(body.substring(20)) + chunk(""));
    assertThat(start + rest(caller)).isEqualTo(body);
    assertThat(left(port())).isEqualTo(970);
  }

  @Test
  void aTrailerSettles() throws Exception {
    backend.answering(request -> STREAM + event("{}") + "0\r\nX-Used: 30\r\n\r\n");
    start(TOKENS.replace("json:/usage/total", "header:X-Used"));
    ask("GET /chat");
    assertThat(left(port())).isEqualTo(970);
  }

  @ParameterizedTest
  @CsvSource({"'br, gzip;q=0.5, zstd', gzip", "br, identity", "'*, gzip;q=0', identity"})
  void aCallerCannotAskForACodingThatHidesItsUsage(String asked, String passed) throws Exception {
    String body = Compressed.gzip(usage(700));
    backend.answering(request -> Wire.response(200, body, "Content-Encoding: gzip"));
    start(TOKENS);
    assertThat(ask("GET /chat", "Accept-Encoding: " + asked).body()).isEqualTo(body);
    assertThat(backend.requests().get(0).header("Accept-Encoding")).isEqualTo(passed);
    assertThat(left(port())).isEqualTo(300);
  }

  @ParameterizedTest
  @CsvSource({"200, 960", "500, 970"})
  void theAnswerThatTheCallerGetsCountsEvenAfterAFailure(int backupStatus, int left)
      throws Exception {
    backend.answering(500, usage(30));
    Backend backup = closing(new Backend()).answering(backupStatus, usage(40));
    start(TOKENS.replace("to: BACKEND", "to: BACKEND, fallback: [{ to: '" + backup.url() + "' }]"));
    ask("GET /chat");
    assertThat(left(port())).isEqualTo(left);
  }

  @Test
  void withNoReserveCallsPassUntilTheBudgetIsSpent() throws Exception {
    backend.answering(200, usage(333));
    start(TOKENS.replace("reserve: 200", "reserve: 0"));
    assertThat(statuses(5, "GET /chat")).containsExactly(200, 200, 200, 200, 429);
  }

  private Wire streaming(String first) throws InterruptedException {
    Wire server = backend.accept();
    server.read();
    return server.send(STREAM + event(first));
  }

  /** Asks with a request that gets its reserve back, and so costs nothing. */
  private static int left(int port) {
    Message answer = askAt(port, "GET /left");
    int reserved = answer.status() == 429 ? 0 : 200;
    return Integer.parseInt(answer.header("X-RateLimit-Remaining")) + reserved;
  }

  private static String usage(int total) {
    return "{\"usage\":{\"total\":" + total + "}}";
  }

  private static String event(String data) {
    return chunk("data: " + data + "\n\n");
  }

  private static String chunk(String data) {
    return Integer.toHexString(data.length()) + "\r\n" + data + "\r\n";
  }

  private static String rest(Wire caller) {
    StringBuilder rest = new StringBuilder();
    for (String chunk = caller.chunk(); !chunk.isEmpty(); chunk = caller.chunk()) {
      rest.append(chunk);
    }
    return rest.toString();
  }
}
