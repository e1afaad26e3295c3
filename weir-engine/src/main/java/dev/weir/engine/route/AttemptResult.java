package dev.weir.engine.route;

/**
 * How one attempt at an upstream ended. The breaker, a server's health and the concurrency limit
 * each classify it by their own rule.
 *
 * @param status what the upstream responded with, or 0
 * @param latencyNanos from the end of the request until the response began, or the attempt ended
 */
public record AttemptResult(AttemptEnd cause, int status, long latencyNanos) {
  /** For a request that was never sent, or whose end says nothing about the upstream. */
  public static final AttemptResult NONE = new AttemptResult(AttemptEnd.NONE, 0, 0);

  /** What ended an attempt. */
  public enum AttemptEnd {
    RESPONDED,
    /** No connection could be made, so the request's content played no part. */
    CONNECT_FAILED,
    /** The connection broke, the response was not valid, or the application threw. */
    BROKEN,
    TIMED_OUT,
    /** The client left while the upstream was the one that was waited for. */
    CLIENT_LEFT,
    NONE
  }

  public static AttemptResult response(int status, long latencyNanos) {
    return new AttemptResult(AttemptEnd.RESPONDED, status, latencyNanos);
  }

  public static AttemptResult of(AttemptEnd cause, long latencyNanos) {
    return new AttemptResult(cause, 0, latencyNanos);
  }
}
