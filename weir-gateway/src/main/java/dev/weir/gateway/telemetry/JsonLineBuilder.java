package dev.weir.gateway.telemetry;

import dev.weir.gateway.transport.ByteBuilder;
import dev.weir.request.Latin1Text;
import io.netty.util.AsciiString;
import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Puts one line of JSON together, in an array that is used again. The line is printable ASCII
 * whatever its values hold, so no client's text can end it or speak to a terminal. For one thread.
 */
final class JsonLineBuilder {
  private final ByteBuilder bytes = new ByteBuilder();
  private boolean needsComma;
  private long second = -1;
  private AsciiString secondText = AsciiString.EMPTY_STRING;

  /** A member's name, ready to be written. */
  static AsciiString name(String name) {
    return new JsonLineBuilder().text(name).bytes.add(':').view();
  }

  JsonLineBuilder start() {
    bytes.clear();
    needsComma = false;
    return open('{');
  }

  /** The whole line, good until the next {@link #start}. */
  AsciiString end() {
    return bytes.add('}').add('\n').view();
  }

  JsonLineBuilder member(AsciiString name) {
    separate();
    bytes.add(name);
    needsComma = false;
    return this;
  }

  JsonLineBuilder open(char bracket) {
    separate();
    bytes.add(bracket);
    needsComma = false;
    return this;
  }

  JsonLineBuilder close(char bracket) {
    bytes.add(bracket);
    needsComma = true;
    return this;
  }

  JsonLineBuilder text(@Nullable CharSequence text) {
    return quote(text, false);
  }

  /** A request's text, which has one char for each byte of its UTF-8. */
  JsonLineBuilder sent(@Nullable CharSequence text) {
    return quote(text, true);
  }

  /** A number that is not negative. */
  JsonLineBuilder number(long number) {
    separate();
    bytes.add(number);
    return this;
  }

  /** The same, with three decimals. */
  JsonLineBuilder thousandths(long thousandths) {
    number(thousandths / 1000);
    addFraction(thousandths);
    return this;
  }

  /** ISO 8601, in UTC. */
  JsonLineBuilder time(long epochMillis) {
    if (epochMillis / 1000 != second) {
      second = epochMillis / 1000;
      secondText = AsciiString.of(Instant.ofEpochSecond(second).toString().replace("Z", ""));
    }
    separate();
    bytes.add('"').add(secondText);
    addFraction(epochMillis);
    bytes.add('Z').add('"');
    return this;
  }

  private void addFraction(long thousandths) {
    int rest = (int) (thousandths % 1000);
    bytes.add('.').add(digit(rest / 100)).add(digit(rest / 10 % 10)).add(digit(rest % 10));
  }

  private static char digit(int value) {
    return (char) ('0' + value);
  }

  private JsonLineBuilder quote(@Nullable CharSequence text, boolean isBytes) {
    separate();
    if (text == null) {
      bytes.add("null");
      return this;
    }
    bytes.add('"');
    if (isPlain(text)) {
      bytes.add(text);
    } else {
      escape(isBytes ? Latin1Text.fromBytes(text.toString()) : text.toString());
    }
    bytes.add('"');
    return this;
  }

  private void escape(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (isPlain(c)) {
        bytes.add(c);
      } else if (c == '"' || c == '\\') {
        bytes.add('\\').add(c);
      } else {
        bytes.add('\\').add('u').add(HexFormat.of().toHexDigits(c));
      }
    }
  }

  private static boolean isPlain(CharSequence text) {
    for (int i = 0; i < text.length(); i++) {
      if (!isPlain(text.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isPlain(char c) {
    return c >= ' ' && c < 0x7f && c != '"' && c != '\\';
  }

  private void separate() {
    if (needsComma) {
      bytes.add(',');
    }
    needsComma = true;
  }
}
