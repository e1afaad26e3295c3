package dev.weir.gateway.proxy;

import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.metrics.Ending;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.telemetry.Trace;
import org.jspecify.annotations.Nullable;

/**
 * The kind of caller that an exchange serves. This class is the usual kind, which sends a request
 * and waits for its answer; it has no state, so all such exchanges share {@link #CLIENT}.
 */
sealed class Role {
  static final Role CLIENT = new Role();

  private Role() {}

  Ticket open(Site site, RequestHead request, Loop loop, Runnable resume) {
    return site.plan.open(request, loop, resume);
  }

  @Nullable Trace trace(Site site, RequestHead request, long now) {
    return site.telemetry.begin(request, now);
  }

  /** Whether the body has yet to come, and so to be bounded and perhaps read before a decision. */
  boolean sendsBody() {
    return true;
  }

  /** Whether a request that passes is left for the caller to serve. */
  boolean servesItself(RouteSite route) {
    return false;
  }

  /** Whether another server or a fallback may follow an attempt that fails. */
  boolean triesAgain() {
    return true;
  }

  /** The exchange has settled, and its answer has not ended yet. */
  void settled(Exchange exchange, Ending ending, int status, long now) {
    exchange.record(ending, now);
  }

  /** Another proxy, which holds the request and wants only the decision. */
  static final class Asking extends Role {
    private final Asker asker;

    Asking(Asker asker) {
      this.asker = asker;
    }

    @Override
    Ticket open(Site site, RequestHead request, Loop loop, Runnable resume) {
      return site.plan.open(request, asker.inquiry(), loop, resume);
    }

    @Override
    boolean sendsBody() {
      return false;
    }

    @Override
    boolean servesItself(RouteSite route) {
      return route.respond == null || route.respond.status() < 300;
    }

    @Override
    void settled(Exchange exchange, Ending ending, int status, long now) {
      asker.decided(exchange.ticket, ending == Ending.ALLOWED && status < 300);
      super.settled(exchange, ending, status, now);
    }
  }

  /** A queued write, which was checked and counted when it was queued. It gets one attempt. */
  static final class Delivering extends Role {
    private final Ticket ticket;

    Delivering(Ticket ticket) {
      this.ticket = ticket;
    }

    @Override
    Ticket open(Site site, RequestHead request, Loop loop, Runnable resume) {
      return ticket;
    }

    @Override
    @Nullable Trace trace(Site site, RequestHead request, long now) {
      return null;
    }

    @Override
    boolean sendsBody() {
      return false;
    }

    @Override
    boolean triesAgain() {
      return false;
    }

    @Override
    void settled(Exchange exchange, Ending ending, int status, long now) {}
  }
}
