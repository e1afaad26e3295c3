package dev.weir.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.limit.SipHash;
import dev.weir.request.Sha256;
import java.nio.ByteBuffer;
import java.security.SecureRandom;

/**
 * The secret under which keys are hashed. Without it nobody can find a key that shares another's
 * counter. Whatever shares counters must share the seed.
 */
public record KeySeed(long first, long second) {
  public static KeySeed random() {
    SecureRandom random = new SecureRandom();
    return new KeySeed(random.nextLong(), random.nextLong());
  }

  /** The seed that every node derives alike. It is a part of the store's format. */
  public static KeySeed ofFleet(String prefix, String secret) {
    ByteBuffer hash = ByteBuffer.wrap(Sha256.of((prefix + "\n" + secret).getBytes(UTF_8)));
    return new KeySeed(hash.getLong(), hash.getLong());
  }

  /**
   * A fleet's fingerprint as this node's tables know it, since anyone may know the fleet's seed.
   */
  public long conceal(long fingerprint) {
    return Math.max(1, hash(fingerprint, 0, "") >>> 1);
  }

  /** Nobody who lacks the seed can choose values that collide. */
  public long hash(long a, long b, CharSequence text) {
    return SipHash.of(first, second, a, b, text);
  }

  @Override
  public String toString() {
    return "KeySeed[secret]";
  }
}
