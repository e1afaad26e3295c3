package dev.weir.gateway.decision;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import dev.weir.gateway.proxy.GrpcStatus;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersEncoder;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.netty.handler.codec.http2.Http2Headers;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;

/** Plays a proxy in the {@link DecisionWarmUp}. It says too little for flow control to matter. */
final class DecisionWarmUpClient {
  private final Socket socket;
  private final DataInputStream in;
  private final List<String> targets;

  DecisionWarmUpClient(Socket socket, List<String> targets) throws IOException {
    this.socket = socket;
    this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    this.targets = targets;
  }

  void playNginx(int calls) throws IOException {
    StringBuilder all = new StringBuilder();
    for (int i = 0; i < calls; i++) {
      all.append("GET /check?refuse_with=403 HTTP/1.1\r\nHost: weir\r\nX-Key: k1\r\n");
      for (DecisionRequestAttribute attribute : DecisionRequestAttribute.ALL) {
        all.append(attribute.header).append(": ").append(value(attribute, i)).append("\r\n");
      }
      all.append(i == calls - 1 ? "Connection: close\r\n\r\n" : "\r\n");
    }
    socket.getOutputStream().write(all.toString().getBytes(US_ASCII));
    in.readAllBytes();
  }

  void playEnvoy(int calls) throws IOException {
    socket.getOutputStream().write(ByteBufUtil.getBytes(Http2CodecUtil.connectionPrefaceBuf()));
    send(Http2FrameTypes.SETTINGS, 0, 0, new byte[0]);
    Http2Headers head =
        new DefaultHttp2Headers()
            .method("POST")
            .scheme("http")
            .authority("weir")
            .path(EnvoyRateLimitCall.PATH)
            .add("content-type", GrpcStatus.MEDIA_TYPE)
            .add("te", "trailers");
    try (DefaultHttp2HeadersEncoder encoder = new DefaultHttp2HeadersEncoder()) {
      for (int i = 0; i < calls; i++) {
        int stream = 2 * i + 1;
        ByteBuf block = Unpooled.wrappedBuffer(new byte[256]).clear();
        encoder.encodeHeaders(stream, head, block);
        send(Http2FrameTypes.HEADERS, Http2Flags.END_HEADERS, stream, ByteBufUtil.getBytes(block));
        send(Http2FrameTypes.DATA, Http2Flags.END_STREAM, stream, message(i));
        awaitTrailers();
      }
    } catch (Http2Exception e) {
      throw new IOException(e);
    }
  }

  private void send(byte type, int flags, int stream, byte[] payload) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(Http2CodecUtil.FRAME_HEADER_LENGTH + payload.length);
    frame.putInt(payload.length << 8 | type).put((byte) flags).putInt(stream).put(payload);
    socket.getOutputStream().write(frame.array());
  }

  private void awaitTrailers() throws IOException {
    boolean ended = false;
    while (!ended) {
      int lengthAndType = in.readInt();
      byte type = (byte) lengthAndType;
      Http2Flags flags = new Http2Flags(in.readByte());
      in.skipNBytes(Integer.BYTES + (long) (lengthAndType >>> 8));
      if (type == Http2FrameTypes.SETTINGS && !flags.ack()) {
        send(type, Http2Flags.ACK, 0, new byte[0]);
      }
      ended = type == Http2FrameTypes.HEADERS && flags.endOfStream();
    }
  }

  private byte[] message(int call) throws IOException {
    ByteString entries = entry("x-key", "k1");
    for (DecisionRequestAttribute attribute : DecisionRequestAttribute.ALL) {
      entries = entries.concat(entry(attribute.entry, value(attribute, call)));
    }
    byte[] request =
        field(1, ByteString.copyFromUtf8("weir")).concat(field(2, entries)).toByteArray();
    ByteBuffer message = ByteBuffer.allocate(EnvoyRateLimitCall.PREFIX_BYTES + request.length);
    return message.put((byte) 0).putInt(request.length).put(request).array();
  }

  private static ByteString entry(String key, String value) throws IOException {
    return field(
        1, field(1, ByteString.copyFromUtf8(key)).concat(field(2, ByteString.copyFromUtf8(value))));
  }

  private static ByteString field(int number, ByteString value) throws IOException {
    byte[] bytes = new byte[CodedOutputStream.computeBytesSize(number, value)];
    CodedOutputStream.newInstance(bytes).writeBytes(number, value);
    return ByteString.copyFrom(bytes);
  }

  private String value(DecisionRequestAttribute attribute, int call) {
    return switch (attribute) {
      case ADDRESS -> call % 3 == 0 ? "2001:db8::1" : "192.0.2." + call;
      case METHOD -> "GET";
      case TARGET -> targets.get(call % targets.size());
      case SCHEME -> "https";
      case HOST -> "weir.invalid";
    };
  }
}
