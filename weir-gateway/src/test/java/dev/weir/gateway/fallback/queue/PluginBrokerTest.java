package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.MemoryBroker;
import dev.weir.gateway.kit.Message;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.time.Duration;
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
  void aWriteIsDeliveredWithTheValuesThatItHadButStoresNoCredential() throws IOException {
    String clients =
        "clients: { from: 'api_key:X-Api-Key', known: { ann: { api_keys: [anns-key-0123456789] } } }\n";
    String headers =
        "    set_headers: { X-User: '{client}', X-Team: '{header:Team}', X-Copy: '{header:X-Api-Key}' }\n";
    backend.answering(201, "");
    start(clients + shop(MemoryBroker.URL, false) + headers);
    ask("POST /", "Content-Length: 0", "X-Api-Key: anns-key-0123456789", "Team: red");
    ask("POST /", "Content-Length: 0", "X-User: ann");
    assertThat(MemoryBroker.queue(name))
        .noneMatch(message -> message.write().toString().contains("anns-key"));

    gateway.apply(policy(clients + shop(MemoryBroker.URL, true) + headers));
    passTimeUntil(Duration.ofSeconds(1), () -> backend.requests().size() == 2);
    assertThat(backend.requests())
        .extracting(
            sent ->
                sent.header("X-User") + " " + sent.header("X-Team") + " " + sent.header("X-Copy"))
        .containsExactlyInAnyOrder("ann red null", "null null null");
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
