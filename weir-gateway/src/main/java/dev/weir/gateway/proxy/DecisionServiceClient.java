package dev.weir.gateway.proxy;

import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.DecisionServiceQuery;
import dev.weir.gateway.http.ClientStream;

/**
 * Another proxy, which asks about a request. It is sent what the client would have been sent, or an
 * empty 200 where Weir would have called the upstream.
 */
public interface DecisionServiceClient extends ClientStream {
  DecisionServiceQuery decisionQuery();

  /** Comes just before the response, whose status does not always tell: a policy may set it. */
  void decided(Ticket ticket, boolean passed);
}
