package dev.weir.gateway.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The clock stands still, so a request that waited for no reason would wait for ever. */
class RequestCollapsingTest extends HttpCacheFixture {
  private Wire leader;
  private Wire server;

  /** A first miss has reached the upstream, which has yet to respond. */
  private void lead(String... headers) throws Exception {
    start(
        "threads: 2\nmax_cache: 256MB\n"
            + route("cache: true, limits: { all: { rate: 1000000/h } }"));
    leader = connect().send(Wire.request("GET /a", headers));
    server = backend.accept();
    server.read();
  }

  private List<Wire> follow(int count, IntFunction<String> header) {
    List<Wire> waiters =
        IntStream.range(0, count)
            .mapToObj(i -> connect().send(Wire.request("GET /a", header.apply(i))))
            .toList();
    awaitMetric(count + 1, "weir_limit_decisions_total");
    return waiters;
  }

  private List<Wire> follow(int count) {
    return follow(count, i -> "X-Number: " + i);
  }

  /** Responds to none of so many upstream requests until all have come. */
  private void respondTogether(int count, Function<Message, String> response)
      throws InterruptedException {
    List<Wire> servers = new ArrayList<>();
    while (servers.size() < count) {
      servers.add(backend.accept());
    }
    servers.forEach(each -> each.send(response.apply(each.read())));
  }

  @Test
  void thousandMissesMakeOneUpstreamRequest() throws Exception {
    lead();
    List<Wire> waiters = follow(1000);
    server.send(Wire.response(200, "one", FRESH));
    assertThat(leader.read().body()).isEqualTo("one");
    assertThat(waiters).allMatch(waiter -> waiter.read().body().equals("one"));
    assertThat(backend.connections()).isEqualTo(1);
    assertThat(server.hasInput()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "200, Cache-Control: private",
    "200, Set-Cookie: id=1",
    "200, Cache-Control: no-cache",
    "500, X-Down: yes"
  })
  void waitersGoUpstreamTogetherOnceTheHeadersRuleThemOut(int status, String header)
      throws Exception {
    lead();
    List<Wire> waiters = follow(5);
    server.send(
        "HTTP/1.1 %d Status\r\n%s\r\nETag: \"a\"\r\nContent-Length: 9\r\n\r\npart"
            .formatted(status, header));
    respondTogether(5, request -> Wire.response(200, request.header("X-Number")));
    assertThat(waiters.stream().map(waiter -> waiter.read().body()))
        .containsExactly("0", "1", "2", "3", "4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Lang", "Cookie"})
  void eachVariantOrClientMakesOneRequest(String name) throws Exception {
    lead(name + ": 0");
    List<Wire> waiters = follow(12, i -> name + ": " + i % 3);
    String response = Wire.response(200, "for 0", FRESH, "Vary: X-Lang");
    server.send(response.substring(0, response.length() - 1));
    respondTogether(
        2,
        request ->
            Wire.response(
                200, "for " + request.header(name), FRESH, "Vary: X-Lang", "Connection: close"));
    server.send("0");
    for (int i = 0; i < waiters.size(); i++) {
      assertThat(waiters.get(i).read().body()).isEqualTo("for " + i % 3);
    }
    assertThat(backend.connections()).isEqualTo(3);
  }

  @Test
  void waitForSlowUpstreamEnds() throws Exception {
    lead();
    List<Wire> waiters = follow(3);
    passTimeUntil(Duration.ofSeconds(2), () -> backend.connections() == 4);
    respondTogether(3, request -> Wire.response(200, "own"));
    assertThat(waiters).allMatch(waiter -> waiter.read().body().equals("own"));
  }

  @Test
  void leaderThatDoesNotReadHoldsNobodyUp() throws Exception {
    lead();
    String large = "x".repeat(12_000_000);
    CompletableFuture<Wire> sent =
        CompletableFuture.supplyAsync(() -> server.send(Wire.response(200, large, FRESH)));
    Message head = leader.readHead();
    assertThat(follow(1).get(0).read().body()).hasSameSizeAs(large);
    sent.join();
    assertThat(leader.readBody(head).body()).hasSameSizeAs(large);
    assertThat(backend.connections()).isEqualTo(1);
  }

  @Test
  void clientsThatDoNotReadLeaveRoomForOthersResponses() throws Exception {
    start("max_cache: 128MB\n" + route("cache: true"));
    String large = "x".repeat(7_900_000);
    backend.answering(request -> Wire.response(200, large, FRESH));
    for (int i = 0; i < 5; i++) {
      Wire slow = connect().send(Wire.request("GET /" + i));
      assertThat(slow.readHead().header("Cache-Status")).endsWith("stored");
      int finished = i - 1;
      Await.until(
          "only two are paused",
          () -> metric("weir_cache_stores_total", "result=stored") >= finished);
    }
  }

  @Test
  void fetchOutlivesItsClientForTheWaiters() throws Exception {
    lead();
    List<Wire> waiters = follow(3);
    leader.socket().shutdownOutput();
    leader.rest();
    server.send(Wire.response(200, "one", FRESH));
    assertThat(waiters).allMatch(waiter -> waiter.read().body().equals("one"));
    assertThat(backend.connections()).isEqualTo(1);
    // The leader counts as cancelled or as served, by whether its close or the response came first.
    awaitMetric(4, "weir_requests_total");
  }

  @Test
  void responseThatIsCutShortServesNobody() throws Exception {
    lead();
    List<Wire> waiters = follow(3);
    server.send(Wire.response(200, "whole", FRESH).replace("whole", "wh")).close();
    respondTogether(3, request -> Wire.response(200, "own"));
    assertThat(waiters).allMatch(waiter -> waiter.read().body().equals("own"));
  }
}
