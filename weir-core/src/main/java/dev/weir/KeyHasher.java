package dev.weir;

import dev.weir.limit.LimitCounters;
import dev.weir.limit.SipHash;
import java.security.SecureRandom;

/**
 * Hashes a limiter's keys under a secret. No result is {@link LimitCounters#NO_KEY}. Those of a
 * fleet are a part of the store's format.
 */
final class KeyHasher {
  private final long first;
  private final long second;

  private KeyHasher(long first, long second) {
    this.first = first;
    this.second = second;
  }

  static KeyHasher random() {
    SecureRandom random = new SecureRandom();
    return new KeyHasher(random.nextLong(), random.nextLong());
  }

  static KeyHasher ofFleet(String prefix, String secret) {
    String text = prefix + "\n" + secret;
    return new KeyHasher(SipHash.of(0, 0, 0, 1, text), SipHash.of(0, 0, 0, 2, text));
  }

  /** The outer fingerprint is that of the key's earlier parts. */
  long of(long outer, CharSequence key) {
    return Math.max(1, SipHash.of(first, second, outer, 0, key) >>> 1);
  }

  /** A fingerprint's top bit is free, and here tells a number from a text. */
  long of(long outer, long key) {
    return Math.max(1, SipHash.of(first, second, outer | Long.MIN_VALUE, key, "") >>> 1);
  }
}
