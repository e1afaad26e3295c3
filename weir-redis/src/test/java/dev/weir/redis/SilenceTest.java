package dev.weir.redis;

import static dev.weir.limit.Algorithm.FIXED_WINDOW;
import static dev.weir.limit.Algorithm.IN_FLIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Charge;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What is counted when Redis keeps a call waiting. */
class SilenceTest {
  private final Redis redis = Redis.start();
  private final Node node = new Node(redis.url(), Duration.ofMillis(400), Limit.AGES);
  private final Node patient = new Node(redis.url(), Node.PATIENT, Limit.AGES);
  private final Limit limit = Limit.of("l", FIXED_WINDOW, 100);

  @AfterEach
  void stop() {
    node.close();
    patient.close();
    redis.close();
  }

  @Test
  void aGrantThatComesAfterItsTimeoutIsGivenBack() {
    Charge first = grant(10);
    redis.freeze();
    Charge late = limit.charge(1, 7);
    assertThat(node.decide(late)).isFalse();
    assertThat(late.held()).isFalse();
    redis.thaw();
    // This is behind the late call, so 20 cannot be read before that has run.
    node.store.settle(first, 20, 0);
    awaitUsed(20);
  }

  @Test
  void whatAnUnansweredRefusalGaveBackIsNotGivenBackAgain() {
    Limit closed = Limit.of("closed", FIXED_WINDOW, 1);
    Charge first = grant(10);
    Charge held = grant(3);
    redis.freeze();
    assertThat(node.decide(held, closed.charge(1, 2))).isFalse();
    node.store.giveBack(held, 0);
    node.store.settle(first, 20, 0);
    redis.thaw();
    awaitUsed(20);
  }

  @Test
  void refundsAndSettlementsWaitForARedisThatOnlyAProbeFoundAway() {
    Charge refunded = grant(10);
    Charge dearer = grant(3);
    redis.freeze();
    Await.until("the store is unavailable", () -> !node.store.isUp());
    node.store.settle(dearer, 50, 0);
    node.store.giveBack(refunded, 0);
    node.store.drain();
    redis.thaw();
    awaitUsed(50);
  }

  @Test
  void aSlotFreedWhileItsRenewalIsOutIsFreeForAFullBatchBehindIt() {
    Limit slots = Limit.of("slots", IN_FLIGHT, 1);
    Charge stream = slots.charge(1);
    assertThat(patient.passes(stream)).isTrue();
    long calls = patient.store.calls();
    redis.freeze();
    patient.store.receipts.renewSlots();
    Await.until("the renewal is out", () -> patient.store.calls() > calls);
    patient.store.giveBack(stream, 0);
    Node.Turns turns = new Node.Turns();
    Charge next = slots.charge(1);
    turns.ask(patient.store, next);
    for (int i = 0; i < 300; i++) {
      turns.ask(patient.store, limit.charge(2));
    }
    turns.execute(redis::thaw);
    assertThat(turns.await()).isZero();
    assertThat(next.held()).isTrue();
  }

  /** Asks again after a timeout, whose late grant is given back. */
  private Charge grant(long cost) {
    Charge charge = limit.charge(1, cost);
    Await.until("it is granted", () -> node.decide(charge));
    assertThat(charge.held()).isTrue();
    return charge;
  }

  private void awaitUsed(long used) {
    Await.until(
        used + " are used",
        () -> {
          Charge tooDear = limit.charge(1, 101);
          return patient.decide(tooDear) && tooDear.remaining() == 100 - used;
        });
  }
}
