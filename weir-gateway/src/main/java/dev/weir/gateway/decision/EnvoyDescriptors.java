package dev.weir.gateway.decision;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.ProblemResponse;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.util.AsciiString;
import java.io.IOException;

/**
 * A {@code RateLimitRequest}, whose descriptors together tell of one request. Text is read one char
 * for each byte, as the gateway reads it, since Envoy copies headers that are not UTF-8.
 */
final class EnvoyDescriptors {
  static final int MAX_COUNT = 1024;

  private static final int DESCRIPTOR = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int HITS = 3 << 3 | WireFormat.WIRETYPE_VARINT;
  private static final int ENTRY = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int OWN_HITS = 3 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int IS_NEGATIVE = 4 << 3 | WireFormat.WIRETYPE_VARINT;
  private static final int WRAPPED = 1 << 3 | WireFormat.WIRETYPE_VARINT;
  private static final int KEY = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
  private static final int VALUE = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;

  final DecisionRequest request = new DecisionRequest(new HeaderList());
  private final byte[] bytes;
  private final int offset;
  private final CodedInputStream in;
  private int count;
  private long hits;

  // The most that a descriptor takes and gives back by a number of its own, or by the call's.
  private long taken;
  private long givenBack;
  private boolean takesCallsHits;
  private boolean givesBackCallsHits;

  private EnvoyDescriptors(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.offset = offset;
    this.in = CodedInputStream.newInstance(bytes, offset, length);
  }

  static EnvoyDescriptors read(byte[] bytes, int offset, int length) throws IOException {
    EnvoyDescriptors all = new EnvoyDescriptors(bytes, offset, length);
    all.readRequest();
    return all;
  }

  int count() {
    return count;
  }

  /** Zero if every descriptor only checks, and negative if more is given back than taken. */
  long hits() {
    long ofCall = Math.max(1, hits);
    return Math.max(taken, takesCallsHits || count == 0 ? ofCall : 0)
        - Math.max(givenBack, givesBackCallsHits ? ofCall : 0);
  }

  private void readRequest() throws IOException {
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      switch (tag) {
        case DESCRIPTOR -> readDescriptor();
        case HITS -> hits = Integer.toUnsignedLong(in.readUInt32());
        default -> in.skipField(tag);
      }
    }
  }

  private void readDescriptor() throws IOException {
    if (++count > MAX_COUNT) {
      throw new InvalidProtocolBufferException("it has over " + MAX_COUNT + " descriptors");
    }
    int outer = in.pushLimit(in.readRawVarint32());
    long own = -1;
    boolean negative = false;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      switch (tag) {
        case ENTRY -> readEntry();
        case OWN_HITS -> own = readOwnHits();
        case IS_NEGATIVE -> negative = in.readBool();
        default -> in.skipField(tag);
      }
    }
    if (negative) {
      givenBack = Math.max(givenBack, own);
      givesBackCallsHits |= own < 0;
    } else {
      taken = Math.max(taken, own);
      takesCallsHits |= own < 0;
    }
    in.popLimit(outer);
  }

  private long readOwnHits() throws IOException {
    int outer = in.pushLimit(in.readRawVarint32());
    long own = 0;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      if (tag == WRAPPED) {
        own = in.readUInt64();
      } else {
        in.skipField(tag);
      }
    }
    in.popLimit(outer);
    return own < 0 ? Long.MAX_VALUE : own;
  }

  private void readEntry() throws IOException {
    int outer = in.pushLimit(in.readRawVarint32());
    String key = "";
    String value = "";
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      switch (tag) {
        case KEY -> key = readText();
        case VALUE -> value = readText().trim();
        default -> in.skipField(tag);
      }
    }
    in.popLimit(outer);
    add(key, value);
  }

  private String readText() throws IOException {
    int length = in.readRawVarint32();
    int start = offset + in.getTotalBytesRead();
    in.skipRawBytes(length);
    return new String(bytes, start, length, ISO_8859_1);
  }

  /**
   * Envoy has found the client's address already, so only {@code remote_address} may speak of it. A
   * key that is no header's name is one that no policy can read.
   */
  private void add(String key, String value) {
    DecisionRequestAttribute attribute = DecisionRequestAttribute.ofEntry(key);
    if (attribute != null && attribute.staysHeader() && request.lacks(attribute)) {
      addHeader(attribute.header, value);
    }
    if (attribute != null) {
      request.setAttribute(attribute, value);
    } else if (!key.isEmpty()
        && HttpHeaderValidationUtil.validateToken(key) == -1
        && !HeaderNames.same(HeaderNames.FORWARDED_FOR, key)) {
      addHeader(AsciiString.of(key), value);
    }
  }

  /** Descriptors often repeat an entry, which is still one header. */
  private void addHeader(AsciiString name, String value) {
    HeaderList headers = request.headers;
    if (headers.size() == HeaderList.MAX_COUNT) {
      request.markInvalid(ProblemResponse.HEADERS_TOO_LARGE);
    } else if (HttpHeaderValidationUtil.validateValidHeaderValue(value) != -1) {
      request.markInvalid(ProblemResponse.MALFORMED);
    } else if (!headers.getAll(name).contains(value)) {
      headers.add(name, value);
    }
  }
}
