package dev.weir.gateway.stream;

import dev.weir.gateway.loop.Loop;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/**
 * The caller's side of a request. It starts with reading stopped, and is done when its answer ends;
 * whatever is left of the request's body is then discarded.
 */
public interface CallerStream extends Stream {
  Loop loop();

  /** Names who hears about this request. A service calls this first. */
  void listen(CallerStream.Listener listener);

  /**
   * Starts an answer, or an interim one. The stream frames it, and drops the body where the method
   * or the status allows none.
   */
  HeadWriter startResponse(HttpResponseStatus status, long contentLength);

  /** Sends a copy of these bytes as a part of the body. */
  void sendData(AsciiString data);

  /** Hears the rest of a request. */
  interface Listener extends Stream.Listener {
    /** The caller has gone, or has stopped reading. */
    void onHangUp();

    /** The body is faulty. The listener must end its answer or abort. */
    void onFault(Problem problem);
  }
}
