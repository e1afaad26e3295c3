package dev.weir.gateway.proxy;

import dev.weir.engine.Inquiry;
import dev.weir.engine.Ticket;
import dev.weir.gateway.stream.CallerStream;

/**
 * Another proxy, which asks about a request. It is sent what the caller would have been sent, or an
 * empty 200 where Weir would have called the upstream.
 */
public interface Asker extends CallerStream {
  Inquiry inquiry();

  /** Comes just before the answer, whose status does not always tell: a policy may set it. */
  void decided(Ticket ticket, boolean passed);
}
