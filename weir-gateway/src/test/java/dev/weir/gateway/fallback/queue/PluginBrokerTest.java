package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.MemoryBroker;
import dev.weir.gateway.kit.Message;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PluginBrokerTest extends GatewayFixture {
  private final String name = "orders-" + UUID.randomUUID();

  @Test
  void aUsersBrokerKeepsWritesUntilTheirRouteIsOn() throws IOException {
    backend.answering(201, "");
    start(shop(MemoryBroker.URL, false));
    assertThat(post("/orders").status()).isEqualTo(202);

    gateway.apply(policy(shop(MemoryBroker.URL, true)));
    awaitMetric(1, "weir_queue_delivered_total");
    assertThat(backend.requests())
        .extracting(Message::line)
        .containsExactly("POST /orders HTTP/1.1");
    assertThat(MemoryBroker.queue(name)).isEmpty();
  }

  @Test
  void itGetsDeadLettersAndTheCapFromWeir() throws IOException {
    backend.answering(422, "");
    start(
        shop(MemoryBroker.URL, false).replace("name:", "redeliver: false, max_messages: 1, name:"));
    assertThat(post("/first").status()).isEqualTo(202);
    assertThat(post("/second").status()).isEqualTo(503);

    gateway.apply(policy(shop(MemoryBroker.URL, true)));
    awaitMetric(1, "weir_queue_dead_total");
    assertThat(MemoryBroker.queue(name + ".dead"))
        .extracting(dead -> dead.write().target() + ": " + dead.deadReason)
        .containsExactly("/first: status 422");
  }

  @Test
  void itsErrorIsLoggedWithoutItsUrl() throws IOException {
    Log log = closing(new Log());
    start(shop("memory://ann:hunter2@down", false));

    Await.until("it is logged", () -> !log.lines("down refuses its URL").isEmpty());
    assertThat(post("/orders").status()).isEqualTo(503);
    assertThat(log.lines("hunter2")).isEmpty();
  }

  @Test
  void aSchemeThatNoPluginClaimsIsAnErrorInThePolicy() {
    assertThatThrownBy(() -> policy(shop("kafka://up", true)))
        .hasMessageContaining("a broker's URL starts with");
  }

  private Message post(String path) {
    return ask("POST " + path, "Content-Length: 0");
  }

  private String shop(String url, boolean enabled) {
    return """
    routes:
      orders:
        path: /**
        to: BACKEND
        enabled: %s
        fallback: [queue: { amqp: "%s", name: %s, drop_headers: "*" }]
    """
        .formatted(enabled, url, name);
  }
}
