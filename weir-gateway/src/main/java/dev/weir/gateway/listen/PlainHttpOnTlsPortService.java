package dev.weir.gateway.listen;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.RequestHandler;
import dev.weir.gateway.http.RequestHead;
import dev.weir.policy.ServerSettings;

/** A TLS port as plain HTTP meets it: every request is told of the mistake, and none is routed. */
record PlainHttpOnTlsPortService(ListeningPortContext port)
    implements ListeningPortContext, RequestHandler {
  @Override
  public RequestHandler service() {
    return this;
  }

  @Override
  public ServerSettings serving() {
    return port.serving();
  }

  @Override
  public void serve(RequestHead head, ClientStream client) {
    reject(ProblemResponse.NOT_TLS, client);
  }

  @Override
  public void reject(ProblemResponse problem, ClientStream client) {
    port.service().reject(ProblemResponse.NOT_TLS, client);
  }
}
