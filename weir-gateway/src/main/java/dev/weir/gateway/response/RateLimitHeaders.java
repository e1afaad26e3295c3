package dev.weir.gateway.response;

import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.transport.ByteBuilder;
import dev.weir.gateway.transport.WorkerLoop;
import dev.weir.policy.ServerSettings.HeaderStyle;
import dev.weir.response.LimitNames;
import dev.weir.response.RateLimitHeaderValues;
import io.netty.util.AsciiString;
import java.util.Set;

/** Tells a caller where it stands, in the styles that the policy asks for. */
public final class RateLimitHeaders {
  private final boolean plain;
  private final boolean ietf;

  private final LimitNames names;

  public RateLimitHeaders(Set<HeaderStyle> styles, LimitNames names) {
    this.names = names;
    plain = styles.contains(HeaderStyle.X_RATELIMIT);
    ietf = styles.contains(HeaderStyle.IETF);
  }

  public void write(Ticket ticket, WorkerLoop loop, HeaderWriter head) {
    int tightest = ticket.decision().tightest();
    if (tightest < 0) {
      return;
    }
    if (plain) {
      head.add(HeaderNames.LIMIT, ticket.decision().rateAt(tightest).burst());
      head.add(HeaderNames.REMAINING, ticket.decision().remainingAt(tightest));
      head.add(
          HeaderNames.RESET,
          RateLimitHeaderValues.reset(ticket, loop.epochMillisAt(ticket.decision().decidedAt())));
    }
    if (ietf) {
      ByteBuilder text = loop.valueScratch();
      RateLimitHeaderValues.policies(ticket, names, text);
      head.add(HeaderNames.IETF_POLICY, text.view());
      RateLimitHeaderValues.remaining(ticket, names, text.clear());
      head.add(HeaderNames.IETF_LIMIT, text.view());
    }
  }

  /**
   * Whether an upstream's field gives way to one of Weir's. The IETF ones are lists, and add up.
   */
  public boolean replaces(Ticket ticket, AsciiString name) {
    return plain
        && (HeaderNames.same(name, HeaderNames.LIMIT)
            || HeaderNames.same(name, HeaderNames.REMAINING)
            || HeaderNames.same(name, HeaderNames.RESET))
        && ticket.decision().tightest() >= 0;
  }
}
