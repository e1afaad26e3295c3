package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.admission.AdmissionRules;
import dev.weir.engine.admission.RequestContext;
import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.cache.CacheLookup;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.telemetry.SampledTrace;
import dev.weir.gateway.transport.WorkerEventLoop;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The kind of client that an exchange serves. This class is the usual kind, which sends a request
 * and waits for its response; it has no state, so all such exchanges share {@link #CLIENT}.
 */
sealed class ExchangeMode {
  static final ExchangeMode CLIENT = new ExchangeMode();

  private ExchangeMode() {}

  Ticket open(CompiledConfig config, RequestHead request, WorkerEventLoop loop, Runnable resume) {
    return config.compiledPolicy.admission().open(request, loop, resume);
  }

  @Nullable SampledTrace trace(CompiledConfig config, RequestHead request, long now) {
    return config.telemetry.begin(request, now);
  }

  /** Whether the body has yet to come, and so to be bounded and perhaps read before a decision. */
  boolean sendsBody() {
    return true;
  }

  /** Whether a request that passes is left for the client to serve. */
  boolean servesItself(RouteConfig route) {
    return false;
  }

  /** Whether another server or a fallback may follow an attempt that fails. */
  boolean triesAgain() {
    return true;
  }

  /** Whether Weir has the request's body, or can get it. */
  boolean holdsBody() {
    return true;
  }

  /** Whether the request is yet to be checked by filters, and counted in the metrics and logs. */
  boolean isNewRequest() {
    return true;
  }

  /** A copy of the request that no plugin will change. */
  @Nullable RequestHead beforePlugins(RequestHead request) {
    return request.with(request.headers().copy());
  }

  /** What the request renews, if the cache has sent it. */
  @Nullable CacheLookup revalidation() {
    return null;
  }

  /** Weir or a filter is about to respond with this status. */
  void decided(Exchange exchange, RequestOutcome outcome, int status) {}

  /** Another proxy, which holds the request and wants only the decision. */
  static final class DecisionOnly extends ExchangeMode {
    private final DecisionServiceClient decisionClient;

    DecisionOnly(DecisionServiceClient decisionClient) {
      this.decisionClient = decisionClient;
    }

    @Override
    Ticket open(CompiledConfig config, RequestHead request, WorkerEventLoop loop, Runnable resume) {
      return config
          .compiledPolicy
          .admission()
          .open(request, decisionClient.decisionQuery(), loop, resume);
    }

    @Override
    boolean sendsBody() {
      return false;
    }

    @Override
    boolean servesItself(RouteConfig route) {
      return route.respond == null || route.respond.status() < 300;
    }

    @Override
    boolean holdsBody() {
      return false;
    }

    @Override
    void decided(Exchange exchange, RequestOutcome outcome, int status) {
      // A filter that responds has not let the request through, whatever its status.
      boolean passed = outcome == RequestOutcome.ALLOWED && status < 300;
      decisionClient.decided(exchange.ticket, passed && exchange.ticket.decision().isDecided());
    }
  }

  /** A certificate authority's request, which no route or rule applies to. */
  static final class AcmeChallenge extends ExchangeMode {
    final AcmeChallengeFolder folder;

    AcmeChallenge(Path root) {
      this.folder = new AcmeChallengeFolder(root);
    }

    @Override
    Ticket open(CompiledConfig config, RequestHead request, WorkerEventLoop loop, Runnable resume) {
      return config.compiledPolicy.admission().openUnrouted(request, loop);
    }
  }

  /** A queued write, which was checked and counted when it was queued. */
  static final class QueuedDelivery extends BackgroundRequest {
    private final Ticket ticket;

    QueuedDelivery(Ticket ticket) {
      this.ticket = ticket;
    }

    @Override
    Ticket open(CompiledConfig config, RequestHead request, WorkerEventLoop loop, Runnable resume) {
      return ticket;
    }
  }

  /** The cache's request to renew a stale response that it has just served. */
  static final class CacheRevalidation extends BackgroundRequest {
    private static final AdmissionRules RULES = new BackgroundRequestRules();

    private final RequestContext served;
    private final @Nullable RequestHead beforePlugins;
    private final CacheLookup renewal;

    CacheRevalidation(Exchange served, CacheLookup renewal) {
      this.served = served.ticket.context();
      this.beforePlugins = served.beforePlugins;
      this.renewal = renewal;
    }

    @Override
    Ticket open(CompiledConfig config, RequestHead request, WorkerEventLoop loop, Runnable resume) {
      String route = requireNonNull(served.routeName());
      Ticket ticket =
          requireNonNull(
              config.compiledPolicy.admission().openOnRoute(route, request, RULES, loop, resume));
      ticket.context().actFor(served);
      return ticket;
    }

    @Override
    @Nullable RequestHead beforePlugins(RequestHead request) {
      return beforePlugins;
    }

    @Override
    CacheLookup revalidation() {
      return renewal;
    }
  }

  /** A request that no client waits for. It gets one attempt. */
  private abstract static sealed class BackgroundRequest extends ExchangeMode {
    @Override
    @Nullable SampledTrace trace(CompiledConfig config, RequestHead request, long now) {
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
    boolean isNewRequest() {
      return false;
    }
  }
}
