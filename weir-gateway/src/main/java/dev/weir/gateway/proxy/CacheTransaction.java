package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.cache.CacheLookup;
import dev.weir.gateway.cache.HttpCache;
import dev.weir.gateway.filter.BuiltInFilterContext;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.gateway.transport.Deadline;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Joins an exchange to its route's {@code cache}. It is no filter, because it acts between the
 * limits and the breaker, and may put a stored response in place of the upstream's 304. Filters see
 * a stored response as they would the upstream's.
 *
 * <p>While other requests wait for this one, its own client cannot hold them up: the response is
 * read at the upstream's pace, and to its end even if the client leaves.
 */
final class CacheTransaction implements ResponseSource, CacheLookup.CollapseListener {

  private final Exchange exchange;
  private final HttpCache cache;

  /** Null until the request has passed its limits, and for one that bypasses the cache. */
  private @Nullable CacheLookup lookup;

  private @Nullable Deadline deadline;
  private boolean waiting;
  private boolean confirmed;
  private boolean servedFromStore;
  private boolean clientLeft;

  CacheTransaction(Exchange exchange, HttpCache cache) {
    this.exchange = exchange;
    this.cache = cache;
    this.lookup = exchange.mode.revalidation();
  }

  /** Before the ticket's first step. */
  void begin() {
    if (lookup == null
        && HttpCache.applies(exchange.request)
        && !NtlmConnectionLogins.isReliedOn(exchange)) {
      exchange.ticket.pauseForCache();
    }
  }

  /** The request has passed its limits. */
  void lookUp() {
    lookup = cache.open(exchange.request, exchange.ticket.context(), exchange.beforePlugins);
    advance(true, exchange.loop.now());
  }

  private void advance(boolean mayWait, long now) {
    CacheLookup own = requireNonNull(lookup);
    CacheLookup.NextStep step = own.advance(this, mayWait, now);
    waiting = step == CacheLookup.NextStep.WAIT;
    if (!waiting) {
      cancel();
      exchange.await(null);
    }
    switch (step) {
      case WAIT -> {
        exchange.await(this);
        if (deadline == null) {
          setDeadline(() -> resume(false));
        }
      }
      case FORWARD -> {
        exchange.ticket.cacheMissed();
        exchange.run();
      }
      case GIVE_UP -> {
        exchange.ticket.cacheHit(now);
        exchange.respond(ProblemResponse.NOT_CACHED, RequestOutcome.ALLOWED);
      }
      case RESPOND, RESPOND_STALE -> {
        exchange.ticket.cacheHit(now);
        if (step == CacheLookup.NextStep.RESPOND_STALE) {
          revalidate(own.revalidation(now));
        }
        sendStored();
      }
    }
  }

  private void setDeadline(Runnable step) {
    deadline = exchange.loop.deadline(() -> exchange.guard(step));
    deadline.set(exchange.loop.now() + CacheLookup.MAX_WAIT_NANOS);
  }

  private void sendStored() {
    servedFromStore = true;
    CacheLookup own = requireNonNull(lookup);
    FilterResponseSender.send(exchange, own.response(), own::heldBytes);
  }

  private void revalidate(@Nullable CacheLookup renewal) {
    if (renewal != null) {
      ExchangeMode mode = new ExchangeMode.CacheRevalidation(exchange, renewal);
      Exchange background =
          new Exchange(
              exchange.config, renewal.head(), new DiscardingClientStream(exchange.loop), mode);
      exchange.loop.execute(background::start);
    }
  }

  @Override
  public void onFetchEnded(boolean mayWaitAgain) {
    exchange.loop.execute(() -> exchange.guard(() -> resume(mayWaitAgain)));
  }

  private void resume(boolean mayWait) {
    if (waiting && !exchange.isSettled()) {
      advance(mayWait, exchange.loop.nanos());
    }
  }

  @Override
  public void onAwaited() {
    exchange.loop.execute(() -> exchange.guard(this::resumeReading));
  }

  private void resumeReading() {
    UpstreamAttempt attempt = exchange.relayedAttempt();
    if (attempt != null) {
      exchange.loop.nanos();
      attempt.onClientWritable();
    }
  }

  boolean readsAhead() {
    return lookup != null && lookup.readsAhead();
  }

  boolean isServedFromStore() {
    return servedFromStore;
  }

  /** The request is about to go to the route's own upstream. */
  void onUpstreamRequest() {
    if (lookup != null) {
      lookup.addValidators(exchange.upstream.outgoing());
    }
  }

  /** Whether the response only confirms a stored one, and so is not for the client. */
  boolean onUpstreamResponse(ResponseHead response, UpstreamAttempt from) {
    if (lookup == null) {
      cache.onBypassed(exchange.request, response);
      return false;
    }
    BuiltInFilterContext.UpstreamResult result = from.describe();
    confirmed =
        lookup.onResponse(
            response,
            !result.onLoginConnection(),
            !result.retargeted(),
            result.sentAt(),
            exchange.loop.now());
    endIfUseless();
    return confirmed;
  }

  void onUpstreamData(ByteBuf data) {
    if (lookup != null) {
      lookup.onData(data);
      endIfUseless();
    }
  }

  /** Whether this has ended the exchange, or is sending a stored response. */
  boolean onResponseEnd(HttpHeaders trailers) {
    if (lookup == null || servedFromStore) {
      return false;
    }
    lookup.onEnd(!trailers.isEmpty());
    if (clientLeft) {
      exchange.endWithoutClient();
    } else if (confirmed) {
      requireNonNull(exchange.source()).cancel();
      sendStored();
    }
    return clientLeft || confirmed;
  }

  /** The upstream has failed, or cannot be asked. */
  void onFailure() {
    if (lookup != null) {
      lookup.close(true);
      endIfUseless();
    }
  }

  /** Whether the exchange should go on without its client, for those that wait for it. */
  boolean outlivesClient() {
    clientLeft = lookup != null && lookup.isAwaited();
    if (clientLeft) {
      setDeadline(exchange::endWithoutClient);
      onAwaited();
    }
    return clientLeft;
  }

  /** A response that nobody reads and nothing stores might never end. */
  private void endIfUseless() {
    boolean unread = clientLeft || exchange.mode.revalidation() != null;
    if (unread && !confirmed && !requireNonNull(lookup).isFetching()) {
      exchange.loop.execute(() -> exchange.guard(exchange::endWithoutClient));
    }
  }

  /** The exchange has ended. */
  void close(RequestOutcome outcome) {
    cancel();
    if (lookup != null) {
      lookup.close(outcome != RequestOutcome.CANCELLED);
    }
  }

  @Override
  public void cancel() {
    if (deadline != null) {
      deadline.cancel();
      deadline = null;
    }
  }
}
