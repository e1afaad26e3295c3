package dev.weir.gateway.decision;

import dev.weir.gateway.proxy.Grpc;
import dev.weir.gateway.proxy.Site;
import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Port;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.Service;
import dev.weir.policy.Serving;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.function.Supplier;

/** Tells the two protocols apart. */
final class DecisionService implements Service, Port {
  private static final String CHECK = "/check";

  private final Supplier<Site> site;
  private final Supplier<Needs> needs;

  DecisionService(Supplier<Site> site, Supplier<Needs> needs) {
    this.site = site;
    this.needs = needs;
  }

  @Override
  public void serve(RequestHead head, CallerStream proxy) {
    String target = head.target();
    if (target.equals(CHECK) || target.startsWith(CHECK + "?")) {
      Check.serve(head, proxy, site.get(), needs.get());
    } else if (!head.isGrpc()) {
      Check.complain(HttpResponseStatus.NOT_FOUND, "The decision service answers /check.", proxy);
    } else if (!target.equals(RateLimitCall.PATH)) {
      RateLimitCall.fail(Grpc.UNIMPLEMENTED, "The only method is " + RateLimitCall.PATH, proxy);
    } else if (!head.hasBody()) {
      RateLimitCall.fail(Grpc.INVALID_ARGUMENT, "The call has no message.", proxy);
    } else {
      new RateLimitCall(proxy, head.from(), site.get(), needs.get()).start();
    }
  }

  @Override
  public Service service() {
    return this;
  }

  @Override
  public Serving serving() {
    return site.get().plan().policy().serving();
  }
}
