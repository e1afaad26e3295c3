package dev.weir.gateway.http;

/** How far a request had got when its server's stream broke. */
public enum StreamFailure {
  /** The server has said that it did not act on the request, so any request may be sent again. */
  UNSEEN,
  /** A connection that had been idle ended before any response. The request may have arrived. */
  STALE,
  BROKEN
}
