package dev.weir.limit;

/** The keyed hash that makes fingerprints. It is a part of the store's format. */
final class SipHash {
  private static final int CHARS_IN_WORD = 4;
  private static final int FINAL_ROUNDS = 3;

  private SipHash() {}

  /** SipHash-1-3 of two numbers and a text's chars, all in little-endian order. */
  static long of(long first, long second, long a, long b, CharSequence text) {
    long v0 = first ^ 0x736f6d6570736575L;
    long v1 = second ^ 0x646f72616e646f6dL;
    long v2 = first ^ 0x6c7967656e657261L;
    long v3 = second ^ 0x7465646279746573L;
    int words = 3 + text.length() / CHARS_IN_WORD;
    for (int i = 0; i < words + FINAL_ROUNDS; i++) {
      long word = i == 0 ? a : i == 1 ? b : i < words ? word(text, (i - 2) * CHARS_IN_WORD) : 0;
      v2 ^= i == words ? 0xff : 0;
      v3 ^= word;
      v0 += v1;
      v1 = Long.rotateLeft(v1, 13) ^ v0;
      v2 += v3;
      v3 = Long.rotateLeft(v3, 16) ^ v2;
      v0 = Long.rotateLeft(v0, 32) + v3;
      v3 = Long.rotateLeft(v3, 21) ^ v0;
      v2 += v1;
      v1 = Long.rotateLeft(v1, 17) ^ v2;
      v2 = Long.rotateLeft(v2, 32);
      v0 ^= word;
    }
    return v0 ^ v1 ^ v2 ^ v3;
  }

  /** Four chars. The last word has fewer, and the length of the whole message in its top byte. */
  private static long word(CharSequence text, int start) {
    int count = Math.min(CHARS_IN_WORD, text.length() - start);
    long word = count < CHARS_IN_WORD ? (2L * Long.BYTES + 2L * text.length()) << 56 : 0;
    for (int i = 0; i < count; i++) {
      word |= (long) text.charAt(start + i) << (Character.SIZE * i);
    }
    return word;
  }
}
