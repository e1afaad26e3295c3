package dev.weir.gateway.filter;

import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.FilterContext;
import dev.weir.route.PathRewrite;
import org.jspecify.annotations.Nullable;

/** What the built-in filters can reach beyond the public context. */
public interface BuiltInFilterContext extends FilterContext {
  /**
   * The attempt whose response is being sent.
   *
   * @param failed whether its route counts the response as a failure
   * @param onLoginConnection whether its connection carries a client's NTLM or Negotiate login
   * @param retargeted whether a plugin may have changed what was asked for
   * @param sentAt no later than when the request left
   */
  record UpstreamResult(
      boolean failed, boolean onLoginConnection, boolean retargeted, long sentAt) {}

  static BuiltInFilterContext of(FilterContext context) {
    return (BuiltInFilterContext) context;
  }

  RequestHead head();

  /**
   * The request as it came; null unless the route both stores responses and lets plugins change it.
   */
  @Nullable RequestHead headBeforePlugins();

  Ticket ticket();

  WorkerEventLoop loop();

  /** False if the response goes to a proxy that asked for a decision, or to a queue's consumer. */
  boolean servesClient();

  /** Null unless the response comes from a server. */
  @Nullable UpstreamResult upstreamResult();

  /** Whether the request may be counting on its connection's login, in place of credentials. */
  boolean reliesOnConnectionLogin();

  /** Rewrites the upstream request's path, in a way that redirects can be mapped back through. */
  void rewritePath(PathRewrite rewrite);
}
