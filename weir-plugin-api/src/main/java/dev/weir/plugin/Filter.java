package dev.weir.plugin;

import java.time.Duration;

/**
 * A step in the handling of a route's requests. Override the phases that you need; a route pays
 * only for those.
 *
 * <pre>
 * onRequest -&gt; limits, breaker -&gt; onUpstreamRequest -&gt; upstream -&gt; onResponse -&gt; onComplete
 *                                                        |
 *                                                    onFailure
 * </pre>
 *
 * <p>One instance serves many requests on several threads at once, so keep what belongs to one
 * request in {@link FilterContext#setState}. The methods run on an event loop and must not block:
 * use {@link FilterContext#send} or {@link FilterContext#runBlocking}, with {@link Action#await}.
 * An exception gives the request a 500, and is logged with the filter's name.
 */
public interface Filter extends AutoCloseable {
  /**
   * Runs after the request has been routed and its client identified, and before any limit counts
   * it. This is the place to reject a request, name its client or supply a limit's key.
   */
  default Action onRequest(FilterContext context) throws Exception {
    return Action.CONTINUE;
  }

  /**
   * Runs once the request has passed its limits and its breaker. It runs again, on a fresh copy,
   * for a fallback's upstream, but not for a retry.
   */
  default Action onUpstreamRequest(FilterContext context, UpstreamRequest request)
      throws Exception {
    return Action.CONTINUE;
  }

  /**
   * Runs when the upstream cannot serve the request, before the route's own fallbacks. To continue
   * is to leave it to the next fallback.
   */
  default Action onFailure(FilterContext context, Failure failure) throws Exception {
    return Action.CONTINUE;
  }

  /** Runs before the headers of any response are sent, including Weir's own refusals. */
  default void onResponse(FilterContext context, OutgoingResponse response) throws Exception {}

  /**
   * Runs once for every request, however it ended.
   *
   * @param status what the client was sent, or 0 if it left first
   */
  default void onComplete(FilterContext context, int status) throws Exception {}

  /** How long one {@link Action#await} may take before the request gets a 504. */
  default Duration timeout() {
    return Duration.ofSeconds(10);
  }

  /**
   * Runs some time after a reload has removed this filter or changed its settings, or at shutdown.
   */
  @Override
  default void close() {}
}
