package dev.weir.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** Between a request's bytes, held one in each char, and the text that a policy is written in. */
public final class Latin1Text {
  private Latin1Text() {}

  /** The text's UTF-8 bytes, as a {@link RequestView} would hold them. */
  public static String toBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  /** The text that these UTF-8 bytes spell. */
  public static String fromBytes(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  /** Safe for a terminal or a log: each control or invisible character is a question mark. */
  public static String printable(String text) {
    return text.replaceAll("\\p{C}", "?");
  }

  /** Lower case, char for char, so that positions in the result are positions in the text. */
  public static String fold(String text) {
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      chars[i] = Character.toLowerCase(Character.toUpperCase(chars[i]));
    }
    return new String(chars);
  }

  /** The byte that a {@code %XX} at this position stands for, or -1 if there is none. */
  static int escapeAt(String bytes, int at, int end) {
    return bytes.charAt(at) == '%'
            && at + 2 < end
            && HexFormat.isHexDigit(bytes.charAt(at + 1))
            && HexFormat.isHexDigit(bytes.charAt(at + 2))
        ? HexFormat.fromHexDigits(bytes, at + 1, at + 3)
        : -1;
  }

  /** Decodes every {@code %XX}; a broken escape stays as it is. */
  public static String unescape(String bytes) {
    if (bytes.indexOf('%') < 0) {
      return bytes;
    }
    StringBuilder decoded = new StringBuilder(bytes.length());
    int at = 0;
    while (at < bytes.length()) {
      int escaped = escapeAt(bytes, at, bytes.length());
      decoded.append(escaped < 0 ? bytes.charAt(at) : (char) escaped);
      at += escaped < 0 ? 1 : 3;
    }
    return decoded.toString();
  }
}
