package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.fallback.WriteDeliverer;
import dev.weir.gateway.fallback.queue.DeliveryJudge.Verdict;
import dev.weir.gateway.kit.MemoryBroker;
import dev.weir.plugin.queue.QueuedWrite;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryJudgeTest {
  private final DeliveryJudge triage = new DeliveryJudge();
  private long now;

  @ParameterizedTest
  @ValueSource(ints = {WriteDeliverer.NOT_NOW, 408, 429, 502, 503, 504})
  void laterNeverUsesAnAttemptThoughOthersSucceed(int status) {
    UnackedMessage parcel = parcel(0);
    assertThat(judge(parcel, status)).isEqualTo(Verdict.WAIT);
    for (int i = 1; i < 1000; i++) {
      judge(parcel(i), 200);
      assertThat(judge(parcel, status)).isEqualTo(Verdict.STEP_ASIDE);
    }
    assertThat(parcel.attempts).isZero();
    assertThat(parcel.dueAt - now).isEqualTo(60_000_000_000L);
  }

  @ParameterizedTest
  @ValueSource(ints = {301, 400, 401, 404, 409})
  void aRejectionIsFinal(int status) {
    assertThat(judge(parcel(0), status)).isEqualTo(Verdict.DEAD);
  }

  @Test
  void aMessageThatHasFailedLeavesTheProbesOfAnOpenBreakerToOthers() {
    UnackedMessage parcel = parcel(0);
    judge(parcel, 500);

    assertThat(judge(parcel, WriteDeliverer.NOT_NOW)).isEqualTo(Verdict.STEP_ASIDE);
    assertThat(parcel.attempts).isOne();
  }

  @Test
  void aLoneMessageUsesItsAttempts() {
    UnackedMessage parcel = parcel(0);

    assertThat(List.of(judge(parcel, 500), judge(parcel, 501), judge(parcel, 500)))
        .containsExactly(Verdict.BLAMED, Verdict.BLAMED, Verdict.DEAD);
  }

  @Test
  void anUpstreamThatFailsEverythingCostsTwoMessagesAtMostEvenIfTheyComeOneByOne() {
    List<UnackedMessage> parcels =
        IntStream.range(0, 100).mapToObj(DeliveryJudgeTest::parcel).toList();
    for (UnackedMessage parcel : parcels) {
      for (int i = 0; i < 100 && parcel.reason == null; i++) {
        judge(parcel, 500);
      }
    }
    assertThat(parcels).filteredOn(parcel -> parcel.reason != null).hasSize(2);
  }

  @Test
  void manyPoisonMessagesUseTheirAttemptsWhileOthersSucceed() {
    List<UnackedMessage> poison =
        IntStream.range(0, 6).mapToObj(DeliveryJudgeTest::parcel).toList();
    for (int round = 0; round < 4; round++) {
      poison.forEach(parcel -> judge(parcel, 500));
      judge(parcel(100 + round), 200);
    }
    assertThat(poison).allMatch(parcel -> parcel.reason != null);
  }

  private Verdict judge(UnackedMessage parcel, int status) {
    parcel.sentAt = ++now;
    return triage.judge(parcel, status, 3, ++now);
  }

  private static UnackedMessage parcel(int id) {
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
                null),
            new byte[0],
            0,
            null),
        false,
        0);
  }
}
