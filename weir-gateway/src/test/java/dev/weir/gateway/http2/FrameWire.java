package dev.weir.gateway.http2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Wire;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersDecoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One end of an HTTP/2 connection, which a test speaks frame by frame. */
final class FrameWire implements AutoCloseable {
  static final int DATA = 0;
  static final int HEADERS = 1;
  static final int RESET = 3;
  static final int SETTINGS = 4;
  static final int PING = 6;
  static final int GO_AWAY = 7;
  static final int WINDOW = 8;
  static final int CONTINUATION = 9;
  static final int END_STREAM = 1;
  static final int ACK = 1;
  static final int END_HEADERS = 4;
  static final int MAX_STREAMS = 3;
  static final int INITIAL_WINDOW = 4;
  static final int FRAME_BYTES = 16384;
  static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

  record Frame(int type, int flags, int stream, byte[] payload, Http2Headers headers) {
    boolean ends() {
      return (flags & END_STREAM) != 0;
    }

    String header(String name) {
      return headers.contains(name) ? String.join(" | ", headers.getAll(name)) : null;
    }

    int status() {
      return Integer.parseInt(header(":status"));
    }

    int number() {
      return ByteBuffer.wrap(payload).getInt();
    }

    Http2Error error() {
      return Http2Error.valueOf(ByteBuffer.wrap(payload).getInt(type == GO_AWAY ? 4 : 0));
    }

    String text() {
      return new String(payload, StandardCharsets.ISO_8859_1);
    }
  }

  final Wire wire;
  private final Http2HeadersDecoder decoder = new DefaultHttp2HeadersDecoder(true, 1 << 20);

  FrameWire(Wire wire) {
    this.wire = wire;
  }

  /** A client that has greeted, with these settings as pairs of numbers. */
  static FrameWire client(Wire wire, int... settings) {
    return new FrameWire(wire.send(PREFACE)).settings(settings);
  }

  static FrameWire server(Wire wire, int... settings) {
    assertThat(wire.take(PREFACE.length())).isEqualTo(PREFACE);
    return new FrameWire(wire).settings(settings);
  }

  FrameWire settings(int... pairs) {
    ByteBuffer payload = ByteBuffer.allocate(3 * pairs.length);
    for (int i = 0; i < pairs.length; i += 2) {
      payload.putShort((short) pairs[i]).putInt(pairs[i + 1]);
    }
    return send(SETTINGS, 0, 0, payload.array());
  }

  FrameWire send(int type, int flags, int stream, byte[] payload) {
    ByteBuffer frame = ByteBuffer.allocate(9 + payload.length);
    frame.putInt(payload.length << 8 | type).put((byte) flags).putInt(stream).put(payload);
    wire.send(new String(frame.array(), StandardCharsets.ISO_8859_1));
    return this;
  }

  FrameWire numbers(int type, int stream, int... numbers) {
    ByteBuffer payload = ByteBuffer.allocate(4 * numbers.length);
    Arrays.stream(numbers).forEach(payload::putInt);
    return send(type, 0, stream, payload.array());
  }

  FrameWire reset(int stream, Http2Error error) {
    return numbers(RESET, stream, (int) error.code());
  }

  FrameWire data(int stream, boolean end, String text) {
    return send(DATA, end ? END_STREAM : 0, stream, text.getBytes(StandardCharsets.ISO_8859_1));
  }

  /** Sends fields, written as "name: value", just as they are given. */
  FrameWire headers(int stream, boolean end, String... lines) {
    byte[] block = block(lines);
    for (int at = 0; at < block.length; at += FRAME_BYTES) {
      int to = Math.min(block.length, at + FRAME_BYTES);
      int flags = (to == block.length ? END_HEADERS : 0) | (end && at == 0 ? END_STREAM : 0);
      send(at == 0 ? HEADERS : CONTINUATION, flags, stream, Arrays.copyOfRange(block, at, to));
    }
    return this;
  }

  FrameWire request(int stream, boolean end, String method, String path, String... fields) {
    List<String> lines = new ArrayList<>();
    lines.addAll(List.of(":method: " + method, ":path: " + path));
    lines.addAll(List.of(":scheme: http", ":authority: shop.test"));
    lines.addAll(List.of(fields));
    return headers(stream, end, lines.toArray(String[]::new));
  }

  FrameWire get(int stream, String path, String... fields) {
    return request(stream, true, "GET", path, fields);
  }

  /** HPACK's plainest form, since Netty's encoder would refuse or reorder a faulty head. */
  static byte[] block(String... lines) {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    for (String line : lines) {
      block.write(0);
      for (String text : line.split(": ", 2)) {
        block.write(Math.min(text.length(), 127));
        for (int rest = text.length() - 127; rest >= 0; rest = rest < 128 ? -1 : rest >> 7) {
          block.write(rest < 128 ? rest : rest & 127 | 128);
        }
        block.writeBytes(text.getBytes(StandardCharsets.ISO_8859_1));
      }
    }
    return block.toByteArray();
  }

  Frame read() {
    ByteBuffer prefix = ByteBuffer.wrap(take(9));
    int first = prefix.getInt();
    int flags = prefix.get();
    int stream = prefix.getInt();
    byte[] payload = take(first >>> 8);
    try {
      Http2Headers headers =
          (first & 255) == HEADERS
              ? decoder.decodeHeaders(stream, Unpooled.wrappedBuffer(payload))
              : null;
      return new Frame(first & 255, flags, stream, payload, headers);
    } catch (Http2Exception e) {
      throw new AssertionError(e);
    }
  }

  private byte[] take(int count) {
    return wire.take(count).getBytes(StandardCharsets.ISO_8859_1);
  }

  /** The next frame that is more than housekeeping, which must be of this type. */
  Frame expect(int type) {
    Frame frame = read();
    while (frame.type != type && List.of(SETTINGS, WINDOW, PING).contains(frame.type)) {
      frame = read();
    }
    assertThat(frame.type).as("the type of the next frame").isEqualTo(type);
    return frame;
  }

  /** The next frame of this type, whatever comes before it. */
  Frame skipTo(int type) {
    Frame frame = read();
    while (frame.type != type) {
      frame = read();
    }
    return frame;
  }

  Frame firstOn(int stream) {
    Frame frame = read();
    while (frame.stream != stream) {
      frame = read();
    }
    return frame;
  }

  /** What arrives until the other end has dealt with all that was sent. */
  List<Frame> sync() {
    send(PING, 0, 0, new byte[8]);
    List<Frame> before = new ArrayList<>();
    for (Frame frame = read(); frame.type != PING || frame.flags != ACK; frame = read()) {
      before.add(frame);
    }
    return before;
  }

  @Override
  public void close() {
    wire.close();
  }
}
