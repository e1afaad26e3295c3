package dev.weir.gateway.stream;

import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** A whole answer of Weir's own. */
public record Answer(HttpResponseStatus status, @Nullable CharSequence type, AsciiString body) {
  public static final Answer EMPTY =
      new Answer(HttpResponseStatus.OK, null, AsciiString.EMPTY_STRING);
  public static final Answer NO_CONTENT =
      new Answer(HttpResponseStatus.NO_CONTENT, null, AsciiString.EMPTY_STRING);

  public void send(CallerStream caller) {
    finish(start(caller), caller);
  }

  /** Starts the head, so that more fields can be added. */
  public HeadWriter start(CallerStream caller) {
    return caller.startResponse(status, body.length());
  }

  public void finish(HeadWriter head, CallerStream caller) {
    if (type != null) {
      head.add(Names.CONTENT_TYPE, type);
    }
    head.add(Names.DATE, caller.loop().date());
    head.end();
    if (!body.isEmpty()) {
      caller.sendData(body);
    }
    caller.sendEnd(EmptyHttpHeaders.INSTANCE);
  }
}
