package dev.weir.gateway.bodykey;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.StringTokenizer;
import org.jspecify.annotations.Nullable;

/** Reads a body as a URL-encoded form. */
final class FormFieldParser {
  private FormFieldParser() {}

  /** Older backends also end a field at a semicolon. */
  static void read(String text, Charset charset, ParsedBodyFieldValues found) {
    read(text, "&", charset, found);
    if (text.indexOf(';') >= 0) {
      read(text, "&;", charset, found);
    }
  }

  private static void read(
      String text, String separators, Charset charset, ParsedBodyFieldValues found) {
    for (StringTokenizer pairs = new StringTokenizer(text, separators); pairs.hasMoreTokens(); ) {
      String pair = pairs.nextToken();
      int equals = pair.indexOf('=');
      String name = equals < 0 ? null : decode(pair.substring(0, equals), charset);
      if (name != null) {
        found.addNamed(name, () -> decode(pair.substring(equals + 1), charset));
      }
    }
  }

  /**
   * Null for a broken escape, which backends keep, drop or read in their own ways. The JDK's
   * decoder would throw for each, which a body can make slow.
   */
  static @Nullable String decode(String sent, Charset charset) {
    StringBuilder text = new StringBuilder(sent.length());
    int at = 0;
    while (at < sent.length()) {
      char c = sent.charAt(at);
      if (c != '%') {
        text.append(c == '+' ? ' ' : c);
        at++;
      } else if (isEscape(sent, at)) {
        ByteArrayOutputStream run = new ByteArrayOutputStream();
        for (; isEscape(sent, at); at += 3) {
          run.write(HexFormat.fromHexDigits(sent, at + 1, at + 3));
        }
        text.append(run.toString(charset));
      } else {
        return null;
      }
    }
    return text.toString();
  }

  private static boolean isEscape(String text, int at) {
    return at + 2 < text.length()
        && text.charAt(at) == '%'
        && HexFormat.isHexDigit(text.charAt(at + 1))
        && HexFormat.isHexDigit(text.charAt(at + 2));
  }
}
