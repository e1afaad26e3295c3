package dev.weir;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ConcurrencyLimiterTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private final FakeClock clock = new FakeClock();
  private final ConcurrencyLimiter one = ConcurrencyLimiter.bulkhead(1).clock(clock).build();

  @Test
  void aSlotComesBackHoweverItsCallEnds() throws Exception {
    assertThat(one.call(() -> one.tryAcquire().reason())).isEqualTo(Decision.Reason.OVERLOADED);
    assertThatThrownBy(() -> one.call(() -> Integer.parseInt("x")))
        .isInstanceOf(NumberFormatException.class);
    assertThat(one.callAsync(() -> null)).isCompletedExceptionally();
    one.callAsync(CompletableFuture::new).cancel(false);
    assertThat(one.inFlight()).isZero();
  }

  @Test
  void aFreedSlotGoesToTheHighestPriorityAndTheRestWaitAsLongAsTheySaid() {
    Permit first = one.tryAcquire();
    CompletableFuture<Permit> usual = one.tryAcquireAsync(HOUR);
    CompletableFuture<Permit> urgent = one.withPriority(1).tryAcquireAsync(HOUR);
    first.success();
    assertThat(urgent.getNow(null).granted()).isTrue();
    clock.advance(HOUR.minusMillis(1));
    assertThat(usual).isNotDone();
    clock.advance(ofMillis(1));
    assertThat(usual.getNow(null).refused()).isTrue();
    assertThat(clock.waiting()).isZero();
  }

  @Test
  void aCallWaitsASecondForASlot() throws Exception {
    clock.skipWaits();
    one.tryAcquire();
    assertThat(one.<String, RuntimeException>call(() -> "ran", refusal -> "busy"))
        .isEqualTo("busy");
    assertThat(clock.nanos()).isEqualTo(ofSeconds(1).toNanos());
    assertThat(one.tryAcquire(HOUR).refused()).isTrue();
  }

  @Test
  void thoseWhoGiveUpLeaveTheLine() throws Exception {
    Permit first = one.tryAcquire();
    one.tryAcquireAsync(HOUR).cancel(false);
    one.callAsync(CompletableFuture::new).cancel(false);
    FutureTask<Permit> task = new FutureTask<>(() -> one.tryAcquire(HOUR));
    Thread thread = new Thread(task);
    thread.start();
    while (clock.waiting() == 0) {
      Thread.sleep(1);
    }
    thread.interrupt();
    assertThatThrownBy(task::get).hasCauseInstanceOf(InterruptedException.class);
    assertThat(one.waiting()).isZero();
    first.success();
    assertThat(one.inFlight()).isZero();
  }

  /** The service has 20 workers that take 10 ms, and gets three times what it can do. */
  @Test
  void anAdaptiveLimitKeepsAnOverloadedServiceBusyWithAShortQueue() {
    ConcurrencyLimiter limiter = ConcurrencyLimiter.adaptive().clock(clock).build();
    long[] freeAt = new long[20];
    Queue<Long> latencies = new ArrayDeque<>();
    int next = 0;
    for (long now = 0; now < 20_000_000_000L; now += 166_667) {
      clock.advanceTo(now);
      Permit permit = limiter.tryAcquire();
      if (permit.granted()) {
        int worker = next++ % freeAt.length;
        freeAt[worker] = Math.max(now, freeAt[worker]) + 10_000_000;
        clock.when(freeAt[worker]).thenRun(permit::success);
        if (now > 10_000_000_000L) {
          latencies.add(freeAt[worker] - now);
        }
      }
    }
    assertThat(latencies.size()).isGreaterThan(18_000);
    assertThat(latencies.stream().mapToLong(n -> n).average().orElseThrow()).isLessThan(25e6);
  }
}
