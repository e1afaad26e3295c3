package dev.weir.gateway.http;

import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/** Where a response is written: to the client's stream, or through filters on the way there. */
public interface ResponseSink {
  WorkerEventLoop loop();

  /**
   * Starts a response, or an interim one. The stream frames it, and drops the body where the method
   * or the status allows none.
   */
  HeaderWriter startResponse(HttpResponseStatus status, long contentLength);

  /** Sends a part of the body, and takes over the buffer. */
  void sendData(ByteBuf data);

  /** Sends a copy of these bytes as a part of the body. */
  void sendData(AsciiString data);

  /** Whether to send more now. If not, the response's source is told when to go on. */
  boolean isWritable();

  /** Ends the response and flushes it. */
  void sendEnd(HttpHeaders trailers);
}
