package dev.weir.gateway.http;

import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** A whole response of Weir's own. */
public record LocalResponse(
    HttpResponseStatus status, @Nullable CharSequence type, AsciiString body) {
  public static final LocalResponse EMPTY =
      new LocalResponse(HttpResponseStatus.OK, null, AsciiString.EMPTY_STRING);
  public static final LocalResponse NO_CONTENT =
      new LocalResponse(HttpResponseStatus.NO_CONTENT, null, AsciiString.EMPTY_STRING);

  public void send(ResponseSink client) {
    finish(start(client), client);
  }

  /** Starts the header section, so that more headers can be added. */
  public HeaderWriter start(ResponseSink client) {
    return client.startResponse(status, body.length());
  }

  public void finish(HeaderWriter head, ResponseSink client) {
    writeHeaders(head, client.loop());
    head.end();
    sendBody(client);
  }

  public void writeHeaders(HeaderWriter head, WorkerEventLoop loop) {
    if (type != null) {
      head.add(HeaderNames.CONTENT_TYPE, type);
    }
    head.add(HeaderNames.DATE, loop.date());
  }

  public void sendBody(ResponseSink client) {
    if (!body.isEmpty()) {
      client.sendData(body);
    }
    client.sendEnd(EmptyHttpHeaders.INSTANCE);
  }
}
