package dev.weir;

import static java.util.Objects.requireNonNull;

import dev.weir.overload.BaselineLatency;
import dev.weir.overload.ConcurrencyBounds;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.overload.ConcurrencySlot;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds a service's calls in flight to a limit, which is fixed or is learnt from their latency.
 *
 * <pre>{@code
 * ConcurrencyLimiter limiter = ConcurrencyLimiter.adaptive().build();
 * String page = limiter.call(() -> search.find(words), refusal -> "busy");
 * }</pre>
 *
 * <p>When no slot is free, the {@code call} methods wait as a gateway's requests do: a second or
 * more to ride out a burst, and only a moment once the overload has lasted. The {@code tryAcquire}
 * methods wait as long as they are told to. At most 10,000 calls wait.
 *
 * <p>A task's exception whose class has {@code Timeout} in its name is a {@linkplain Permit#timeout
 * timeout}.
 */
public final class ConcurrencyLimiter {
  private final ConcurrencyGate gate;
  private final BaselineLatency kind;
  private final Clock clock;
  private final int priority;

  private ConcurrencyLimiter(
      ConcurrencyGate gate, BaselineLatency kind, Clock clock, int priority) {
    this.gate = gate;
    this.kind = kind;
    this.clock = clock;
    this.priority = priority;
  }

  /** A limit that finds the service's capacity by itself, from 1 to 10,000. */
  public static Builder adaptive() {
    return new Builder(ConcurrencyBounds.ADAPTIVE);
  }

  /** An adaptive limit that stays within these bounds. */
  public static Builder adaptive(int min, int max) {
    return new Builder(new ConcurrencyBounds(min, max));
  }

  /** A fixed limit. */
  public static Builder bulkhead(int limit) {
    return new Builder(
        ConcurrencyBounds.fixed(ArgumentChecks.upTo("limit", limit, Integer.MAX_VALUE)));
  }

  /** A view of the same slots. A higher priority is served first and shed last; the usual is 0. */
  public ConcurrencyLimiter withPriority(int priority) {
    return new ConcurrencyLimiter(gate, kind, clock, priority);
  }

  /**
   * Runs the task in this thread, once it has a slot.
   *
   * @throws RefusedException if the task was not run
   * @throws InterruptedException after giving up its place
   */
  public <T extends @Nullable Object, X extends Exception> T call(Task<T, X> task)
      throws X, InterruptedException {
    requireNonNull(task, "task");
    return waitFor(ConcurrencySlot.AS_LOAD_ALLOWS).block().run(task, thrown -> true);
  }

  /** The same, with a response for a refusal. What the task throws is still thrown. */
  public <T extends @Nullable Object, X extends Exception> T call(
      Task<T, X> task, Function<? super Decision, ? extends T> ifRefused)
      throws X, InterruptedException {
    requireNonNull(task, "task");
    requireNonNull(ifRefused, "ifRefused");
    Permit permit = waitFor(ConcurrencySlot.AS_LOAD_ALLOWS).block();
    return permit.granted() ? permit.run(task, thrown -> true) : ifRefused.apply(permit);
  }

  /**
   * Starts the task once it has a slot, which it keeps until its stage ends. After a wait it starts
   * in the common pool, so it must not block. A refusal fails the future with a {@link
   * RefusedException}. Cancelling the future gives up the place, or cancels the task's own.
   */
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> task) {
    requireNonNull(task, "task");
    CompletableFuture<T> result = new CompletableFuture<>();
    CompletableFuture<Permit> slot = waitFor(ConcurrencySlot.AS_LOAD_ALLOWS).future();
    slot.whenComplete(
        (permit, failure) -> {
          if (failure == null) {
            permit.runAsync(task, thrown -> true, result);
          } else {
            result.completeExceptionally(failure);
          }
        });
    result.whenComplete((value, failure) -> slot.cancel(false));
    return result;
  }

  /** Takes a slot if one is free now. */
  public Permit tryAcquire() {
    return waitFor(0).future().join();
  }

  /**
   * Takes a slot, blocking for at most so long.
   *
   * @throws InterruptedException after giving up its place
   */
  public Permit tryAcquire(Duration maxWait) throws InterruptedException {
    return waitFor(ArgumentChecks.waitNanos(maxWait)).block();
  }

  /** The same without blocking. Cancelling the future, or timing it out, gives up the place. */
  public CompletableFuture<Permit> tryAcquireAsync(Duration maxWait) {
    return waitFor(ArgumentChecks.waitNanos(maxWait)).future();
  }

  /** The limit at present. */
  public int limit() {
    return gate.limit();
  }

  /** The slots that are taken. */
  public int inFlight() {
    return gate.inFlight();
  }

  /** The calls that wait for a slot. */
  public int waiting() {
    return gate.waiting();
  }

  private PendingSlotDecision waitFor(long patience) {
    return new PendingSlotDecision(gate, kind, priority, patience, clock);
  }

  /** A concurrency limiter's settings. */
  public static final class Builder {
    private final ConcurrencyBounds bounds;
    private Clock clock = Clock.system();

    private Builder(ConcurrencyBounds bounds) {
      this.bounds = bounds;
    }

    /** The clock that times calls and waits. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** A new limiter, with all its slots free. */
    public ConcurrencyLimiter build() {
      return new ConcurrencyLimiter(
          new ConcurrencyGate(bounds, clock), new BaselineLatency(), clock, 0);
    }
  }
}
