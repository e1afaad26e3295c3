package dev.weir.gateway.decision;

import static com.google.protobuf.CodedOutputStream.computeByteArraySize;
import static com.google.protobuf.CodedOutputStream.computeUInt32SizeNoTag;
import static com.google.protobuf.CodedOutputStream.computeUInt64Size;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.DecisionServiceQuery;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.proxy.GrpcStatus;
import dev.weir.gateway.transport.ByteBuilder;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Collects a response, and sends it as a {@code RateLimitResponse}. A request is charged to all of
 * its limits or to none, so every descriptor gets the same status: that of the tightest limit.
 */
final class EnvoyRateLimitResponse extends DecisionResponseStream implements HeaderWriter {
  private static final int OK = 1;
  private static final int OVER_LIMIT = 2;
  private static final long MAX_UINT32 = 0xffff_ffffL;
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final byte[] NO_BODY = {};

  /** Envoy's number for each period that it has a name for. */
  private static final Map<Period, Integer> UNITS =
      Map.of(
          Period.of(Duration.ofSeconds(1)), 1,
          Period.of(Duration.ofMinutes(1)), 2,
          Period.of(Duration.ofHours(1)), 3,
          Period.of(Duration.ofDays(1)), 4,
          Period.ofMonths(1), 5);

  private final EnvoyRateLimitCall call;
  private final int descriptors;

  /** Names and values in turn. */
  private final List<byte[]> headers = new ArrayList<>();

  private byte[] body = NO_BODY;

  EnvoyRateLimitResponse(
      ClientStream envoy,
      DecisionServiceQuery decisionQuery,
      EnvoyRateLimitCall call,
      int descriptors) {
    super(envoy, decisionQuery);
    this.call = call;
    this.descriptors = descriptors;
  }

  /** The exchange is not told of a hang-up, so that it runs to its end. */
  @Override
  public void listen(ClientStream.RequestListener listener) {}

  @Override
  public HeaderWriter startResponse(HttpResponseStatus status, long contentLength) {
    return this;
  }

  @Override
  public void add(AsciiString name, CharSequence value) {
    // A request that passes has the id that Envoy gives it.
    if (!HeaderNames.same(name, HeaderNames.DATE)
        && !(passed && HeaderNames.same(name, HeaderNames.REQUEST_ID))) {
      headers.add(name.toLowerCase().toByteArray());
      headers.add(AsciiString.of(value).toByteArray());
    }
  }

  @Override
  public void add(AsciiString name, long value) {
    add(name, Long.toString(value));
  }

  @Override
  public void end() {}

  @Override
  public void sendData(AsciiString data) {
    int start = body.length;
    body = Arrays.copyOf(body, start + data.length());
    data.copy(0, body, start, data.length());
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    if (call.isGone()) {
      return;
    }
    byte[] message;
    try {
      message = message();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    HeaderWriter head = proxy.startResponse(HttpResponseStatus.OK, HttpStream.UNKNOWN_LENGTH);
    head.add(HttpHeaderNames.CONTENT_TYPE, GrpcStatus.MEDIA_TYPE);
    head.end();
    proxy.sendData(Unpooled.wrappedBuffer(message));
    proxy.sendEnd(new HeaderList().add(GrpcStatus.STATUS, "0"));
  }

  private byte[] message() throws IOException {
    int code = passed ? OK : OVER_LIMIT;
    byte[] status = status(code);
    int size = computeUInt64Size(1, code) + descriptors * computeByteArraySize(2, status);
    for (int i = 0; i < headers.size(); i += 2) {
      size += nestedSize(headerSize(i));
    }
    size += body.length == 0 ? 0 : computeByteArraySize(5, body);
    byte[] message = new byte[EnvoyRateLimitCall.PREFIX_BYTES + size];
    ByteBuffer.wrap(message).putInt(1, size);
    CodedOutputStream out =
        CodedOutputStream.newInstance(message, EnvoyRateLimitCall.PREFIX_BYTES, size);
    out.writeEnum(1, code);
    for (int i = 0; i < descriptors; i++) {
      out.writeByteArray(2, status);
    }
    for (int i = 0; i < headers.size(); i += 2) {
      nest(out, 3, headerSize(i));
      out.writeByteArray(1, headers.get(i));
      out.writeByteArray(2, headers.get(i + 1));
    }
    if (body.length > 0) {
      out.writeByteArray(5, body);
    }
    return message;
  }

  private int headerSize(int at) {
    return computeByteArraySize(1, headers.get(at)) + computeByteArraySize(2, headers.get(at + 1));
  }

  /** A {@code DescriptorStatus}. */
  private byte[] status(int code) throws IOException {
    Ticket verdict = ticket;
    int at = verdict == null ? -1 : verdict.decision().tightest();
    if (verdict == null || at < 0) {
      return new byte[] {1 << 3 | WireFormat.WIRETYPE_VARINT, (byte) code};
    }
    Rate rate = verdict.decision().rateAt(at);
    long count = Math.min(rate.count(), MAX_UINT32);
    int unit = UNITS.getOrDefault(rate.period(), 0);
    byte[] name = ByteBuilder.utf8(verdict.decision().limitAt(at).limit().fullName()).array();
    long left = Math.min(verdict.decision().remainingAt(at), MAX_UINT32);
    long seconds = (verdict.decision().resetNanosAt(at) + SECOND_NANOS - 1) / SECOND_NANOS;
    int limitSize =
        computeUInt64Size(1, count) + computeUInt64Size(2, unit) + computeByteArraySize(3, name);
    int resetSize = computeUInt64Size(1, seconds);
    int plainSize = computeUInt64Size(1, code) + computeUInt64Size(3, left);
    byte[] status = new byte[plainSize + nestedSize(limitSize) + nestedSize(resetSize)];
    CodedOutputStream out = CodedOutputStream.newInstance(status);
    out.writeEnum(1, code);
    nest(out, 2, limitSize);
    out.writeUInt64(1, count);
    out.writeEnum(2, unit);
    out.writeByteArray(3, name);
    out.writeUInt64(3, left);
    nest(out, 4, resetSize);
    out.writeUInt64(1, seconds);
    return status;
  }

  private static void nest(CodedOutputStream out, int field, int size) throws IOException {
    out.writeTag(field, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    out.writeUInt32NoTag(size);
  }

  /** Every field here has a tag of one byte. */
  private static int nestedSize(int size) {
    return 1 + computeUInt32SizeNoTag(size) + size;
  }
}
