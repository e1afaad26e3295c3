package dev.weir.gateway.http2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.TransportFixture;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A gateway with little of one resource, one address that takes it all, and one that is polite. */
class BudgetTest extends TransportFixture {
  private static final long PLENTY = 1L << 40;
  private static final long MEMORY = 4 << 20;

  private Log log;

  private void start(String policy, long memory, int descriptors) throws IOException {
    log = closing(new Log());
    backend.answering(r -> Wire.response(200, "x".repeat(r.line().contains("big") ? 400_000 : 1)));
    ResourceLimits limits = new ResourceLimits(memory, PLENTY, descriptors);
    gateway = closing(Gateway.start(policy("threads: 2\n" + policy), clock, null, limits));
  }

  private Wire hostile() throws IOException {
    InetAddress from = InetAddress.getByName("127.0.0.2");
    return closing(new Wire(new Socket(InetAddress.getLoopbackAddress(), port(), from, 0)));
  }

  private void sendHostile(int connections, String text) throws IOException {
    for (int i = 0; i < connections; i++) {
      Wire wire = hostile();
      try {
        wire.send(text);
      } catch (UncheckedIOException evicted) {
        wire.close();
      }
    }
  }

  private void assertHostileGaveWay(String resource, Wire polite) {
    String label = "resource=" + resource;
    Await.until("something is evicted", () -> metric("weir_budget_evictions_total", label) > 0);
    Await.until(
        "use is within the limit",
        () -> metric("weir_budget_used", label) <= metric("weir_budget_limit", label));
    assertThat(polite.ask("GET /").status()).isEqualTo(200);
    assertThat(statuses(5, "GET /")).containsOnly(200);
    assertThat(log.lines("Weir is short of")).singleElement().asString().contains("127.0.0.2");
  }

  private Wire polite() {
    Wire polite = connect();
    polite.ask("GET /");
    return polite;
  }

  @Test
  void unfinishedHeadersAreEvicted() throws Exception {
    start(PLAIN, MEMORY, 10_000);
    Wire polite = polite();
    sendHostile(100, "GET / HTTP/1.1\r\nX: " + "v".repeat(60_000));
    assertHostileGaveWay("memory", polite);
  }

  @Test
  void largeHeadersThatWaitAreEvictedWithA503() throws Exception {
    start(
        """
        routes:
          api: { to: BACKEND }
          slow: { path: /slow, to: BACKEND, limits: { a: { rate: 1/min, burst: 1, wait: 10h } } }
        """,
        MEMORY,
        10_000);
    Wire polite = polite();
    ask("GET /slow");
    Wire largest = hostile().send(Wire.request("GET /slow", "X: " + "v".repeat(64_000)));
    sendHostile(100, Wire.request("GET /slow", "X: " + "v".repeat(40_000)));
    assertHostileGaveWay("memory", polite);
    assertThat(largest.read().status()).isEqualTo(503);
    assertThat(metric("weir_requests_total", "outcome=overloaded")).isPositive();
  }

  @Test
  void unfinishedBodiesOfOneClientBehindAProxyLeaveRoomForTheOthers() throws Exception {
    start(
        """
        trusted_proxies: [127.0.0.0/8]
        routes: { api: { to: BACKEND, limits: { a: { per: "body:/name", rate: 99/h } } } }
        """,
        MEMORY,
        10_000);
    String head = Wire.request("POST /", "Content-Length: 20000");
    Wire polite = connect().send(head + " ".repeat(19_998));
    String hostile = Wire.request("POST /", "X-Forwarded-For: 203.0.113.9", "Content-Length: 9999");
    for (int i = 0; i < 400; i++) {
      connect().send(hostile + " ".repeat(9000));
    }
    Await.until("something is evicted", () -> metric("weir_budget_evictions_total") > 0);
    assertThat(polite.send("{}").read().status()).isEqualTo(200);
    assertThat(log.lines("Weir is short of")).singleElement().asString().contains("203.0.113.9");
  }

  @Test
  void http2StreamsThatAreNotReadAreEvicted() throws Exception {
    start(PLAIN, MEMORY, 10_000);
    Wire polite = polite();
    FrameWire reader = FrameWire.client(hostile(), FrameWire.INITIAL_WINDOW, 0);
    for (int i = 0; i < 100; i++) {
      reader.get(1 + 2 * i, "/big");
    }
    assertHostileGaveWay("memory", polite);
    assertThat(reader.skipTo(FrameWire.RESET).stream()).isPositive();
  }

  @Test
  void anAddressThatHoldsEveryConnectionGivesOneUpToAnother() throws Exception {
    start(PLAIN + "max_connections: 20", PLENTY, 10_000);
    for (int i = 0; i < 20; i++) {
      assertThat(hostile().ask("GET /").status()).isEqualTo(200);
    }
    assertThat(hostile().ask("GET /").status()).isEqualTo(503);
    assertHostileGaveWay("connections", polite());
  }

  @Test
  void oneAddressMayUseEverythingWhileNobodyElseNeedsIt() throws Exception {
    start(PLAIN + "max_connections: 20", MEMORY, 10_000);
    List<Wire> balancer = IntStream.range(0, 20).mapToObj(i -> polite()).toList();
    assertThat(ask("GET /").status()).isEqualTo(503);
    assertThat(balancer).allMatch(wire -> wire.ask("GET /").status() == 200);
    assertThat(metric("weir_budget_evictions_total")).isZero();
  }

  @Test
  void descriptorsAreKeptForServersAndForOtherAddresses() throws Exception {
    Backend hung = closing(new Backend());
    start(
        "routes: { api: { to: BACKEND }, hung: { path: /hung, to: '%s' } }".formatted(hung.url()),
        PLENTY,
        128);
    Wire polite = polite();
    FrameWire streams = FrameWire.client(hostile());
    for (int i = 0; i < 200; i++) {
      streams.get(1 + 2 * i, "/hung");
    }
    assertThat(streams.skipTo(FrameWire.HEADERS).status()).isEqualTo(503);
    assertThat(polite.ask("GET /").status()).isEqualTo(200);
    assertThat(statuses(5, "GET /")).containsOnly(200);
    assertThat(hung.connections()).isLessThan(120);
  }
}
