package dev.weir.plugin;

/** A response that is about to be sent to the client. Its body has not been seen yet. */
public interface OutgoingResponse {
  /** Who made a response. */
  enum Origin {
    /** The route's own upstream. */
    UPSTREAM,
    /** A fallback, after the route's upstream could not serve the request. */
    FALLBACK,
    /** Weir or a filter, such as a refusal or a route's {@code respond}. */
    GATEWAY
  }

  /** A change to a whole body. */
  @FunctionalInterface
  interface BodyFunction {
    byte[] apply(byte[] body) throws Exception;
  }

  Origin origin();

  int status();

  /** Sets a status from 200 to 599. */
  void setStatus(int status);

  Headers headers();

  /** The length of the body, or -1 if it is not known. */
  long contentLength();

  /** Watches the body go by, at no cost in copies. */
  void observeBody(BodyObserver observer);

  /**
   * Changes the body as it streams. The bytes are still in the response's {@code Content-Encoding};
   * to get plain ones, remove {@code Accept-Encoding} in {@link Filter#onUpstreamRequest}.
   */
  void transformBody(BodyTransformer transformer);

  /**
   * Holds the response until its body is whole, and then changes that. A body over the route's
   * {@code max_buffer} gives the client a 500.
   */
  void transformWholeBody(BodyFunction function);
}
