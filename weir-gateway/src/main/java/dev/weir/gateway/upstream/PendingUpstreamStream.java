package dev.weir.gateway.upstream;

/** A request's claim to a stream that it could not have at once, or that shares a connection. */
interface PendingUpstreamStream {
  /** Whether it is queued at the connection cap. */
  boolean isWaiting();

  /** Whether a connection is being opened for it. */
  boolean isConnecting();

  /** Ends the claim, whatever became of it. Nothing more is reported. */
  void cancel();
}
