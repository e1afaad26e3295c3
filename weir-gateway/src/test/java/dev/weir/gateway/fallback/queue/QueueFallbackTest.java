package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Rabbit;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** From a caller's socket through the broker to the upstream's. */
class QueueFallbackTest extends GatewayFixture {
  private final Rabbit rabbit = Rabbit.shared();
  private final String name = "orders-" + UUID.randomUUID();

  @Test
  void aWriteToARouteThatIsOffArrivesShapedOnceItIsOn() throws IOException {
    backend.answering(201, "");
    start(shop("to: BACKEND, enabled: false", rabbit.url(), "keep_headers: [X-Tenant]"));
    Message answer =
        post("X-Tenant: north", "Authorization: Bearer SECRET", "X-Forwarded-For: 203.0.113.7");
    assertThat(answer.status()).isEqualTo(202);
    assertThat(answer.header("Weir-Fallback")).isEqualTo("queue");

    gateway.apply(policy(shop("to: BACKEND, rewrite: /v2/orders", rabbit.url(), "")));
    awaitMetric(1, "weir_queue_delivered_total", "queue=" + name);
    Message write = backend.requests().get(0);
    assertThat(write.line()).isEqualTo("POST /v2/orders?n=1 HTTP/1.1");
    assertThat(write.body()).isEqualTo("order");
    assertThat(write.header("Host")).isEqualTo("shop.test");
    assertThat(write.header("Idempotency-Key")).isEqualTo(answer.json().get("id").asString());
    assertThat(write.header("X-Tenant")).isEqualTo("north");
    assertThat(write.header("X-Forwarded-For")).isEqualTo("203.0.113.7");
    assertThat(write.headers("Authorization")).isEmpty();
    assertThat(admin("/metrics").body()).doesNotContain(Rabbit.PASSWORD);
  }

  @Test
  void aWriteThatIsShedIsQueuedAndItsDeliveryWaitsForASlot() throws Exception {
    start(
        """
        upstreams: { shop: { servers: [BACKEND], concurrency: 1 } }
        routes: { orders: { to: shop, fallback: [{ queue: { amqp: "%s", name: %s } }] } }
        """
            .formatted(rabbit.url(), name));
    connect().send(Wire.request("GET /held"));
    Wire server = backend.accept();
    server.read();
    Wire caller = connect().send(Wire.request("POST /orders", "Content-Length: 5") + "order");
    awaitMetric(1, "weir_concurrency_waiting");
    clock.advance(Duration.ofSeconds(1));
    assertThat(caller.read().status()).isEqualTo(202);

    awaitMetric(1, "weir_concurrency_waiting");
    assertThat(server.send(Wire.response(204, "")).read().body()).isEqualTo("order");
    server.send(Wire.response(204, ""));
    awaitMetric(1, "weir_queue_delivered_total");
    assertThat(metric("weir_concurrency_in_flight")).isZero();
  }

  @Test
  void anEmptyBodyAndALargeChunkedOneArriveWithTheirLengths() throws IOException {
    backend.answering(204, "");
    start(shop("to: BACKEND, enabled: false", rabbit.url(), ""));
    String large = "\u00ff\0".repeat(250_000);
    assertThat(ask("POST /orders", "Content-Length: 0").status()).isEqualTo(202);
    Wire wire = connect().send(Wire.request("PUT /orders", "Transfer-Encoding: chunked"));
    wire.send(Integer.toHexString(large.length()) + "\r\n" + large + "\r\n0\r\n\r\n");
    assertThat(wire.read().status()).isEqualTo(202);

    gateway.apply(policy(shop("to: BACKEND", rabbit.url(), "")));
    awaitMetric(2, "weir_queue_delivered_total");
    assertThat(backend.requests())
        .extracting(write -> write.header("Content-Length"))
        .containsExactlyInAnyOrder("0", "500000");
    assertThat(backend.requests().stream().anyMatch(write -> write.body().equals(large))).isTrue();
  }

  @Test
  void aConsumerOfOnesOwnFindsTheClientAndNoKey() throws IOException {
    start(shop("to: 'http://127.0.0.1:" + Ports.free() + "'", rabbit.url(), "redeliver: false"));
    post("X-Api-Key: SECRET-of-acme-0123456789", "Cookie: session=SECRET");

    GetResponse message = rabbit.call(channel -> channel.basicGet(name, true));
    assertThat(message.getBody()).asString().isEqualTo("order");
    assertThat(message.getProps().getHeaders().get("weir-client")).hasToString("acme");
    assertThat(message.getProps().toString()).doesNotContain("SECRET");
  }

  @Test
  void aWriteThatTheUpstreamRejectsOnItsReturnIsADeadLetter() throws IOException {
    int port = Ports.free();
    start(shop("to: 'http://127.0.0.1:" + port + "'", rabbit.url(), ""));
    assertThat(post("Idempotency-Key: mine").status()).isEqualTo(202);

    Backend returned = closing(new Backend(port)).answering(422, "no");
    awaitMetric(1, "weir_queue_dead_total");
    assertThat(rabbit.ready(name + ".dead")).isOne();
    assertThat(returned.requests().get(0).headers("Idempotency-Key")).containsExactly("mine");
  }

  @Test
  void withTheBrokerAwayTheNextFallbackAnswers() throws IOException {
    start(shop("to: BACKEND, enabled: false", "amqp://127.0.0.1:" + Ports.free(), ""));

    assertThat(post().header("Weir-Fallback")).isEqualTo("respond");
    assertThat(admin("/metrics").body()).contains("weir_queue_broker_up{queue=\"" + name + "\"} 0");
    assertThat(admin("/readyz").status()).isEqualTo(200);
  }

  private String shop(String route, String amqp, String queue) {
    return """
    trusted_proxies: [127.0.0.1]
    clients:
      from: [api_key:X-Api-Key]
      known: { acme: { api_keys: [SECRET-of-acme-0123456789] } }
    routes:
      orders: { path: /orders, %s, fallback: [
        { queue: { amqp: "%s", name: %s, %s } }, { respond: { status: 503, text: later } } ] }
    """
        .formatted(route, amqp, name, queue);
  }

  private Message post(String... fields) {
    String head = Wire.request("POST /orders?n=1", fields).stripTrailing();
    return connect().send(head + "\r\nContent-Length: 5\r\n\r\norder").read();
  }
}
