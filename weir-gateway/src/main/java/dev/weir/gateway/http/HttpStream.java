package dev.weir.gateway.http;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;

/**
 * One side of one request: a message going out and a message coming in. Only its loop may call it.
 * Once it is done, aborted or broken it must not be called again, since an HTTP/1 connection goes
 * on to carry another request.
 */
public interface HttpStream {
  /** The length of a body whose size is not known. */
  long UNKNOWN_LENGTH = -1;

  /** Sends a part of the body, after the header section, and takes over the buffer. */
  void sendData(ByteBuf data);

  /** Ends the outgoing message and flushes it. */
  void sendEnd(HttpHeaders trailers);

  void flush();

  /** Whether the peer keeps up. If not, {@link BodyListener#onWritable} says when it has. */
  boolean isWritable();

  /** Stops or resumes the incoming body. Resuming may call the listener before it returns. */
  void setReading(boolean reading);

  /** The memory that it holds just now, without what its listener does. */
  long bufferedBytes();

  /** Breaks off so that the peer can tell. The listener receives nothing more. */
  void abort();

  /** Receives the incoming body. */
  interface BodyListener {
    /** A part of the body; the listener takes over the buffer. */
    void onData(ByteBuf data);

    void onEnd(HttpHeaders trailers);

    /** Nothing more has arrived for now, so what was passed on should be flushed. */
    void onReadComplete();

    void onWritable();

    /** A call of this listener, or the stream itself, has thrown. The listener must end it. */
    void onError(Throwable cause);
  }
}
