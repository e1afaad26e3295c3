package dev.weir.gateway.answer;

import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Bytes;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.policy.Serving.HeaderStyle;
import io.netty.util.AsciiString;
import java.util.Set;

/** Tells a caller where it stands, in the styles that the policy asks for. */
public final class RateLimitHeaders {
  private static final long SECOND_NANOS = 1_000_000_000;

  private final boolean plain;
  private final boolean ietf;

  private final LimitNames names;

  public RateLimitHeaders(Set<HeaderStyle> styles, LimitNames names) {
    this.names = names;
    plain = styles.contains(HeaderStyle.X_RATELIMIT);
    ietf = styles.contains(HeaderStyle.IETF);
  }

  public void write(Ticket ticket, Loop loop, HeadWriter head) {
    int tightest = ticket.tightest();
    if (tightest < 0) {
      return;
    }
    if (plain) {
      long resetMillis =
          loop.epochMillisAt(ticket.decidedAt()) + ticket.resetNanosAt(tightest) / 1_000_000;
      head.add(Names.LIMIT, ticket.rateAt(tightest).burst());
      head.add(Names.REMAINING, ticket.remainingAt(tightest));
      head.add(Names.RESET, (resetMillis + 999) / 1000);
    }
    if (ietf) {
      head.add(Names.IETF_POLICY, policies(ticket, loop.valueScratch()));
      head.add(Names.IETF_LIMIT, standings(ticket, loop.valueScratch()));
    }
  }

  /**
   * Whether an upstream's field gives way to one of Weir's. The IETF ones are lists, and add up.
   */
  public boolean replaces(Ticket ticket, AsciiString name) {
    return plain
        && (Names.same(name, Names.LIMIT)
            || Names.same(name, Names.REMAINING)
            || Names.same(name, Names.RESET))
        && ticket.tightest() >= 0;
  }

  private AsciiString policies(Ticket ticket, Bytes text) {
    for (int i = 0; i < ticket.standings(); i++) {
      Rate rate = ticket.rateAt(i);
      item(ticket, i, text).add(";q=").add(rate.count());
      if (inFlight(ticket, i)) {
        text.add(";qu=\"concurrent-requests\"");
      } else if (rate.period().nanos() % SECOND_NANOS == 0) {
        text.add(";w=").add(rate.period().nanos() / SECOND_NANOS);
      }
    }
    return text.view();
  }

  /** A refusal lists only what it violated, so that no window ends after its Retry-After. */
  private AsciiString standings(Ticket ticket, Bytes text) {
    boolean refused = ticket.violatedAt(ticket.tightest());
    for (int i = 0; i < ticket.standings(); i++) {
      if (refused && !ticket.violatedAt(i)) {
        continue;
      }
      item(ticket, i, text).add(";a=").add(ticket.remainingAt(i));
      long seconds =
          refused
              ? ticket.retrySecondsAt(i)
              : (ticket.resetNanosAt(i) + SECOND_NANOS - 1) / SECOND_NANOS;
      if (seconds >= 0 && !inFlight(ticket, i)) {
        text.add(";w=").add(seconds);
      }
    }
    return text.view();
  }

  private Bytes item(Ticket ticket, int index, Bytes text) {
    return text.add(text.length() == 0 ? "\"" : ", \"")
        .add(names.of(ticket, index).field())
        .add('"');
  }

  private static boolean inFlight(Ticket ticket, int index) {
    return ticket.limitAt(index).limit().algorithm() == Algorithm.IN_FLIGHT;
  }
}
