package dev.weir.limit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/**
 * The secret under which keys are hashed. Without it nobody can find a key that shares another's
 * counter. Whatever shares counters must share the seed.
 */
public record KeyHashSeed(long first, long second) {
  public static KeyHashSeed random() {
    SecureRandom random = new SecureRandom();
    return new KeyHashSeed(random.nextLong(), random.nextLong());
  }

  /** The seed that every gateway derives alike. It is a part of the store's format. */
  public static KeyHashSeed ofFleet(String prefix, String secret) {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      ByteBuffer hash = ByteBuffer.wrap(sha.digest((prefix + "\n" + secret).getBytes(UTF_8)));
      return new KeyHashSeed(hash.getLong(), hash.getLong());
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  /** The same for the library's limiters, whose keys the format hashes under another seed. */
  public static KeyHashSeed ofLibraryFleet(String prefix, String secret) {
    String text = prefix + "\n" + secret;
    return new KeyHashSeed(SipHash.of(0, 0, 0, 1, text), SipHash.of(0, 0, 0, 2, text));
  }

  /**
   * A key's fingerprint, which is never {@link LimitCounters#NO_KEY}.
   *
   * @param outer the fingerprint of the key's earlier parts
   */
  public long fingerprint(long outer, CharSequence key) {
    return positive(hash(outer, 0, key));
  }

  /** A fingerprint's top bit is free, and here tells a number from a text. */
  public long fingerprint(long outer, long key) {
    return positive(hash(outer | Long.MIN_VALUE, key, ""));
  }

  /**
   * A fleet's fingerprint as this node's tables know it, since anyone may know the fleet's seed.
   */
  public long conceal(long fingerprint) {
    return fingerprint(fingerprint, "");
  }

  /** Nobody who lacks the seed can choose values that collide. */
  public long hash(long a, long b, CharSequence text) {
    return SipHash.of(first, second, a, b, text);
  }

  @Override
  public String toString() {
    return "KeyHashSeed[secret]";
  }

  private static long positive(long hash) {
    return Math.max(1, hash >>> 1);
  }
}
