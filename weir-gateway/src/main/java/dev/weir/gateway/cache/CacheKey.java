package dev.weir.gateway.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.request.Sha256;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Base64;

/** A SHA-256 hash. It stands for text that may hold credentials, which are thus never kept. */
record CacheKey(long first, long second, long third, long fourth) {
  private static final ThreadLocal<MessageDigest> DIGESTS =
      ThreadLocal.withInitial(Sha256::newDigest);

  static CacheKey of(CharSequence text) {
    ByteBuffer hash = ByteBuffer.wrap(DIGESTS.get().digest(text.toString().getBytes(UTF_8)));
    return new CacheKey(hash.getLong(), hash.getLong(), hash.getLong(), hash.getLong());
  }

  /** The first 144 bits, as text for the store. */
  String name() {
    ByteBuffer bits = ByteBuffer.allocate(18).putLong(first).putLong(second);
    return Base64.getUrlEncoder().encodeToString(bits.putShort((short) (third >>> 48)).array());
  }
}
