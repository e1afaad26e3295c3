package dev.weir.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.weir.gateway.fallback.QueuedWriteDeliverer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeliveryTest extends QueueFixture {
  private static final int MAX_IN_FLIGHT = 64;
  private static final String FAST = "pace: 2000/s";

  @Test
  void aWriteArrivesAsItsCallerSentItWithItsIdAsTheKey() {
    apply(FAST);
    RequestHead sent = post("/orders?n=%31", "Content-Type: text/plain", "Cookie: a=b");
    String id = offering(sent, "café").join();
    awaitMetric("delivered", 1);

    Delivery delivery = deliveries.get(0);
    RequestHead request = delivery.request();
    assertThat(List.of(delivery.route(), request.method(), request.target(), delivery.body()))
        .containsExactly("orders", "POST", "/orders?n=%31", "café");
    assertThat(request.host()).isEqualTo("shop.test");
    assertThat(request.contentLength()).isEqualTo(5);
    assertThat(request.peer()).isEqualTo(ADDRESS);
    assertThat(request.from().secure()).isTrue();
    assertThat(request.headers().entries())
        .containsExactly(
            Map.entry("content-type", "text/plain"),
            Map.entry("idempotency-key", id),
            Map.entry("x-request-id", "request-1"));
    queues.close();
    assertThat(rabbit.ready(name)).isZero();
  }

  @Test
  void anOutageUsesNoAttemptsAndKeepsTheOrder() {
    List<String> sent = fill("m", 20);
    AtomicInteger calls = new AtomicInteger();
    List<Integer> outage = List.of(QueuedWriteDeliverer.NOT_NOW, 503, 429, 504);
    answer(body -> calls.get() < outage.size() ? outage.get(calls.getAndIncrement()) : 200);
    apply(FAST + ", max_attempts: 1");

    awaitMetric("delivered", 20);
    assertThat(bodies().subList(0, 4)).containsOnly("m0");
    assertThat(bodies().subList(4, 24)).isEqualTo(sent);
  }

  @Test
  void aLongOutageGivesMessagesBackToTheBrokerInTheirOrder() {
    List<String> sent = fill("m", 10);
    answer(body -> QueuedWriteDeliverer.NOT_NOW);
    apply(FAST + ", max_attempts: 1");
    hurryUntil(Duration.ofSeconds(1), () -> bodies().contains("m1"));
    int before = deliveries.size();
    hurryUntil(Duration.ofMinutes(5), () -> deliveries.size() > before + 4);
    assertThat(bodies().subList(before + 1, before + 5)).containsOnly("m0");

    queues.close();
    assertThat(sent).allMatch(body -> body.equals(new String(take(name).getBody(), UTF_8)));
  }

  @Test
  void aQuorumQueueWithADeliveryLimitLosesNothingInALongOutage() {
    Map<String, Object> limited = Map.of("x-queue-type", "quorum", "x-delivery-limit", 7);
    rabbit.call(channel -> channel.queueDeclare(name, true, false, false, limited));
    answer(body -> 503);
    apply(FAST);
    offer("one");
    hurryUntil(Duration.ofMinutes(5), () -> deliveries.size() > 12);

    answer(body -> 200);
    hurryUntil(Duration.ofSeconds(1), () -> metric("delivered") == 1);
  }

  @Test
  void aQuorumQueueLosesNothingToMoreReconnectsThanItsDeliveryLimit() throws IOException {
    declareQuorum(1);
    List<String> sent = fill("m", 3);
    upstream = body -> new CompletableFuture<>();
    try (BrokerRelay relay = new BrokerRelay(rabbit)) {
      apply(relay.url(), FAST);
      for (int i = 0; i < 6; i++) {
        Await.until("all are under way", () -> bodies().containsAll(sent));
        deliveries.clear();
        relay.cut("publishing");
        relay.cut("delivery");
      }
      assertThat(deliverAll(sent)).containsAll(sent);
    }
  }

  @Test
  void aMessageThatTheBrokerDropsBeforeItCanBePublishedAnewIsRestored() throws IOException {
    declareQuorum(1);
    List<String> sent = fill("m", 1);
    upstream = body -> new CompletableFuture<>();
    try (BrokerRelay relay = new BrokerRelay(rabbit)) {
      relay.bar("publishing");
      apply(relay.url(), FAST);
      for (int tries : List.of(1, 2)) {
        Await.until("it is under way", () -> deliveries.size() == tries);
        relay.cut("delivery");
      }
      relay.bar("");
      assertThat(deliverAll(sent)).isEqualTo(sent);
    }
  }

  private void declareQuorum(int deliveryLimit) {
    Map<String, Object> limited =
        Map.of("x-queue-type", "quorum", "x-delivery-limit", deliveryLimit);
    rabbit.call(channel -> channel.queueDeclare(name, true, false, false, limited));
  }

  private List<String> deliverAll(List<String> wanted) {
    List<String> accepted = new CopyOnWriteArrayList<>();
    answer(body -> accepted.add(body) ? 200 : 500);
    Await.until("all have arrived", () -> accepted.containsAll(wanted));
    return accepted;
  }

  @Test
  void aMessageThatAloneMeetsAnOutageIsPassed() {
    fill("stuck", 1);
    fill("m", 5);
    answer(body -> body.startsWith("stuck") ? 504 : 200);
    apply(FAST + ", max_attempts: 1");

    hurryUntil(Duration.ofSeconds(1), () -> metric("delivered") == 5);
    assertThat(metric("dead")).isZero();
  }

  @Test
  void aSlowUpstreamGetsManyWritesAtOnceButNoMoreThanTheCap() {
    fill("m", 100);
    CompletableFuture<Integer> slow = new CompletableFuture<>();
    upstream = body -> slow;
    apply(FAST);

    Await.until("the cap is reached", () -> deliveries.size() >= MAX_IN_FLIGHT);
    assertThat(rabbit.ready(name)).isEqualTo(100 - MAX_IN_FLIGHT);
    slow.complete(201);
    awaitMetric("delivered", 100);
  }

  @Test
  void aRejectedWriteIsADeadLetterWithItsReason() {
    answer(body -> 422);
    apply(FAST);
    String id = offer("bad");
    awaitMetric("dead", 1);

    GetResponse first = take(dead);
    assertThat(first.getBody()).asString().isEqualTo("bad");
    assertThat(QueueMessageFormat.decode(first.getProps()).id()).isEqualTo(id);
    assertThat(reason(first)).isEqualTo("status 422");
    assertThat(deliveries).hasSize(1);
  }

  @Test
  void aPoisonMessageLetsTheRestPassAndEndsAsADeadLetter() {
    fill("poison", 1);
    fill("m", 5);
    answer(body -> body.startsWith("poison") ? 500 : 200);
    apply(FAST + ", max_attempts: 2");

    awaitMetric("dead", 1);
    assertThat(bodies()).containsExactly("poison0", "m0", "m1", "m2", "m3", "m4", "poison0");
    assertThat(reason(take(dead))).isEqualTo("status 500 on attempt 2");
  }

  @Test
  void morePoisonThanCanStepAsideGoesToTheBackWithItsAttempts() {
    for (int i = 0; i < 12; i++) {
      fill("poison" + i, 1);
      fill("m" + i, 1);
    }
    answer(body -> body.startsWith("poison") ? 500 : 200);
    apply(FAST + ", max_attempts: 1000");

    awaitMetric("delivered", 12);
    queues.close();
    List<GetResponse> left = IntStream.range(0, 12).mapToObj(i -> take(name)).toList();
    assertThat(left).anyMatch(message -> QueueMessageFormat.attempts(message.getProps()) > 0);
    assertThat(rabbit.ready(name) + rabbit.ready(dead)).isZero();
  }

  @Test
  void anUpstreamThatFailsEverythingKillsNothing() {
    fill("m", 10);
    answer(body -> deliveries.size() <= 7 ? 500 : 200);
    apply(FAST + ", max_attempts: 2");

    awaitMetric("delivered", 10);
    assertThat(metric("dead")).isZero();
  }

  @Test
  void aMessageOfAnUnknownOrBrokenFormatIsADeadLetterWhole() {
    apply(FAST);
    awaitMetric("broker_up", 1);
    Map<String, Object> future = Map.of("weir-format", 2, "novelty", "kept");
    publish(new BasicProperties.Builder().headers(future).expiration("60000").build(), "newer");
    publish(null, "foreign");
    QueuedWrite smuggler =
        new QueuedWrite(
            "id",
            Instant.EPOCH,
            "orders",
            "POST",
            "/ HTTP/1.1\r\n",
            null,
            false,
            Map.of(),
            ADDRESS.toString(),
            null,
            Map.of());
    publish(QueueMessageFormat.encode(smuggler), "broken");
    awaitMetric("dead", 3);

    GetResponse newer = take(dead);
    assertThat(newer.getBody()).asString().isEqualTo("newer");
    assertThat(newer.getProps().getHeaders().get("novelty")).hasToString("kept");
    assertThat(newer.getProps().getExpiration()).isNull();
    assertThat(reason(newer)).isEqualTo("unreadable: weir-format is not 1");
    assertThat(take(dead).getBody()).asString().isEqualTo("foreign");
    assertThat(reason(take(dead))).contains("target");
    assertThat(deliveries).isEmpty();
  }

  @Test
  void deletedQueuesAreDeclaredAgainAndNoDeadLetterIsLost() {
    apply(FAST);
    offer("first");
    awaitMetric("delivered", 1);
    rabbit.call(channel -> channel.queueDelete(name));
    Await.until("a write is taken", () -> offer("second") != null);
    awaitMetric("delivered", 2);

    rabbit.call(channel -> channel.queueDelete(dead));
    answer(body -> 400);
    offer("third");
    awaitMetric("dead", 1);
    assertThat(take(dead).getBody()).asString().isEqualTo("third");
    assertThat(bodies()).containsOnlyOnce("third");
  }

  @Test
  void aWriteUnderWayIsStillQueuedWhenDeliveryIsSwitchedOff() {
    upstream = body -> new CompletableFuture<>();
    apply(FAST);
    offer("one");
    Await.until("it is under way", () -> deliveries.size() == 1);

    apply("redeliver: false");
    Await.until("it is back", () -> rabbit.ready(name) == 1);
  }

  private List<String> fill(String prefix, int count) {
    apply("redeliver: false");
    List<String> bodies = IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    var ids = bodies.stream().map(body -> offering(post("/orders"), body)).toList();
    assertThat(ids).allMatch(id -> id.join() != null);
    return bodies;
  }

  private static String reason(GetResponse message) {
    return message.getProps().getHeaders().get("weir-reason").toString();
  }
}
