package dev.weir.gateway.http1;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http1.Http1Writer.Framing;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Breakage;
import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.stream.ServerStream;
import dev.weir.gateway.stream.Stream;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpMessage;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP/1.1 connection to a server. It carries one request at a time, as that request's stream.
 */
public final class Http1Client extends Http1Connection implements ServerStream {
  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final long LAST_FRAMES_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final AsciiString HOST = AsciiString.cached("Host");

  /** Where a connection waits between requests. */
  public interface Home {
    void onIdle(Http1Client connection);

    void onClosed(Http1Client connection);
  }

  private final Home home;
  private final ResponseDecoder decoder;
  private ServerStream.@Nullable Listener listener;
  private long idleSince;
  private boolean used;
  private boolean ended;

  private boolean heard;
  private boolean requestSent;
  private boolean reading;
  private boolean persistent;
  private boolean untilClose;
  private boolean upgradeAsked;
  private boolean upgraded;

  public Http1Client(Loop loop, Home home) {
    this(loop, home, new ResponseDecoder());
  }

  private Http1Client(Loop loop, Home home, ResponseDecoder decoder) {
    super(loop, decoder);
    this.home = home;
    this.decoder = decoder;
  }

  /** When its last answer ended. */
  public long idleSince() {
    return idleSince;
  }

  @Override
  public HeadWriter startRequest(
      RequestHead request, String target, CharSequence host, ServerStream.Listener listener) {
    this.listener = listener;
    heard = false;
    requestSent = false;
    untilClose = false;
    reading = true;
    decoder.headRequest = request.httpMethod().equals(HttpMethod.HEAD);
    deadline.suspend();
    Http1Writer writer = writer();
    writer.firstLine().add(request.httpMethod().asciiName()).add(' ').add(target).add(" HTTP/1.1");
    boolean chunked = request.hasBody() && request.contentLength() == UNKNOWN_LENGTH;
    writer.frame(chunked ? Framing.CHUNKED : Framing.PLAIN, request.contentLength());
    writer.add(HOST, host);
    upgradeAsked = request.isWebSocket();
    if (upgradeAsked) {
      ConnectionFields.writeUpgrade(writer);
    }
    return writer;
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    requestSent = true;
    writer().endBody(trailers);
  }

  @Override
  public void setReading(boolean reading) {
    this.reading = reading;
    if (reading) {
      resume();
    }
  }

  @Override
  public void abort() {
    listener = null;
    if (upgraded && isOpen()) {
      // A WebSocket ends by closing, and its last frames must get out first.
      flush();
      deadline.set(loop.now() + LAST_FRAMES_NANOS);
      context().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> close());
    } else {
      close();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    if (listener == null) {
      ReferenceCountUtil.release(bytes);
      if (!upgraded) {
        close();
      }
      return;
    }
    heard = true;
    super.channelRead(context, bytes);
  }

  @Override
  boolean wantsInput() {
    return listener != null && reading;
  }

  @Override
  void onContent(HttpContent content, @Nullable LastHttpContent end) {
    if (content.decoderResult().isFailure()) {
      content.release();
      broken();
      return;
    }
    requireNonNull(listener).onData(content.content());
    if (end != null && listener != null) {
      complete(end.trailingHeaders());
    }
  }

  @Override
  void onHead(DefaultHttpMessage message) {
    DefaultHttpResponse response = (DefaultHttpResponse) message;
    int code = response.status().code();
    boolean coded = response.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
    if (response.decoderResult().isFailure()
        || code < 100
        || code > 999
        || (code == 101 && !(upgradeAsked && grantsWebSocket(response)))
        || (coded && !ConnectionFields.isOnlyChunked(response.headers()))) {
      ReferenceCountUtil.release(response);
      broken();
      return;
    }
    long length = ConnectionFields.contentLength(response);
    persistent = ConnectionFields.removeNamed(response);
    if (code == 101) {
      upgraded = true;
      untilClose = true;
      reader.stopDecoding();
    } else if (code < 200) {
      reader.skipEnd();
    } else {
      untilClose = !coded && length == UNKNOWN_LENGTH && !decoder.isContentAlwaysEmpty(response);
    }
    requireNonNull(listener)
        .onHead(new ResponseHead(response.status(), (Fields) response.headers(), length));
  }

  private static boolean grantsWebSocket(HttpResponse response) {
    return HttpHeaderValues.WEBSOCKET.contentEqualsIgnoreCase(
        response.headers().get(HttpHeaderNames.UPGRADE));
  }

  private void complete(HttpHeaders trailers) {
    ServerStream.Listener to = requireNonNull(listener);
    listener = null;
    if (persistent && requestSent && !ended && reader.isEmpty()) {
      used = true;
      idleSince = loop.now();
      deadline.set(idleSince + MAX_IDLE_NANOS);
      home.onIdle(this);
    } else {
      close();
    }
    to.onEnd(trailers);
  }

  private void broken() {
    ServerStream.Listener to = requireNonNull(listener);
    abort();
    to.onBroken(used && !heard ? Breakage.STALE : Breakage.BROKEN);
  }

  /** The end of the input counts only once all that came before it has been passed on. */
  @Override
  void onPumped() {
    if (ended && wantsInput()) {
      if (untilClose && !failed()) {
        complete(EmptyHttpHeaders.INSTANCE);
      } else {
        broken();
      }
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    loop.nanos();
    ended = true;
    deadline.cancel();
    home.onClosed(this);
    if (listener == null) {
      close();
    } else {
      resume();
    }
  }

  @Override
  void onDeadline() {
    close();
  }

  @Override
  Stream.@Nullable Listener listener() {
    return listener;
  }

  private static final class ResponseDecoder extends HttpResponseDecoder
      implements Http1Reader.Decoder {
    boolean headRequest;

    ResponseDecoder() {
      // Small servers end lines with a bare LF, and nothing here depends on how a line ended.
      super(Http1Reader.config(ResponseHead.MAX_BYTES).setStrictLineParsing(false));
    }

    @Override
    public void decode(ChannelHandlerContext context, ByteBuf input, List<Object> decoded)
        throws Exception {
      super.decode(context, input, decoded);
    }

    @Override
    protected boolean isContentAlwaysEmpty(HttpMessage message) {
      return headRequest || super.isContentAlwaysEmpty(message);
    }
  }
}
