package dev.weir.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import dev.weir.gateway.kit.Backend;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;

class PublishingTest extends QueueFixture {
  private static final String KEEP = "redeliver: false";

  @Test
  void aConfirmedWriteIsAPersistentMessageInAQueueThatAnyConsumerCanDeclare() {
    apply(KEEP);
    String id = offer("one");

    rabbit.call(channel -> channel.queueDeclare(name, true, false, false, null));
    GetResponse message = take(name);
    assertThat(message.getBody()).asString().isEqualTo("one");
    assertThat(message.getProps().getMessageId()).isEqualTo(id);
    assertThat(message.getProps().getDeliveryMode()).isEqualTo(2);
    assertThat(metric("queued")).isOne();
    assertThat(metric("broker_up")).isOne();
    assertThat(deliveries).isEmpty();
  }

  @Test
  void aFullQueueRefusesAndDropsNothingAndItsCapFollowsAReload() {
    apply(KEEP + ", max_messages: 20");
    List<CompletableFuture<String>> ids =
        IntStream.range(0, 50).mapToObj(i -> offering(post("/"), "m" + i)).toList();
    assertThat(ids.stream().map(CompletableFuture::join).filter(Objects::nonNull)).hasSize(20);

    apply(KEEP + ", max_messages: 21");
    assertThat(offer("fits")).isNotNull();
    assertThat(offer("does not")).isNull();
    assertThat(take(name).getBody()).asString().isEqualTo("m0");
    Await.until("there is room", () -> offer("fits again") != null);
    assertThat(rabbit.ready(name)).isEqualTo(21);
  }

  @Test
  void aQuorumQueueIsUsedAsItIs() {
    Map<String, Object> quorum = Map.of("x-queue-type", "quorum");
    rabbit.call(channel -> channel.queueDeclare(name, true, false, false, quorum));
    apply("pace: 100/s");

    assertThat(offer("one")).isNotNull();
    awaitMetric("delivered", 1);
  }

  @Test
  void aWriteThatTheBrokerRejectsIsDeclined() {
    Map<String, Object> capped = Map.of("x-max-length", 1, "x-overflow", "reject-publish");
    rabbit.call(channel -> channel.queueDeclare(name, true, false, false, capped));
    apply(KEEP);

    assertThat(offer("one")).isNotNull();
    assertThat(offer("two")).isNull();
  }

  @Test
  void aQueueThatWouldNotOutliveTheBrokerIsNeverPromised() {
    rabbit.call(channel -> channel.queueDeclare(name, false, false, false, null));

    assertThat(logOfDeclined(rabbit.url())).contains("declare it durable");
  }

  @Test
  void aDeletedQueueIsDeclaredAgainAndNoWriteIsPromisedMeanwhile() {
    apply(KEEP);
    offer("goes with the queue");
    rabbit.call(channel -> channel.queueDelete(name));

    Await.until("a write is taken", () -> offer("kept") != null);
    assertThat(rabbit.ready(name)).isOne();
  }

  @Test
  void headersThatFitNoFrameAreDeclinedAndHarmNoOtherWrite() {
    apply(KEEP);

    assertThat(offering(post("/", "Accept: " + "a".repeat(200_000)), "").join()).isNull();
    assertThat(offer("next")).isNotNull();
    assertThat(rabbit.ready(name)).isOne();
  }

  @Test
  void aBrokerThatIsShortOfMemoryDeclinesWritesWhileDeliveryGoesOn() throws Exception {
    answer(body -> 503);
    apply("pace: 100/s");
    offer("early");
    rabbit.control("set_vm_memory_high_watermark", "0");
    try {
      Await.until("a write is declined", () -> offer("late") == null);
      assertThat(metric("broker_up")).isZero();
      answer(body -> 200);
      Await.until("delivery continues", () -> metric("delivered") > 0);
    } finally {
      rabbit.control("set_vm_memory_high_watermark", "0.4");
    }
    Await.until("a write is taken", () -> offer("after") != null);
  }

  @Test
  void aBrokerThatNeverSpeaksHoldsUpNeitherAReloadNorAWriteForLong() throws Exception {
    try (Backend mute = new Backend()) {
      apply("amqp://127.0.0.1:" + mute.port(), KEEP);
      List<CompletableFuture<String>> ids =
          IntStream.range(0, 66).mapToObj(i -> offering(post("/"), "x".repeat(1 << 20))).toList();

      assertThat(ids.get(65).join()).as("past the cap on unconfirmed bytes").isNull();
      assertThat(ids.get(0).join()).isNull();
      assertThat(metric("broker_up")).isZero();
    }
  }

  @Test
  void anAbsentBrokerIsReportedOnce() {
    String log = logOfDeclined("amqp://weir:" + Rabbit.PASSWORD + "@127.0.0.1:" + Ports.free());

    assertThat(log).containsOnlyOnce("Connection refused").doesNotContain(Rabbit.PASSWORD);
  }

  @Test
  void aWrongPasswordIsReportedAndNotShown() {
    String log = logOfDeclined(rabbit.url().replace(Rabbit.PASSWORD, "mistyped"));

    assertThat(log).contains("ACCESS_REFUSED").doesNotContain("mistyped");
  }

  @Test
  void amqpsChecksTheCertificateAndItsName() throws Exception {
    assertThat(logOfDeclined(rabbit.tlsUrl("localhost"))).contains("certification path");

    SSLContext usual = SSLContext.getDefault();
    SSLContext.setDefault(rabbit.authority().trusting());
    try {
      assertThat(logOfDeclined(rabbit.tlsUrl("127.0.0.1"))).contains("subject alternative name");
      apply(rabbit.tlsUrl("localhost") + "/", KEEP);
      assertThat(offer("one")).isNotNull();
    } finally {
      SSLContext.setDefault(usual);
    }
  }

  @Test
  void aQueueThatLeftThePolicyDeclinesAndKeepsItsMessages() {
    apply(KEEP);
    offer("one");
    queues.apply(policy("routes: { all: { path: /**, respond: { text: hello } } }"));

    assertThat(offer("two")).isNull();
    assertThat(queues.snapshots()).isEmpty();
    assertThat(rabbit.ready(name)).isOne();
  }

  private String logOfDeclined(String url) {
    PrintStream usual = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true));
    try {
      apply(url, KEEP);
      assertThat(List.of("a", "b", "c")).allMatch(body -> offer(body) == null);
      assertThat(metric("broker_up")).isZero();
      return log.toString();
    } finally {
      System.setErr(usual);
    }
  }
}
