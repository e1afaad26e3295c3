package dev.weir.gateway.tls;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.PublicKey;
import java.security.interfaces.ECPublicKey;

/**
 * What a client's hello says of the keys that it can verify (RFC 8446, 4.1.2). It only chooses
 * among certificates; the TLS library still reads and judges the hello itself.
 */
final class ClientHello {
  private static final int VERSION_AND_RANDOM_BYTES = 34;
  private static final int SUPPORTED_GROUPS = 10;
  private static final int SIGNATURE_ALGORITHMS = 13;
  private static final int SUPPORTED_VERSIONS = 43;
  private static final int TLS_1_3 = 0x0304;

  // Of the ciphers in Contexts, those of TLS 1.2.
  private static final int[] RSA_CIPHERS = {0xc02f, 0xc030, 0xcca8};
  private static final int[] ECDSA_CIPHERS = {0xc02b, 0xc02c, 0xcca9};

  private static final int[] RSA_PSS = {0x0804, 0x0805, 0x0806};
  private static final int[] RSA_PKCS1 = {0x0401, 0x0501, 0x0601};

  // For P-256, P-384 and P-521 in turn.
  private static final int[] ECDSA = {0x0403, 0x0503, 0x0603};
  private static final int[] CURVES = {23, 24, 25};

  // Lists of 16-bit codes, as slices of the hello.
  private ByteBuf ciphers = Unpooled.EMPTY_BUFFER;
  private ByteBuf groups = Unpooled.EMPTY_BUFFER;
  private ByteBuf signatures = Unpooled.EMPTY_BUFFER;
  private ByteBuf versions = Unpooled.EMPTY_BUFFER;

  /** It is good for as long as the buffer is. A hello that is cut short offers what was read. */
  ClientHello(ByteBuf body) {
    ByteBuf hello = body.slice();
    take(hello, VERSION_AND_RANDOM_BYTES);
    vector(hello, 1); // The session id.
    ciphers = vector(hello, 2);
    vector(hello, 1); // The compression methods.
    ByteBuf extensions = vector(hello, 2);
    while (extensions.isReadable(4)) {
      int type = extensions.readUnsignedShort();
      ByteBuf data = vector(extensions, 2);
      switch (type) {
        case SUPPORTED_GROUPS -> groups = vector(data, 2);
        case SIGNATURE_ALGORITHMS -> signatures = vector(data, 2);
        case SUPPORTED_VERSIONS -> versions = vector(data, 1);
        default -> {}
      }
    }
  }

  boolean accepts(PublicKey key) {
    boolean tls13 = hasAny(versions, TLS_1_3);
    if (key instanceof ECPublicKey ec) {
      int bits = ec.getParams().getOrder().bitLength();
      int curve = bits <= 256 ? 0 : bits <= 384 ? 1 : 2;
      return tls13
          ? hasAny(signatures, ECDSA[curve])
          : hasAny(ciphers, ECDSA_CIPHERS)
              && hasAny(signatures, ECDSA)
              && (!groups.isReadable() || hasAny(groups, CURVES[curve]));
    }
    return tls13
        ? hasAny(signatures, RSA_PSS)
        : hasAny(ciphers, RSA_CIPHERS)
            && (hasAny(signatures, RSA_PSS) || hasAny(signatures, RSA_PKCS1));
  }

  private static boolean hasAny(ByteBuf list, int... codes) {
    for (int at = 0; at + 2 <= list.readableBytes(); at += 2) {
      for (int code : codes) {
        if (list.getUnsignedShort(at) == code) {
          return true;
        }
      }
    }
    return false;
  }

  /** Reads a length of one or two bytes, and then that many bytes. */
  private static ByteBuf vector(ByteBuf in, int lengthBytes) {
    if (!in.isReadable(lengthBytes)) {
      return Unpooled.EMPTY_BUFFER;
    }
    return take(in, lengthBytes == 1 ? in.readUnsignedByte() : in.readUnsignedShort());
  }

  private static ByteBuf take(ByteBuf in, int bytes) {
    return in.readSlice(Math.min(bytes, in.readableBytes()));
  }
}
