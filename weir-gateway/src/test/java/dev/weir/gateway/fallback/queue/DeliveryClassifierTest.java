package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.fallback.QueuedWriteDeliverer;
import dev.weir.gateway.fallback.queue.DeliveryClassifier.DeliveryOutcome;
import dev.weir.gateway.kit.MemoryBroker;
import dev.weir.plugin.queue.QueuedWrite;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryClassifierTest {
  private final DeliveryClassifier judge = new DeliveryClassifier();
  private long now;

  @ParameterizedTest
  @ValueSource(ints = {QueuedWriteDeliverer.NOT_NOW, 408, 429, 502, 503, 504})
  void laterNeverUsesAnAttemptThoughOthersSucceed(int status) {
    UnackedMessage message = message(0);
    assertThat(classify(message, status)).isEqualTo(DeliveryOutcome.WAIT);
    for (int i = 1; i < 1000; i++) {
      classify(message(i), 200);
      assertThat(classify(message, status)).isEqualTo(DeliveryOutcome.DEFER);
    }
    assertThat(message.attempts).isZero();
    assertThat(message.dueAt - now).isEqualTo(60_000_000_000L);
  }

  @ParameterizedTest
  @ValueSource(ints = {301, 400, 401, 404, 409})
  void aRejectionIsFinal(int status) {
    assertThat(classify(message(0), status)).isEqualTo(DeliveryOutcome.DEAD);
  }

  @Test
  void aMessageThatHasFailedLeavesTheProbesOfAnOpenBreakerToOthers() {
    UnackedMessage message = message(0);
    classify(message, 500);

    assertThat(classify(message, QueuedWriteDeliverer.NOT_NOW)).isEqualTo(DeliveryOutcome.DEFER);
    assertThat(message.attempts).isOne();
  }

  @Test
  void aLoneMessageUsesItsAttempts() {
    UnackedMessage message = message(0);

    assertThat(List.of(classify(message, 500), classify(message, 501), classify(message, 500)))
        .containsExactly(
            DeliveryOutcome.ATTEMPT_USED, DeliveryOutcome.ATTEMPT_USED, DeliveryOutcome.DEAD);
  }

  @Test
  void anUpstreamThatFailsEverythingCostsTwoMessagesAtMostEvenIfTheyComeOneByOne() {
    List<UnackedMessage> messages =
        IntStream.range(0, 100).mapToObj(DeliveryClassifierTest::message).toList();
    for (UnackedMessage message : messages) {
      for (int i = 0; i < 100 && message.reason == null; i++) {
        classify(message, 500);
      }
    }
    assertThat(messages).filteredOn(message -> message.reason != null).hasSize(2);
  }

  @Test
  void manyPoisonMessagesUseTheirAttemptsWhileOthersSucceed() {
    List<UnackedMessage> poison =
        IntStream.range(0, 6).mapToObj(DeliveryClassifierTest::message).toList();
    for (int round = 0; round < 4; round++) {
      poison.forEach(message -> classify(message, 500));
      classify(message(100 + round), 200);
    }
    assertThat(poison).allMatch(message -> message.reason != null);
  }

  private DeliveryOutcome classify(UnackedMessage message, int status) {
    message.sentAt = ++now;
    return judge.classify(message, status, 3, ++now);
  }

  private static UnackedMessage message(int id) {
    return new UnackedMessage(
        new MemoryBroker.Message(
            null,
            new QueuedWrite(
                "m" + id,
                Instant.EPOCH,
                "orders",
                "POST",
                "/",
                null,
                false,
                Map.of(),
                "192.0.2.1",
                null,
                Map.of()),
            new byte[0],
            0,
            null),
        false,
        0);
  }
}
