package dev.weir.response;

import dev.weir.engine.admission.Ticket;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;

/** The values of the rate limit headers, for a ticket that has standings. */
public final class RateLimitHeaderValues {
  private static final long SECOND_NANOS = 1_000_000_000;

  private RateLimitHeaderValues() {}

  /** The value of {@code X-RateLimit-Reset}, given the wall time of the ticket's decision. */
  public static long reset(Ticket ticket, long decidedAtMillis) {
    return (decidedAtMillis
            + ticket.decision().resetNanosAt(ticket.decision().tightest()) / 1_000_000
            + 999)
        / 1000;
  }

  /** The value of {@code RateLimit-Policy}. */
  public static void policies(Ticket ticket, LimitNames names, TextSink text) {
    for (int i = 0; i < ticket.decision().appliedLimits(); i++) {
      Rate rate = ticket.decision().rateAt(i);
      item(ticket, names, i, text).add(";q=").add(rate.count());
      if (inFlight(ticket, i)) {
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
  public static void remaining(Ticket ticket, LimitNames names, TextSink text) {
    boolean refused = ticket.decision().violatedAt(ticket.decision().tightest());
    for (int i = 0; i < ticket.decision().appliedLimits(); i++) {
      if (refused && !ticket.decision().violatedAt(i)) {
        continue;
      }
      item(ticket, names, i, text).add(";a=").add(ticket.decision().remainingAt(i));
      long seconds =
          refused
              ? ticket.decision().retrySecondsAt(i)
              : (ticket.decision().resetNanosAt(i) + SECOND_NANOS - 1) / SECOND_NANOS;
      if (seconds >= 0 && !inFlight(ticket, i)) {
        text.add(";w=").add(seconds);
      }
    }
  }

  private static TextSink item(Ticket ticket, LimitNames names, int index, TextSink text) {
    return text.add(text.length() == 0 ? "\"" : ", \"")
        .add(names.of(ticket, index).header())
        .add('"');
  }

  private static boolean inFlight(Ticket ticket, int index) {
    return ticket.decision().limitAt(index).limit().algorithm() == Algorithm.IN_FLIGHT;
  }
}
