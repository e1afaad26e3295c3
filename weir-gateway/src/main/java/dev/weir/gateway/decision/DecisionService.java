package dev.weir.gateway.decision;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.RequestHandler;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.proxy.CompiledConfig;
import dev.weir.gateway.proxy.GrpcStatus;
import dev.weir.policy.ServerSettings;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.function.Supplier;

/** Tells the two protocols apart. */
final class DecisionService implements RequestHandler, ListeningPortContext {
  private static final String CHECK = "/check";

  private final Supplier<CompiledConfig> config;
  private final Supplier<RequiredDecisionAttributes> needs;

  DecisionService(Supplier<CompiledConfig> config, Supplier<RequiredDecisionAttributes> needs) {
    this.config = config;
    this.needs = needs;
  }

  @Override
  public void serve(RequestHead head, ClientStream proxy) {
    String target = head.target();
    if (target.equals(CHECK) || target.startsWith(CHECK + "?")) {
      ForwardAuthCheck.serve(head, proxy, config.get(), needs.get());
    } else if (!head.isGrpc()) {
      ForwardAuthCheck.complain(
          HttpResponseStatus.NOT_FOUND, "The decision service serves /check.", proxy);
    } else if (!target.equals(EnvoyRateLimitCall.PATH)) {
      EnvoyRateLimitCall.fail(
          GrpcStatus.UNIMPLEMENTED, "The only method is " + EnvoyRateLimitCall.PATH, proxy);
    } else if (!head.hasBody()) {
      EnvoyRateLimitCall.fail(GrpcStatus.INVALID_ARGUMENT, "The call has no message.", proxy);
    } else {
      new EnvoyRateLimitCall(proxy, head.from(), config.get(), needs.get()).start();
    }
  }

  @Override
  public RequestHandler service() {
    return this;
  }

  @Override
  public ServerSettings serving() {
    return config.get().compiledPolicy().policy().server();
  }
}
