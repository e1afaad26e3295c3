package dev.weir.gateway.http;

import dev.weir.request.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of a request. It starts with reading stopped, and is done when its response
 * ends; whatever is left of the request's body is then discarded.
 */
public interface ClientStream extends HttpStream, ResponseSink {
  /** Names the listener for this request. A service calls this first. */
  void listen(ClientStream.RequestListener listener);

  /** What the client's connection keeps between requests, if anything. */
  default @Nullable ConnectionAttachment attachment() {
    return null;
  }

  /**
   * Keeps this until the client's connection closes, and says whether it could. Only a connection
   * that carries one request at a time can.
   */
  default boolean attach(ConnectionAttachment attachment) {
    return false;
  }

  /** Ends the stream with no response, telling an HTTP/2 client to ask again over HTTP/1.1. */
  default void requireHttp1() {
    abort();
  }

  /** State that lives as long as a client's connection. */
  interface ConnectionAttachment {
    long heldBytes();

    void close();
  }

  /** Receives the rest of a request. */
  interface RequestListener extends HttpStream.BodyListener {
    /** The client has gone, or has stopped reading. */
    void onHangUp();

    /**
     * The body is faulty, or the request is evicted. The listener must end its response or abort.
     */
    void onFault(ProblemResponse problem);

    /** The memory that the request holds just now, beside its client's stream. */
    long heldBytes();

    /** The connections to servers that it holds. */
    default int heldSockets() {
      return 0;
    }

    /** Its client as seen through trusted proxies, or null for the connection's peer. */
    default @Nullable IpAddress client() {
      return null;
    }
  }
}
