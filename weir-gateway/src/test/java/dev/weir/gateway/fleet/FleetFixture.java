package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/**
 * Gateways that share a real Redis, and so run on the real clock. Periods are long enough that
 * nothing refills during a test.
 */
abstract class FleetFixture extends GatewayFixture {
  /** So long that a busy machine never makes a healthy store look away. */
  static final String PATIENT = "timeout: 10s";

  final String prefix = UUID.randomUUID().toString();
  final List<Gateway> nodes = new ArrayList<>();

  @BeforeEach
  void serve() {
    backend.answering(200, "ok");
  }

  String store(String url, String options) {
    return "store: { redis: \"%s\", prefix: %s, %s }\n".formatted(url, prefix, options);
  }

  static String route(String limits) {
    return "routes: { api: { path: /**, to: BACKEND, limits: { " + limits + " } } }\n";
  }

  void startTwo(String policy) throws IOException {
    join(policy, Clock.system());
    join(policy, Clock.system());
    awaitEach(1, "weir_store_up");
    awaitEach(nodes.size(), "weir_store_nodes");
  }

  void join(String policy, Clock clock) throws IOException {
    start(policy, clock);
    nodes.add(gateway);
  }

  void reload(String policy) throws IOException {
    for (Gateway node : nodes) {
      node.apply(policy(policy));
    }
  }

  void awaitEach(double value, String metric) {
    for (Gateway node : nodes) {
      gateway = node;
      awaitMetric(value, metric);
    }
  }

  int portOf(int turn) {
    return nodes.get(turn % nodes.size()).addresses().get(0).port();
  }

  Message askNode(int turn, String line, String... fields) {
    return askAt(portOf(turn), line, fields);
  }

  /** Has the backend leave open its answer to any path that ends in {@code /hold}. */
  void serveStreams() {
    String stream = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
    backend.answering(
        request -> request.target().endsWith("/hold") ? stream : Wire.response(200, "ok"));
  }

  Wire hold(int port, String who) {
    Wire wire = closing(Wire.to(port)).send(Wire.request("GET /" + who + "/hold"));
    assertThat(wire.readHead().status()).isEqualTo(200);
    return wire;
  }

  /** How many pass, of requests sent to each node in turn. All others must get 429. */
  int passing(int times, String line, String... fields) {
    return passed(IntStream.range(0, times).mapToObj(i -> askNode(i, line, fields)).toList());
  }

  /** The same, with all of the requests sent before any answer is read. */
  int passingAtOnce(int times, String line) {
    List<Wire> wires =
        IntStream.range(0, times).mapToObj(i -> closing(Wire.to(portOf(i)))).toList();
    wires.forEach(wire -> wire.send(Wire.request(line)));
    return passed(wires.stream().map(Wire::read).toList());
  }

  private static int passed(List<Message> answers) {
    assertThat(answers).extracting(Message::status).isSubsetOf(200, 429);
    return (int) answers.stream().filter(answer -> answer.status() == 200).count();
  }

  /** Four callers that ask for {@code /load} without a pause, each time as another user. */
  final class Load {
    private final Map<Integer, Integer> statuses = new ConcurrentHashMap<>();
    private final AtomicInteger sent = new AtomicInteger();
    private final List<CompletableFuture<Void>> callers = new ArrayList<>();
    private volatile boolean stopped;

    Load() {
      for (int i = 0; i < 4; i++) {
        Wire wire = closing(Wire.to(portOf(i)));
        callers.add(CompletableFuture.runAsync(() -> call(wire), task -> new Thread(task).start()));
      }
      awaitMore();
    }

    private void call(Wire wire) {
      while (!stopped) {
        int status = wire.ask("GET /load", "X-User: " + sent.incrementAndGet() % 500).status();
        statuses.merge(status, 1, Integer::sum);
      }
    }

    void awaitMore() {
      int before = sent.get();
      Await.until("more requests are answered", () -> sent.get() > before + 100);
    }

    /** How often each status was seen. A broken connection fails the test. */
    Map<Integer, Integer> stop() {
      awaitMore();
      stopped = true;
      callers.forEach(CompletableFuture::join);
      return statuses;
    }
  }
}
