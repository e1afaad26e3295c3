package dev.weir.engine.admission;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.RequestCharges;
import dev.weir.limit.Rate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Ticket} has decided, and the state of each limit that applied: all that a
 * response's status and rate limit headers are made from.
 */
public final class AdmissionDecision {
  private final RequestCharges charges;

  private @Nullable RefusalReason reason;
  private boolean refused;
  private boolean passed;
  private long retryAfterSeconds = -1;
  private long decidedAt;
  private int appliedLimits;
  private int tightest = -1;

  AdmissionDecision(RequestCharges charges) {
    this.charges = charges;
  }

  /** Why the request was refused, or falls back. */
  public RefusalReason reason() {
    if (reason == null) {
      throw new IllegalStateException("The request has not been refused");
    }
    return reason;
  }

  public boolean hasReason() {
    return reason != null;
  }

  /** Whether the request has been forwarded, refused or sent to its fallbacks. */
  public boolean isDecided() {
    return refused || passed;
  }

  /** At least 1, or -1 for none. For {@code in_flight} and a breaker it is only a hint. */
  public long retryAfterSeconds() {
    return retryAfterSeconds;
  }

  /** When the request was forwarded or refused. */
  public long decidedAt() {
    return decidedAt;
  }

  /**
   * How many enforced limits applied to the request; the methods below describe each, in the
   * policy's order. None while it is pending, or if it was refused for an open or off route.
   */
  public int appliedLimits() {
    return appliedLimits;
  }

  public CompiledLimit limitAt(int i) {
    return charges.get(i).limit;
  }

  /** The rate for this client, after its own rate, its plan and its weight. */
  public Rate rateAt(int i) {
    return charges.get(i).rate;
  }

  public long remainingAt(int i) {
    return charges.get(i).remaining();
  }

  /** From {@link #decidedAt} until the limit is fully reset. */
  public long resetNanosAt(int i) {
    return charges.get(i).fullResetNanos();
  }

  /** Whole seconds until this limit would pass a refused request: 0 if it would now, -1 never. */
  public long retrySecondsAt(int i) {
    return refused ? charges.get(i).retrySeconds() : 0;
  }

  public boolean violatedAt(int i) {
    return charges.get(i).violated();
  }

  /** The applied limit with the least remaining, a violated one before any other; -1 for none. */
  public int tightest() {
    return tightest;
  }

  /** Visits each limit that refused this decided request or, in shadow, would have. */
  public void forEachViolatedLimit(Consumer<CompiledLimit> action) {
    charges.forEachViolated(action);
  }

  /** Records that the request is within its limits, and what keeps it from the upstream, if any. */
  void recordPassed(@Nullable RefusalReason obstacle, long now) {
    passed = true;
    reason = obstacle;
    decidedAt = now;
    recordAppliedLimits();
  }

  void recordRefused(RefusalReason why, long retrySeconds, long now) {
    refused = true;
    reason = why;
    retryAfterSeconds = retrySeconds;
    decidedAt = now;
  }

  void recordAppliedLimits() {
    appliedLimits = charges.enforced();
    for (int i = 0; i < appliedLimits; i++) {
      if (i == 0 || charges.get(i).isTighterThan(charges.get(tightest))) {
        tightest = i;
      }
    }
  }

  void clearAppliedLimits() {
    appliedLimits = 0;
    tightest = -1;
  }
}
