package dev.weir.gateway.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.response.TextSink;
import io.netty.buffer.ByteBuf;
import io.netty.util.AsciiString;
import java.util.Arrays;

/** Text being put together as bytes, one for each char, in an array that is used again. */
public final class ByteBuilder implements TextSink {
  private static final int MAX_DIGITS = 19;

  private byte[] array = new byte[1024];
  private int length;

  /** Text from a policy, as the bytes that it is sent as. */
  public static AsciiString utf8(String text) {
    return new AsciiString(text.getBytes(UTF_8), false);
  }

  public ByteBuilder clear() {
    length = 0;
    return this;
  }

  @Override
  public ByteBuilder add(char c) {
    reserve(1);
    array[length++] = (byte) c;
    return this;
  }

  public ByteBuilder add(AsciiString text) {
    reserve(text.length());
    length = put(text, length);
    return this;
  }

  @Override
  public ByteBuilder add(CharSequence text) {
    reserve(text.length());
    length = put(text, length);
    return this;
  }

  @Override
  public ByteBuilder add(long number) {
    reserve(MAX_DIGITS);
    length = put(number, length);
    return this;
  }

  /** Adds an HTTP/1 header line. */
  public void addLine(AsciiString name, CharSequence value) {
    reserve(name.length() + value.length() + 4);
    length = put('\r', '\n', put(value, put(':', ' ', put(name, length))));
  }

  public void addLine(AsciiString name, long value) {
    reserve(name.length() + MAX_DIGITS + 4);
    length = put('\r', '\n', put(value, put(':', ' ', put(name, length))));
  }

  // Each put writes at an index that has room, and gives the index after.

  private int put(char first, char second, int at) {
    array[at] = (byte) first;
    array[at + 1] = (byte) second;
    return at + 2;
  }

  private int put(AsciiString text, int at) {
    System.arraycopy(text.array(), text.arrayOffset(), array, at, text.length());
    return at + text.length();
  }

  /** The deprecated copy is the only one that moves a Latin-1 string without an array between. */
  @SuppressWarnings("deprecation")
  private int put(CharSequence text, int at) {
    if (text instanceof AsciiString ascii) {
      return put(ascii, at);
    }
    String string = text.toString();
    string.getBytes(0, string.length(), array, at);
    return at + string.length();
  }

  private int put(long number, int at) {
    int end = at + 1;
    for (long bound = 10; number >= bound && end < at + MAX_DIGITS; bound *= 10) {
      end++;
    }
    long rest = number;
    int digit = end;
    do {
      long tens = rest / 10;
      array[--digit] = (byte) ('0' + rest - 10 * tens);
      rest = tens;
    } while (rest != 0);
    return end;
  }

  @Override
  public int length() {
    return length;
  }

  public void writeTo(ByteBuf buffer) {
    buffer.writeBytes(array, 0, length);
  }

  /** The bytes themselves, good until this is next changed. */
  public AsciiString view() {
    return new AsciiString(array, 0, length, false);
  }

  private void reserve(int more) {
    if (more > array.length - length) {
      array = Arrays.copyOf(array, Math.max(2 * array.length, length + more));
    }
  }
}
