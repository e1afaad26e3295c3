package dev.weir.response;

import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;

/** The values of the rate limit headers, for a decision to which limits applied. */
public final class RateLimitHeaderValues {
  private static final long SECOND_NANOS = 1_000_000_000;

  private RateLimitHeaderValues() {}

  /** The value of {@code X-RateLimit-Reset}, given the wall time of the decision. */
  public static long reset(AdmissionDecision decision, long decidedAtMillis) {
    return (decidedAtMillis + decision.resetNanosAt(decision.tightest()) / 1_000_000 + 999) / 1000;
  }

  /** The value of {@code RateLimit-Policy}. */
  public static void policies(AdmissionDecision decision, EncodedLimitNames names, TextSink text) {
    for (int i = 0; i < decision.appliedLimits(); i++) {
      Rate rate = decision.rateAt(i);
      item(decision, names, i, text).add(";q=").add(rate.count());
      if (inFlight(decision, i)) {
        text.add(";qu=\"concurrent-requests\"");
      } else if (rate.period().nanos() % SECOND_NANOS == 0) {
        text.add(";w=").add(rate.period().nanos() / SECOND_NANOS);
      }
    }
  }

  /**
   * The value of {@code RateLimit}. A refusal lists only what it violated, so that no window ends
   * after its Retry-After.
   */
  public static void remaining(AdmissionDecision decision, EncodedLimitNames names, TextSink text) {
    boolean refused = decision.violatedAt(decision.tightest());
    for (int i = 0; i < decision.appliedLimits(); i++) {
      if (refused && !decision.violatedAt(i)) {
        continue;
      }
      item(decision, names, i, text).add(";a=").add(decision.remainingAt(i));
      long seconds =
          refused
              ? decision.retrySecondsAt(i)
              : (decision.resetNanosAt(i) + SECOND_NANOS - 1) / SECOND_NANOS;
      if (seconds >= 0 && !inFlight(decision, i)) {
        text.add(";w=").add(seconds);
      }
    }
  }

  private static TextSink item(
      AdmissionDecision decision, EncodedLimitNames names, int index, TextSink text) {
    return text.add(text.length() == 0 ? "\"" : ", \"")
        .add(names.of(decision, index).header())
        .add('"');
  }

  private static boolean inFlight(AdmissionDecision decision, int index) {
    return decision.limitAt(index).limit().algorithm() == Algorithm.IN_FLIGHT;
  }
}
