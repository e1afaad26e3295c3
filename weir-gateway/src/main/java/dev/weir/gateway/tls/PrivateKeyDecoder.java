package dev.weir.gateway.tls;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * Decodes private keys from DER. The JDK reads PKCS#8 alone, which is a key in one of the older
 * forms behind the name of its algorithm, so those are wrapped. The JDK checks the key itself.
 */
final class PrivateKeyDecoder {
  /** TLS uses the first two. The others are read so that an error can name them. */
  private static final List<String> ALGORITHMS =
      List.of("RSA", "EC", "EdDSA", "XDH", "DSA", "RSASSA-PSS");

  private static final byte OCTET_STRING = 0x04;
  private static final byte SEQUENCE = 0x30;
  private static final byte CURVE = (byte) 0xa0;

  // Whole DER elements: the integer 0, rsaEncryption with a null parameter, and id-ecPublicKey.
  private static final String VERSION = "020100";
  private static final String RSA = "06092a864886f70d0101010500";
  private static final String EC = "06072a8648ce3d0201";

  private PrivateKeyDecoder() {}

  /** A {@code PRIVATE KEY}. */
  static PrivateKey pkcs8(byte[] der) throws GeneralSecurityException {
    InvalidKeySpecException unreadable = new InvalidKeySpecException("no algorithm reads the key");
    for (String algorithm : ALGORITHMS) {
      try {
        return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(der));
      } catch (GeneralSecurityException | RuntimeException e) {
        unreadable.addSuppressed(e);
      }
    }
    throw unreadable;
  }

  /** An {@code RSA PRIVATE KEY}. */
  static PrivateKey pkcs1(byte[] der) throws GeneralSecurityException {
    return wrapped(element(SEQUENCE, hex(RSA)), der);
  }

  /** An {@code EC PRIVATE KEY}, which names its curve in its member [0] (RFC 5915). */
  static PrivateKey sec1(byte[] der) throws GeneralSecurityException {
    try {
      ByteBuffer members = ByteBuffer.wrap(nextContent(ByteBuffer.wrap(der)));
      while (members.hasRemaining()) {
        byte tag = members.get(members.position());
        byte[] content = nextContent(members);
        if (tag == CURVE) {
          return wrapped(element(SEQUENCE, hex(EC), content), der);
        }
      }
    } catch (BufferUnderflowException e) {
      throw new InvalidKeySpecException("the key is cut short", e);
    }
    throw new InvalidKeySpecException("the key names no curve");
  }

  private static PrivateKey wrapped(byte[] algorithm, byte[] key) throws GeneralSecurityException {
    return pkcs8(element(SEQUENCE, hex(VERSION), algorithm, element(OCTET_STRING, key)));
  }

  /** Reads an element, and gives what follows its tag and length. */
  private static byte[] nextContent(ByteBuffer in) {
    in.get();
    int length = in.get();
    if (length < 0) {
      byte[] digits = new byte[length & 0x7f];
      in.get(digits);
      length = new BigInteger(1, digits).min(BigInteger.valueOf(in.capacity())).intValue();
    }
    byte[] content = new byte[length];
    in.get(content);
    return content;
  }

  private static byte[] element(byte tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    int digits = 1;
    if (length >= 0x80) {
      digits = Integer.BYTES - Integer.numberOfLeadingZeros(length) / Byte.SIZE;
      out.write(0x80 | digits);
    }
    for (int i = digits - 1; i >= 0; i--) {
      out.write(length >> (Byte.SIZE * i));
    }
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }
}
