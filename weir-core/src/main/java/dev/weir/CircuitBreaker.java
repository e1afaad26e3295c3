package dev.weir;

import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;
import static java.time.Duration.ZERO;
import static java.util.Objects.requireNonNull;

import dev.weir.breaker.BreakerSettings;
import dev.weir.breaker.BreakerSettings.CallWindow;
import dev.weir.breaker.BreakerSettings.TimeWindow;
import dev.weir.breaker.BreakerStateChange;
import dev.weir.breaker.BreakerStateMachine;
import dev.weir.breaker.BreakerTrigger;
import dev.weir.breaker.CallOutcome;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stops calling a service that is failing or slow, and probes it until it has recovered.
 *
 * <pre>{@code
 * CircuitBreaker breaker = CircuitBreaker.create();
 * String price = breaker.call(() -> prices.fetch(item), refusal -> "unknown");
 * }</pre>
 *
 * <p>In the {@code call} methods, whatever the task throws is a failure, unless {@link
 * Builder#failureOn} says otherwise. An interrupt, a cancellation and a {@link RefusedException}
 * count neither way. To judge a call by its result, use {@link #tryAcquire}.
 */
public final class CircuitBreaker {
  /** Which calls a breaker lets through. */
  public enum State {
    /** All of them. */
    CLOSED,
    /** A few probes at a time. */
    HALF_OPEN,
    /** None. */
    OPEN
  }

  /**
   * A move from one state to another.
   *
   * @param from the state before
   * @param to the state after
   * @param reason why, in plain words, such as "40 of 100 calls failed"
   */
  public record Change(State from, State to, String reason) {}

  private final BreakerStateMachine breaker;
  private final Clock clock;
  private final Predicate<? super Throwable> isFailure;
  private final Permit.OutcomeListener issuer = this::ended;

  private CircuitBreaker(Builder builder) {
    Consumer<? super Change> listener = builder.listener;
    this.clock = builder.clock;
    this.isFailure = builder.isFailure;
    this.breaker =
        new BreakerStateMachine(
            builder.settings(), change -> notifyListener(listener, change), clock.nanos());
  }

  /**
   * A breaker that opens when half of the last minute's calls have failed, if there were 20 or
   * more. After a minute it probes, one call at a time, and three good probes close it.
   */
  public static CircuitBreaker create() {
    return builder().build();
  }

  /** Settings that start as those of {@link #create}. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Runs the task in this thread, unless the breaker is open.
   *
   * @throws RefusedException if the task was not run
   */
  public <T extends @Nullable Object, X extends Exception> T call(Task<T, X> task) throws X {
    requireNonNull(task, "task");
    return tryAcquire().run(task, isFailure);
  }

  /** The same, with a response for a refusal. What the task throws is still thrown. */
  public <T extends @Nullable Object, X extends Exception> T call(
      Task<T, X> task, Function<? super Decision, ? extends T> ifRefused) throws X {
    requireNonNull(task, "task");
    requireNonNull(ifRefused, "ifRefused");
    Permit permit = tryAcquire();
    return permit.granted() ? permit.run(task, isFailure) : ifRefused.apply(permit);
  }

  /**
   * Starts the task in this thread, unless the breaker is open, and judges it when its stage ends.
   * A refusal fails the future with a {@link RefusedException}. Cancelling the future or timing it
   * out cancels the task's own, and the timeout counts as a failure.
   */
  public <T extends @Nullable Object> CompletableFuture<T> callAsync(
      Supplier<? extends CompletionStage<T>> task) {
    requireNonNull(task, "task");
    CompletableFuture<T> result = new CompletableFuture<>();
    tryAcquire().runAsync(task, isFailure, result);
    return result;
  }

  /** Asks to make one call. It never waits. */
  public Permit tryAcquire() {
    long now = clock.nanos();
    long serial = breaker.acquire(ANY_CLIENT, now);
    return serial == BreakerStateMachine.REFUSED
        ? new Permit(Decision.Reason.BREAKER_OPEN, breaker.retryAfterNanos(ANY_CLIENT, now))
        : new Permit(issuer, serial, now);
  }

  /** The state at present. */
  public State state() {
    return State.valueOf(breaker.state(clock.nanos()).name());
  }

  private void ended(long serial, long startedAt, Permit.PermitOutcome permitOutcome) {
    CallOutcome outcome =
        switch (permitOutcome) {
          case SUCCESS -> CallOutcome.SUCCESS;
          case FAILURE, TIMEOUT -> CallOutcome.FAILURE;
          case IGNORED -> CallOutcome.IGNORED;
        };
    long now = clock.nanos();
    breaker.record(serial, ANY_CLIENT, outcome, now - startedAt, now);
  }

  private static void notifyListener(Consumer<? super Change> listener, BreakerStateChange change) {
    State from = State.valueOf(change.from().name());
    try {
      listener.accept(new Change(from, State.valueOf(change.to().name()), change.reason()));
    } catch (RuntimeException e) {
      System.getLogger("dev.weir")
          .log(System.Logger.Level.WARNING, "A breaker's listener failed", e);
    }
  }

  /**
   * A breaker's settings. It opens on any one of the {@code openOn} conditions that are given, or
   * with none, on an error rate of 0.5. A value out of range is an {@link
   * IllegalArgumentException}.
   */
  public static final class Builder {
    private static final int MOST_CALLS = 1_000_000;

    private final List<BreakerTrigger> triggers = new ArrayList<>();
    private BreakerSettings.BreakerWindow window = new TimeWindow(BreakerSettings.DEFAULT_WINDOW);
    private int minCalls;
    private Duration openFor = BreakerSettings.DEFAULT_OPEN_FOR;
    private int probes = BreakerSettings.DEFAULT_PROBES;
    private int closeAfter = BreakerSettings.DEFAULT_CLOSE_AFTER;
    private Predicate<? super Throwable> isFailure = thrown -> true;
    private Consumer<? super Change> listener = change -> {};
    private Clock clock = Clock.system();

    private Builder() {}

    /** Judges the calls that ended in the last so long. The default is 60 s. */
    public Builder window(Duration length) {
      window = new TimeWindow(ArgumentChecks.time("window", length));
      return this;
    }

    /** Judges the last so many calls, up to 100,000. */
    public Builder windowOfCalls(int calls) {
      window = new CallWindow(ArgumentChecks.upTo("windowOfCalls", calls, CallWindow.MAX_CALLS));
      return this;
    }

    /** Calls that the window must hold to judge a rate or a mean: 20, or all of a smaller one. */
    public Builder minCalls(int calls) {
      minCalls = ArgumentChecks.upTo("minCalls", calls, MOST_CALLS);
      return this;
    }

    /** Opens when this share of the window's calls has failed; 0.5 is half. */
    public Builder openOnErrorRate(double share) {
      triggers.add(errorRate(ArgumentChecks.share("the error rate", share)));
      return this;
    }

    /** Opens when this share of the window's calls has taken {@code slow} or longer. */
    public Builder openOnSlowRate(double share, Duration slow) {
      ArgumentChecks.share("the slow rate", share);
      triggers.add(
          new BreakerTrigger(0, 0, 0, share, ArgumentChecks.time("slow", slow), ZERO, ZERO));
      return this;
    }

    /** Opens when the window's calls have taken this long on average. */
    public Builder openOnMeanLatency(Duration mean) {
      triggers.add(
          new BreakerTrigger(
              0, 0, 0, 0, ZERO, ArgumentChecks.time("the mean latency", mean), ZERO));
      return this;
    }

    /** Opens on so many failures in a row, however few calls the window holds. */
    public Builder openOnConsecutiveFailures(int failures) {
      ArgumentChecks.upTo("failures", failures, MOST_CALLS);
      triggers.add(new BreakerTrigger(failures, 0, 0, 0, ZERO, ZERO, ZERO));
      return this;
    }

    /** How long it stays open before it probes. The default is 60 s. */
    public Builder openFor(Duration time) {
      openFor = ArgumentChecks.time("openFor", time);
      return this;
    }

    /** Calls in flight at once while it is half-open. The default is 1. */
    public Builder probes(int probes) {
      this.probes = ArgumentChecks.upTo("probes", probes, 1000);
      return this;
    }

    /** Good probes that close it; one bad one opens it again. The default is 3. */
    public Builder closeAfter(int probes) {
      closeAfter = ArgumentChecks.upTo("closeAfter", probes, MOST_CALLS);
      return this;
    }

    /** Which of a task's exceptions are the service's failures. The others count as successes. */
    public Builder failureOn(Predicate<? super Throwable> isFailure) {
      this.isFailure = requireNonNull(isFailure, "isFailure");
      return this;
    }

    /**
     * Receives each change, with no lock held, in the thread that notices it. There is no timer, so
     * the end of the open time is told at the next call. What the listener throws is logged.
     */
    public Builder onStateChange(Consumer<? super Change> listener) {
      this.listener = requireNonNull(listener, "listener");
      return this;
    }

    /** The clock that times calls and states. */
    public Builder clock(Clock clock) {
      this.clock = requireNonNull(clock, "clock");
      return this;
    }

    /** A new, closed breaker. */
    public CircuitBreaker build() {
      return new CircuitBreaker(this);
    }

    BreakerSettings settings() {
      int most = window instanceof CallWindow last ? last.calls() : MOST_CALLS;
      ArgumentChecks.that(
          minCalls <= most, "minCalls is " + minCalls + ", but the window holds only " + most);
      return new BreakerSettings(
          window,
          minCalls == 0 ? Math.min(BreakerSettings.DEFAULT_MIN_CALLS, most) : minCalls,
          triggers.isEmpty()
              ? List.of(errorRate(BreakerSettings.DEFAULT_ERROR_RATE))
              : List.copyOf(triggers),
          openFor,
          probes,
          closeAfter);
    }

    private static BreakerTrigger errorRate(double share) {
      return new BreakerTrigger(0, share, 0, 0, ZERO, ZERO, ZERO);
    }
  }
}
