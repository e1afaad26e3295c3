package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.weir.gateway.fallback.Courier;
import dev.weir.gateway.fallback.queue.Triage.Verdict;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TriageTest {
  private final Triage triage = new Triage();
  private long now;

  @ParameterizedTest
  @ValueSource(ints = {Courier.NOT_NOW, 408, 429, 502, 503, 504})
  void laterNeverUsesAnAttemptThoughOthersSucceed(int status) {
    Parcel parcel = parcel(0);
    assertThat(judge(parcel, status)).isEqualTo(Verdict.WAIT);
    for (int i = 1; i < 1000; i++) {
      judge(parcel(i), 200);
      assertThat(judge(parcel, status)).isEqualTo(Verdict.STEP_ASIDE);
    }
    assertThat(parcel.attempts).isZero();
    assertThat(parcel.dueAt - now).isEqualTo(60_000_000_000L);
  }

  @ParameterizedTest
  @ValueSource(ints = {Courier.NO_ROUTE, 301, 400, 401, 404, 409})
  void aRejectionIsFinal(int status) {
    assertThat(judge(parcel(0), status)).isEqualTo(Verdict.DEAD);
  }

  @Test
  void aMessageThatHasFailedLeavesTheProbesOfAnOpenBreakerToOthers() {
    Parcel parcel = parcel(0);
    judge(parcel, 500);

    assertThat(judge(parcel, Courier.NOT_NOW)).isEqualTo(Verdict.STEP_ASIDE);
    assertThat(parcel.attempts).isOne();
  }

  @Test
  void aLoneMessageUsesItsAttempts() {
    Parcel parcel = parcel(0);

    assertThat(List.of(judge(parcel, 500), judge(parcel, 501), judge(parcel, 500)))
        .containsExactly(Verdict.BLAMED, Verdict.BLAMED, Verdict.DEAD);
  }

  @Test
  void anUpstreamThatFailsEverythingCostsTwoMessagesAtMostEvenIfTheyComeOneByOne() {
    List<Parcel> parcels = IntStream.range(0, 100).mapToObj(TriageTest::parcel).toList();
    for (Parcel parcel : parcels) {
      for (int i = 0; i < 100 && parcel.reason == null; i++) {
        judge(parcel, 500);
      }
    }
    assertThat(parcels).filteredOn(parcel -> parcel.reason != null).hasSize(2);
  }

  @Test
  void manyPoisonMessagesUseTheirAttemptsWhileOthersSucceed() {
    List<Parcel> poison = IntStream.range(0, 6).mapToObj(TriageTest::parcel).toList();
    for (int round = 0; round < 4; round++) {
      poison.forEach(parcel -> judge(parcel, 500));
      judge(parcel(100 + round), 200);
    }
    assertThat(poison).allMatch(parcel -> parcel.reason != null);
  }

  private Verdict judge(Parcel parcel, int status) {
    parcel.sentAt = ++now;
    return triage.judge(parcel, status, 3, ++now);
  }

  private static Parcel parcel(int id) {
    BasicProperties properties = new BasicProperties.Builder().messageId("m" + id).build();
    return new Parcel(new GetResponse(null, properties, new byte[0], 0), 0);
  }
}
