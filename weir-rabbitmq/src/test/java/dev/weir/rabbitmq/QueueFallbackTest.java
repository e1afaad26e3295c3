package dev.weir.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Released;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Ports;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From a client's socket through the broker to the upstream's. */
class QueueFallbackTest extends GatewayFixture {
  private final Rabbit rabbit = Rabbit.shared();
  private final String name = "orders-" + UUID.randomUUID();

  @Test
  void aWriteToARouteThatIsOffArrivesShapedOnceItIsOn() throws IOException {
    backend.answering(201, "");
    start(
        shop(
            "to: BACKEND, enabled: false",
            rabbit.url(),
            "keep_headers: [X-Tenant], drop_headers: [Authorization]"));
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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Authorization: Bearer SECRET",
        "Cookie: session=SECRET",
        "X-Api-Key: SECRET",
        "X-Amz-Security-Token: SECRET",
        "X-Hub-Signature-256: SECRET",
        "X-Session-Id: SECRET",
        "X-Tenant: SECRET",
        "X-Forwarded-User: SECRET"
      })
  void aWriteThatWouldLoseACredentialGoesToTheNextFallback(String header) throws IOException {
    Log log = closing(new Log());
    start(shop("to: BACKEND, enabled: false", rabbit.url(), ""));
    assertThat(List.of(post(header), post(header)))
        .allMatch(response -> response.header("Weir-Fallback").equals("respond"));
    assertThat(post("User-Agent: a", "Sec-Fetch-User: ?1", "Idempotency-Key: k").status())
        .isEqualTo(202);
    assertThat(log.lines(header.split(":")[0].toLowerCase(Locale.ROOT))).hasSize(1);
    assertThat(log.lines("SECRET")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                          | ?access_token=a | Accept: a        | 503
          ''                          | ?t=a            | Accept: a        | 503
          ''                          |                 | X-Id: a          | 503
          ''                          |                 | X-Caller: a      | 503
          ''                          |                 | X-Shop: a        | 503
          ''                          |                 | X-Real-IP: a     | 202
          ''                          |                 | X-Own-Token: a   | 202
          keep_headers: access_token  | ?access_token=a | Cookie: a=b      | 202
          keep_headers: Authorization |                 | Cookie: a=b      | 503
          keep_headers: X-Shop        |                 | Authorization: a | 503
          drop_headers: Cookie        |                 | Cookie: a=b      | 202
          drop_headers: Cookie        |                 | Authorization: a | 503
          drop_headers: "*"           | ?apiKey=a       | Authorization: a | 202
          """)
  void thePolicySaysWhatIsACredentialAndWhichMayBeLost(
      String settings, String query, String header, int status) throws IOException {
    start(
        """
        jwt: { secret: %s, issuer: any, audience: any, from: ["header:X-Id", "query:t"] }
        clients: { from: "header:X-Caller" }
        limits: { all: { per: ["header:X-Shop", "header:X-Real-IP"], rate: 9/s } }
        routes:
          orders:
            to: BACKEND
            enabled: false
            set_headers: { X-Own-Token: own }
            fallback: [{ queue: { amqp: "%s", name: %s, %s } }]
        """
            .formatted("s".repeat(32), rabbit.url(), name, settings));
    String line = "POST /orders" + Objects.toString(query, "");
    assertThat(ask(line, header, "Content-Length: 0").status()).isEqualTo(status);
  }

  @Test
  void aWriteWithAKeptCredentialArrivesWithItAndWithoutItsOthers() throws IOException {
    backend.answering(201, "");
    String keep = "keep_headers: [Authorization]";
    start(shop("to: BACKEND, enabled: false", rabbit.url(), keep));
    assertThat(post("Cookie: theme=dark", "Authorization: Bearer t").status()).isEqualTo(202);
    gateway.apply(policy(shop("to: BACKEND", rabbit.url(), keep)));
    awaitMetric(1, "weir_queue_delivered_total");
    assertThat(backend.requests().get(0).header("Authorization")).isEqualTo("Bearer t");
    assertThat(backend.requests().get(0).headers("Cookie")).isEmpty();
  }

  @Test
  void aWriteOutlivesAPolicyThatLacksItsRoute() throws IOException {
    backend.answering(201, "");
    start(shop("to: BACKEND, enabled: false", rabbit.url(), ""));
    assertThat(post().status()).isEqualTo(202);
    gateway.apply(policy(shop("to: BACKEND", rabbit.url(), "").replace("orders: {", "other: {")));
    awaitMetric(1, "weir_queue_parked_messages");
    gateway.apply(policy(PLAIN));
    gateway.apply(policy(shop("to: BACKEND", rabbit.url(), "")));
    awaitMetric(1, "weir_queue_delivered_total");
    assertThat(rabbit.ready(name + ".dead")).isZero();
  }

  @Test
  void aMessageOfTheReleasedBuildIsDelivered() throws IOException {
    DataInputStream header =
        closing(new DataInputStream(Files.newInputStream(Released.file("message.amqp"))));
    header.readShort();
    BasicProperties properties = new BasicProperties(header);
    rabbit.call(
        channel -> {
          channel.queueDeclare(name, true, false, false, null);
          channel.basicPublish("", name, properties, "order".getBytes(UTF_8));
          return null;
        });
    backend.answering(201, "");
    start(shop("to: BACKEND", rabbit.url(), ""));
    awaitMetric(1, "weir_queue_delivered_total");
    Message write = backend.requests().get(0);
    assertThat(List.of(write.line(), write.header("Authorization"), write.body()))
        .containsExactly("POST /orders?n=1 HTTP/1.1", "Bearer t", "order");
  }

  @Test
  void aWriteThatReliesOnItsConnectionsLoginIsNotQueued() throws Exception {
    backend.answering(200, "ok");
    start(
        "routes: { orders: { to: BACKEND, fallback: [{ queue: { amqp: '%s', name: %s } }] } }"
            .formatted(rabbit.url(), name));
    Wire user = connect();
    user.ask("POST /orders", "Authorization: Negotiate YIIticket");
    backend.close();
    awaitMetric(0, "weir_server_connections");

    assertThat(post().status()).isEqualTo(202);
    assertThat(user.ask("POST /orders").status()).isNotEqualTo(202);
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
    start(
        shop(
            "to: 'http://127.0.0.1:" + Ports.free() + "'",
            rabbit.url(),
            "redeliver: false, drop_headers: '*'"));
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
