package dev.weir.token;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.Base64;

/** Base64 as lenient decoders read it: in either alphabet, and ignoring all other characters. */
public final class LenientBase64 {
  private static final String DIGITS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  private static final byte[] VALUES = values();

  private LenientBase64() {}

  /** The bytes, one for each char. */
  public static String decode(String text) {
    return new String(Base64.getUrlDecoder().decode(canonical(text, 0, text.length())), ISO_8859_1);
  }

  /** At most so many bytes from this place on, in base64url with no padding and no unused bits. */
  static String canonical(String text, int from, int maxBytes) {
    byte[] digits = new byte[Math.min(text.length() - from, (maxBytes * 4 + 2) / 3)];
    int count = 0;
    for (int at = from; at < text.length() && count < digits.length; at++) {
      int value = valueOf(text.charAt(at));
      if (value >= 0) {
        digits[count++] = (byte) DIGITS.charAt(value);
      }
    }
    if (count % 4 == 1) {
      count--;
    } else if (count % 4 > 1) {
      int usedBits = count % 4 == 2 ? 0b110000 : 0b111100;
      digits[count - 1] = (byte) DIGITS.charAt(VALUES[digits[count - 1]] & usedBits);
    }
    return new String(digits, 0, count, ISO_8859_1);
  }

  static boolean isDigitOrPadding(char c) {
    return valueOf(c) >= 0 || c == '=';
  }

  private static int valueOf(char c) {
    return c < VALUES.length ? VALUES[c] : -1;
  }

  private static byte[] values() {
    byte[] values = new byte[128];
    Arrays.fill(values, (byte) -1);
    for (int value = 0; value < DIGITS.length(); value++) {
      values[DIGITS.charAt(value)] = (byte) value;
    }
    values['+'] = values['-'];
    values['/'] = values['_'];
    return values;
  }
}
