package dev.weir.gateway.answer;

import dev.weir.answer.LimitFields;
import dev.weir.answer.LimitNames;
import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Bytes;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.policy.Serving.HeaderStyle;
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

  public void write(Ticket ticket, Loop loop, HeadWriter head) {
    int tightest = ticket.tightest();
    if (tightest < 0) {
      return;
    }
    if (plain) {
      head.add(Names.LIMIT, ticket.rateAt(tightest).burst());
      head.add(Names.REMAINING, ticket.remainingAt(tightest));
      head.add(Names.RESET, LimitFields.reset(ticket, loop.epochMillisAt(ticket.decidedAt())));
    }
    if (ietf) {
      Bytes text = loop.valueScratch();
      LimitFields.policies(ticket, names, text);
      head.add(Names.IETF_POLICY, text.view());
      LimitFields.standings(ticket, names, text.clear());
      head.add(Names.IETF_LIMIT, text.view());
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
}
