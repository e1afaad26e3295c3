package dev.weir;

import java.time.Duration;

/**
 * A refusal by a {@code call} method, which has no other way to tell of one. It has no stack trace,
 * since refusals come in floods.
 */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Decision.Reason reason;
  private final Duration retryAfter;

  /** Makes one of a refusal, for a caller that would rather throw. */
  public RefusedException(Decision refusal) {
    super(refusal.toString(), null, true, false);
    ArgumentChecks.that(refusal.refused(), "the decision is not a refusal");
    this.reason = refusal.reason();
    this.retryAfter = refusal.retryAfter();
  }

  /** Makes one for a refusal that was decided elsewhere, as by a policy. */
  public RefusedException(Decision.Reason reason, Duration retryAfter) {
    this(new Decision(reason, retryAfter.toNanos()));
  }

  /** Why the call was not made. */
  public Decision.Reason reason() {
    return reason;
  }

  /** As {@link Decision#retryAfter}. */
  public Duration retryAfter() {
    return retryAfter;
  }
}
