package dev.weir.gateway.listen;

import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Port;
import dev.weir.gateway.stream.Problem;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.Service;
import dev.weir.policy.Serving;

/** A TLS port as plain HTTP meets it: every request is told of the mistake, and none is routed. */
record TlsOnly(Port port) implements Port, Service {
  @Override
  public Service service() {
    return this;
  }

  @Override
  public Serving serving() {
    return port.serving();
  }

  @Override
  public void serve(RequestHead head, CallerStream caller) {
    reject(Problem.NOT_TLS, caller);
  }

  @Override
  public void reject(Problem problem, CallerStream caller) {
    port.service().reject(Problem.NOT_TLS, caller);
  }
}
