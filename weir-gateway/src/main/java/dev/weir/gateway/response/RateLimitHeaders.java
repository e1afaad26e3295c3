package dev.weir.gateway.response;

import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.transport.ByteBuilder;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.ServerSettings.HeaderStyle;
import dev.weir.response.EncodedLimitNames;
import dev.weir.response.RateLimitHeaderValues;
import io.netty.util.AsciiString;
import java.util.Set;

/** Tells a client where it stands, in the styles that the policy asks for. */
public final class RateLimitHeaders {
  private final boolean plain;
  private final boolean ietf;

  private final EncodedLimitNames names;

  public RateLimitHeaders(Set<HeaderStyle> styles, EncodedLimitNames names) {
    this.names = names;
    plain = styles.contains(HeaderStyle.X_RATELIMIT);
    ietf = styles.contains(HeaderStyle.IETF);
  }

  public void write(AdmissionDecision decision, WorkerEventLoop loop, HeaderWriter head) {
    int tightest = decision.tightest();
    if (tightest < 0) {
      return;
    }
    if (plain) {
      head.add(HeaderNames.LIMIT, decision.rateAt(tightest).burst());
      head.add(HeaderNames.REMAINING, decision.remainingAt(tightest));
      head.add(
          HeaderNames.RESET,
          RateLimitHeaderValues.reset(decision, loop.epochMillisAt(decision.decidedAt())));
    }
    if (ietf) {
      ByteBuilder text = loop.valueScratch();
      RateLimitHeaderValues.policies(decision, names, text);
      head.add(HeaderNames.IETF_POLICY, text.view());
      RateLimitHeaderValues.remaining(decision, names, text.clear());
      head.add(HeaderNames.IETF_LIMIT, text.view());
    }
  }

  /**
   * Whether an upstream's header gives way to one of Weir's. The IETF ones are lists, and add up.
   */
  public boolean replaces(AdmissionDecision decision, AsciiString name) {
    return plain
        && (HeaderNames.same(name, HeaderNames.LIMIT)
            || HeaderNames.same(name, HeaderNames.REMAINING)
            || HeaderNames.same(name, HeaderNames.RESET))
        && decision.tightest() >= 0;
  }
}
