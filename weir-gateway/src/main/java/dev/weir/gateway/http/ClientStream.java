package dev.weir.gateway.http;

import dev.weir.request.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * The caller's side of a request. It starts with reading stopped, and is done when its answer ends;
 * whatever is left of the request's body is then discarded.
 */
public interface ClientStream extends HttpStream, ResponseSink {
  /** Names who hears about this request. A service calls this first. */
  void listen(ClientStream.Listener listener);

  /** What the client's connection keeps between requests, if anything. */
  default @Nullable Attachment attachment() {
    return null;
  }

  /**
   * Keeps this until the client's connection closes, and says whether it could. Only a connection
   * that carries one request at a time can.
   */
  default boolean attach(Attachment attachment) {
    return false;
  }

  /** Ends the stream with no response, telling an HTTP/2 client to ask again over HTTP/1.1. */
  default void requireHttp1() {
    abort();
  }

  /** State that lives as long as a client's connection. */
  interface Attachment {
    long heldBytes();

    void close();
  }

  /** Hears the rest of a request. */
  interface Listener extends HttpStream.Listener {
    /** The caller has gone, or has stopped reading. */
    void onHangUp();

    /** The body is faulty, or the request is evicted. The listener must end its answer or abort. */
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
