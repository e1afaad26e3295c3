package dev.weir;

import dev.weir.time.Clock;
import java.util.Objects;

/**
 * Keeps retries from multiplying the load on a service that is failing. Those of the last 10
 * seconds stay within a share of the requests of that time, or within 10, so that a quiet caller
 * can retry too. Use one for each service.
 *
 * <pre>{@code
 * RetryBudget budget = RetryBudget.create();
 * budget.countRequest();
 * while (!send(request) && budget.tryRetry()) { pause(); }
 * }</pre>
 */
public final class RetryBudget {
  private final dev.weir.retry.RetryRatioLimiter budget;
  private final Clock clock;

  private RetryBudget(double share, Clock clock) {
    this.clock = Objects.requireNonNull(clock, "clock");
    this.budget =
        new dev.weir.retry.RetryRatioLimiter(ArgumentChecks.share("share", share), clock.nanos());
  }

  /** One retry for every ten requests. */
  public static RetryBudget create() {
    return of(0.1);
  }

  /**
   * This share of retries; 0.2 is one for every five requests.
   *
   * @throws IllegalArgumentException unless it is above 0 and at most 1
   */
  public static RetryBudget of(double share) {
    return of(share, Clock.system());
  }

  /** The same, on this clock. */
  public static RetryBudget of(double share, Clock clock) {
    return new RetryBudget(share, clock);
  }

  /** Counts a request's first attempt. */
  public void countRequest() {
    budget.countRequest(clock.nanos());
  }

  /** Counts a retry and gives true, if there is room for one. A refusal costs nothing. */
  public boolean tryRetry() {
    return budget.tryRetry(clock.nanos());
  }
}
