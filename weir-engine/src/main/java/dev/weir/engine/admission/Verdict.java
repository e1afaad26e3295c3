package dev.weir.engine.admission;

import dev.weir.engine.admission.Ticket.RefusalReason;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.RequestCharges;
import dev.weir.limit.CounterStore;
import dev.weir.limit.Rate;
import dev.weir.request.IpAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What was decided of a request, and how it stands with each limit: all that an answer is made
 * from. A {@link Ticket} is its own verdict, so that a request allocates only one of the two.
 */
public abstract sealed class Verdict extends Routing permits Passage {
  final RequestCharges charges;

  private @Nullable RefusalReason reason;
  private boolean refused;
  private boolean passed;
  private long retryAfterSeconds = -1;
  private long decidedAt;
  private int appliedLimits;
  private int tightest = -1;

  Verdict(
      @Nullable RequestContext context,
      IpAddress clientAddress,
      boolean peerTrusted,
      CounterStore store) {
    super(context, clientAddress, peerTrusted);
    this.charges = new RequestCharges(store, context == null ? 0 : context.limits().length);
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

  /** Whether it has been forwarded, refused or sent to its fallbacks. */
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
   * How many enforced limits applied to the request; the methods below tell of each, in the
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

  /** From {@link #decidedAt} until the allowance is whole again. */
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

  /** The standing with least left, a violated one before any other; -1 if there is none. */
  public int tightest() {
    return tightest;
  }

  /** Visits each limit that refused this decided request or, in shadow, would have. */
  public void forEachViolatedLimit(Consumer<CompiledLimit> action) {
    charges.forEachViolated(action);
  }

  /** Notes that the request is within its limits, and what keeps it from the upstream, if any. */
  void notePassed(@Nullable RefusalReason obstacle, long now) {
    passed = true;
    reason = obstacle;
    decidedAt = now;
    recordAppliedLimits();
  }

  void noteRefused(RefusalReason why, long retrySeconds, long now) {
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
