package dev.weir;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.CircuitBreaker.State;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class CircuitBreakerTest {
  private final FakeClock clock = new FakeClock();
  private final CircuitBreaker.Builder builder = CircuitBreaker.builder().clock(clock);

  private static void fail(CircuitBreaker breaker, Exception thrown) {
    assertThatThrownBy(
            () ->
                breaker.call(
                    () -> {
                      throw thrown;
                    }))
        .isSameAs(thrown);
  }

  @Test
  void theDefaultsOpenOnTheTwentiethCallAndCloseAfterThreeProbes() {
    List<String> changes = new ArrayList<>();
    CircuitBreaker breaker = builder.onStateChange(c -> changes.add(c.reason())).build();
    for (int i = 0; i < 10; i++) {
      assertThat(breaker.call(() -> "ok")).isEqualTo("ok");
      fail(breaker, new IOException());
    }
    clock.advance(ofSeconds(15));
    assertThatThrownBy(() -> breaker.call(() -> "ok"))
        .isInstanceOf(RefusedException.class)
        .hasMessage("BREAKER_OPEN, retry after 45000 ms");
    assertThat(breaker.<Object, RuntimeException>call(() -> "ok", Decision::retryAfter))
        .isEqualTo(ofSeconds(45));
    clock.advance(ofSeconds(45));
    for (int i = 0; i < 3; i++) {
      Permit probe = breaker.tryAcquire();
      assertThat(breaker.tryAcquire().refused()).isTrue();
      probe.success();
    }
    assertThat(changes)
        .containsExactly("10 of 20 calls failed", "the open time is over", "3 probes succeeded");
  }

  @Test
  void timeAloneOpensItWhenSuccessesLeaveTheWindow() {
    CircuitBreaker breaker = builder.minCalls(1).build();
    breaker.call(() -> 1);
    breaker.call(() -> 1);
    clock.advance(ofSeconds(30));
    fail(breaker, new IOException());
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
    clock.advance(ofSeconds(31));
    assertThat(breaker.tryAcquire().refused()).isTrue();
  }

  @Test
  void onlyTheServicesFailuresCount() {
    CircuitBreaker breaker =
        builder
            .openOnConsecutiveFailures(1)
            .failureOn(thrown -> !(thrown instanceof IllegalArgumentException))
            .build();
    fail(breaker, new IllegalArgumentException());
    fail(breaker, new InterruptedException());
    fail(breaker, new RefusedException(new Decision(Decision.Reason.OVERLOADED, 1)));
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
    fail(breaker, new IOException());
    assertThat(breaker.state()).isEqualTo(State.OPEN);
  }

  @Test
  void slowCallsOpenIt() {
    for (CircuitBreaker.Builder slow :
        List.of(
            CircuitBreaker.builder().openOnSlowRate(1, ofSeconds(2)),
            CircuitBreaker.builder().openOnMeanLatency(ofSeconds(2)))) {
      CircuitBreaker breaker = slow.windowOfCalls(1).clock(clock).build();
      for (int seconds = 1; seconds <= 2; seconds++) {
        assertThat(breaker.state()).isEqualTo(State.CLOSED);
        Permit permit = breaker.tryAcquire();
        clock.advance(ofSeconds(seconds));
        permit.success();
      }
      assertThat(breaker.state()).isEqualTo(State.OPEN);
    }
  }

  @Test
  void aPermitThatIsClosedWithNoEndingIsAFailure() {
    CircuitBreaker breaker = builder.openOnConsecutiveFailures(1).build();
    try (Permit permit = breaker.tryAcquire()) {
      permit.success();
    }
    assertThat(breaker.state()).isEqualTo(State.CLOSED);
    breaker.tryAcquire().close();
    assertThat(breaker.state()).isEqualTo(State.OPEN);
  }

  @Test
  void aCallersTimeoutIsAFailureAndItsCancellationFreesTheProbe() {
    CircuitBreaker breaker = builder.openOnConsecutiveFailures(1).build();
    CompletableFuture<String> hung = new CompletableFuture<>();
    breaker.callAsync(() -> hung).completeExceptionally(new TimeoutException());
    assertThat(hung).isCancelled();
    assertThatThrownBy(breaker.callAsync(() -> hung)::join)
        .hasCauseInstanceOf(RefusedException.class);
    clock.advance(ofSeconds(60));
    breaker.callAsync(CompletableFuture::new).cancel(false);
    assertThat(breaker.callAsync(() -> CompletableFuture.completedStage("ok")))
        .isCompletedWithValue("ok");
  }

  @Test
  void aListenerThatThrowsHarmsNoCall() {
    CircuitBreaker breaker =
        builder
            .openOnConsecutiveFailures(1)
            .onStateChange(change -> Integer.parseInt("a listener's own fault"))
            .build();
    fail(breaker, new IOException());
    assertThat(breaker.state()).isEqualTo(State.OPEN);
  }

  @Test
  void badArgumentsAreNamed() {
    assertThatThrownBy(() -> builder.openOnErrorRate(50))
        .hasMessage("the error rate must be above 0 and at most 1, as 0.5 is 50%, but is 50.0");
    assertThatThrownBy(() -> builder.windowOfCalls(5).minCalls(6).build())
        .hasMessage("minCalls is 6, but the window holds only 5");
  }
}
