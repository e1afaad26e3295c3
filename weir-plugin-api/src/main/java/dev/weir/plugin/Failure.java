package dev.weir.plugin;

/**
 * Why a route's upstream cannot serve a request.
 *
 * @param status what the client gets if no fallback responds
 * @param canResend whether the request may be sent elsewhere: it has not reached a server or is
 *     idempotent, and none of its body has been lost
 */
public record Failure(Cause cause, int status, boolean canResend) {
  /** What went wrong. */
  public enum Cause {
    /** The upstream could not be reached, timed out, or gave a status that counts as a failure. */
    UPSTREAM_FAILED,
    BREAKER_OPEN,
    ROUTE_DISABLED,
    /** The upstream's {@code concurrency} had no room for the request. */
    SHED
  }
}
