package dev.weir.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.weir.gateway.kit.Log;
import dev.weir.plugin.queue.QueuedWrite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages whose route the policy lacks, and the permissions that all of the queues need. */
class ParkingTest extends QueueFixture {
  private final String parked = name + ".parked";

  @Test
  void messagesWaitForTheirRouteAndHoldUpNoOthers() {
    publishFor("gone", 200);
    publishFor("orders", 1);
    applyRoutes(rabbit.url(), "1/min", "orders");
    awaitMetric("delivered", 1);
    awaitMetric("parked_messages", 200);
    assertThat(bodies()).containsExactly("orders0");

    applyRoutes(rabbit.url(), "2000/s", "orders", "gone");
    awaitMetric("delivered", 201);
    awaitMetric("parked_messages", 0);
    assertThat(bodies()).doesNotHaveDuplicates();
    assertThat(rabbit.ready(dead) + rabbit.ready(parked)).isZero();
  }

  @Test
  void aQueueThatReturnsDeliversOnlyThoseWhoseRouteIsBack() {
    publishFor("first", 3);
    publishFor("second", 2);
    applyRoutes(rabbit.url(), "2000/s", "orders");
    awaitMetric("parked_messages", 5);
    queues.close();

    applyRoutes(rabbit.url(), "2000/s", "second");
    awaitMetric("delivered", 2);
    queues.close();
    assertThat(bodies()).containsExactlyInAnyOrder("second0", "second1");
    assertThat(rabbit.ready(parked)).isEqualTo(3);
  }

  @Test
  void whatAnotherGatewayParksIsFound() {
    apply("pace: 2000/s");
    offer("own");
    awaitMetric("delivered", 1);
    rabbit.call(
        channel -> {
          channel.basicPublish("", parked, properties("orders", "id"), new byte[0]);
          return null;
        });
    hurryUntil(Duration.ofMinutes(1), () -> metric("delivered") == 2);
  }

  @Test
  void theDocumentedPermissionsAreEnough() throws Exception {
    Matcher documented =
        Pattern.compile("set_permissions weir '(.*)' '(.*)' '(.*)'")
            .matcher(
                Files.readString(Path.of("../docs/guides/fallbacks.md")).replace("orders", name));
    assertThat(documented.find()).isTrue();
    String url = userWith(documented.group(1), documented.group(2), documented.group(3));
    useEveryQueue(url, 1);

    queues.close();
    rabbit.control("set_permissions", name, "^$", documented.group(2), documented.group(3));
    useEveryQueue(url, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"(\\.dead)?$", ".*"})
  void aUserWhoMayNotDeclareOrReadTheParkedQueueLosesNothing(String configure) throws Exception {
    String url = userWith("^" + name + configure, "^amq\\.default$", "^" + name + "$");
    publishFor("gone", 2);
    publishFor("orders", 1);
    try (Log log = new Log()) {
      applyRoutes(url, "100/s", "orders");
      awaitMetric("delivered", 1);
      assertThat(log.lines("the broker refuses " + parked)).hasSize(1);
    }
    applyRoutes(url, "100/s", "orders", "gone");
    awaitMetric("delivered", 3);
  }

  private void useEveryQueue(String url, int round) {
    answer(body -> body.equals("bad") ? 422 : 200);
    apply(url, "pace: 100/s");
    assertThat(offer("bad")).isNotNull();
    awaitMetric("dead", round);
    publishFor("gone", 1);
    awaitMetric("parked_messages", 1);
    applyRoutes(url, "100/s", "gone");
    awaitMetric("delivered", round);
  }

  private String userWith(String configure, String write, String read) throws Exception {
    rabbit.control("add_user", name, Rabbit.PASSWORD);
    rabbit.control("set_permissions", name, configure, write, read);
    return rabbit.url().replace("weir:", name + ":");
  }

  private void publishFor(String route, int count) {
    rabbit.call(
        channel -> {
          channel.queueDeclare(name, true, false, false, null);
          channel.confirmSelect();
          for (int i = 0; i < count; i++) {
            byte[] body = (route + i).getBytes(UTF_8);
            channel.basicPublish("", name, properties(route, route + i), body);
          }
          return channel.waitForConfirms();
        });
  }

  private static BasicProperties properties(String route, String id) {
    return QueueMessageFormat.encode(
        new QueuedWrite(
            id,
            Instant.EPOCH,
            route,
            "POST",
            "/",
            null,
            false,
            Map.of(),
            ADDRESS.toString(),
            null,
            Map.of()));
  }

  private void applyRoutes(String url, String pace, String... routes) {
    StringBuilder text = new StringBuilder("routes:\n");
    for (String route : routes) {
      text.append(
          """
            %s:
              path: /%1$s
              to: http://127.0.0.1:9
              fallback: [queue: { amqp: "%s", name: %s, pace: %s }]
          """
              .formatted(route, url, name, pace));
    }
    queues.apply(policy(text.toString()));
  }
}
