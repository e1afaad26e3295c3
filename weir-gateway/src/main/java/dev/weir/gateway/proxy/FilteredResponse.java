package dev.weir.gateway.proxy;

import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.ResponseSink;
import dev.weir.gateway.pipeline.BodyPipeline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.BodyObserver;
import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Headers;
import dev.weir.plugin.OutgoingResponse;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a response through its route's {@code onResponse} filters on its way to the client. */
final class FilteredResponse implements ResponseSink, HeaderWriter, OutgoingResponse {
  /** Once so much of a body has been transformed, the loop's other connections get a turn. */
  private static final int BYTES_PER_TURN = 128 * 1024;

  private final Exchange exchange;
  private final FilterRunner filters;
  private HttpResponseStatus status = HttpResponseStatus.OK;
  private final FilterHeaders headers = new FilterHeaders(new HeaderList());
  private long contentLength;
  private boolean hasBody;
  private @Nullable BodyPipeline body;

  /** The transformed body, while the headers wait for its length. */
  private @Nullable List<ByteBuf> held;

  private boolean started;
  private long bytesThisTurn;

  FilteredResponse(Exchange exchange, FilterRunner filters) {
    this.exchange = exchange;
    this.filters = filters;
  }

  /** Whether the client has been sent the headers. Until then another response may replace this. */
  boolean hasStarted() {
    return started;
  }

  @Override
  public WorkerEventLoop loop() {
    return exchange.loop;
  }

  @Override
  public HeaderWriter startResponse(HttpResponseStatus newStatus, long length) {
    abortBody();
    headers.list().clear();
    status = newStatus;
    contentLength = length;
    hasBody = !isBodiless() && !exchange.request.httpMethod().equals(HttpMethod.HEAD);
    return this;
  }

  @Override
  public void add(AsciiString name, CharSequence value) {
    headers.add(name, value);
  }

  @Override
  public void add(AsciiString name, long value) {
    headers.add(name, value);
  }

  @Override
  public void end() {
    filters.onResponse(this);
    if (held == null) {
      sendHeaders();
    }
  }

  private void sendHeaders() {
    started = true;
    HeaderWriter out = exchange.client.startResponse(status, contentLength);
    ForwardedHeaders.copyEndToEnd(headers.list(), out);
    out.end();
  }

  @Override
  public void sendData(ByteBuf data) {
    if (body == null) {
      exchange.client.sendData(data);
    } else {
      countTurn(body, data.readableBytes());
      body.write(data);
    }
  }

  private void countTurn(BodyPipeline pipeline, int bytes) {
    if (pipeline.transforms() && bytesThisTurn < BYTES_PER_TURN) {
      bytesThisTurn += bytes;
      if (bytesThisTurn >= BYTES_PER_TURN) {
        // A scheduled task runs only after the loop has polled its sockets again.
        loop().schedule(() -> exchange.guard(this::startTurn), loop().now());
      }
    }
  }

  private void startTurn() {
    bytesThisTurn = 0;
    ResponseSource source = exchange.source();
    if (source != null && exchange.client.isWritable()) {
      loop().nanos();
      source.onClientWritable();
    }
  }

  @Override
  public boolean isWritable() {
    return bytesThisTurn < BYTES_PER_TURN && exchange.client.isWritable();
  }

  @Override
  public void sendData(AsciiString data) {
    if (body == null) {
      exchange.client.sendData(data);
    } else {
      body.write(Unpooled.copiedBuffer(data.array(), data.arrayOffset(), data.length()));
    }
  }

  private void deliver(ByteBuf data) {
    if (held == null) {
      exchange.client.sendData(data);
    } else {
      held.add(data);
    }
  }

  /** Lets the filters finish with a body that is whole. */
  void endBody(HttpHeaders trailers) {
    if (body != null) {
      body.end(trailers);
    }
    List<ByteBuf> parts = held;
    if (parts != null) {
      held = null;
      contentLength =
          trailers.isEmpty()
              ? parts.stream().mapToLong(ByteBuf::readableBytes).sum()
              : HttpStream.UNKNOWN_LENGTH;
      sendHeaders();
      parts.forEach(exchange.client::sendData);
    }
  }

  void abortBody() {
    if (body != null) {
      body.abort();
      body = null;
    }
    if (held != null) {
      held.forEach(ByteBuf::release);
      held = null;
    }
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    endBody(trailers);
    exchange.client.sendEnd(trailers);
  }

  long heldBytes() {
    return headers.list().heapBytes() + (body == null ? 0 : body.heldBytes());
  }

  // What filters see.

  @Override
  public Origin origin() {
    if (exchange.fallbackKind() != null) {
      return Origin.FALLBACK;
    }
    return exchange.relaysUpstream() ? Origin.UPSTREAM : Origin.GATEWAY;
  }

  @Override
  public int status() {
    return status.code();
  }

  @Override
  public void setStatus(int code) {
    if (code < 200 || code > 599 || status.code() == 101) {
      throw new IllegalArgumentException("Only a status from 200 to 599 can be changed or set");
    }
    if (isBodiless()) {
      contentLength = 0;
    }
    status = HttpResponseStatus.valueOf(code);
  }

  private boolean isBodiless() {
    return status.code() == 101 || status.code() == 204 || status.code() == 304;
  }

  @Override
  public Headers headers() {
    return headers;
  }

  @Override
  public long contentLength() {
    return contentLength;
  }

  @Override
  public void observeBody(BodyObserver observer) {
    pipeline().observe(exchange.currentFilter(), observer);
  }

  @Override
  public void transformBody(BodyTransformer transformer) {
    if (status.code() == 101) {
      return;
    }
    contentLength = HttpStream.UNKNOWN_LENGTH;
    // These spoke of the bytes as they were.
    headers.remove("Accept-Ranges");
    String etag = headers.get("ETag");
    if (etag != null && !etag.startsWith("W/")) {
      headers.set("ETag", "W/" + etag);
    }
    if (hasBody) {
      pipeline().transform(exchange.currentFilter(), transformer);
    } else {
      transformer.onAbort();
    }
  }

  @Override
  public void transformWholeBody(BodyFunction function) {
    transformBody(BodyTransformer.ofWhole(exchange.route.maxBufferBytes, function));
    if (hasBody && held == null) {
      held = new ArrayList<>(1);
    }
  }

  private BodyPipeline pipeline() {
    if (body == null) {
      body = new BodyPipeline(exchange.loop, this::deliver);
    }
    return body;
  }
}
