package dev.weir.gateway.loop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.util.AsciiString;
import java.util.Arrays;

/** Text being put together as bytes, one for each char, in an array that is used again. */
public final class Bytes {
  private byte[] array = new byte[1024];
  private int length;

  /** Text from a policy, as the bytes that it is sent as. */
  public static AsciiString utf8(String text) {
    return new AsciiString(text.getBytes(UTF_8), false);
  }

  public Bytes clear() {
    length = 0;
    return this;
  }

  public Bytes add(char c) {
    reserve(1);
    array[length++] = (byte) c;
    return this;
  }

  /** The deprecated copy is the only one that moves a Latin-1 string without an array between. */
  @SuppressWarnings("deprecation")
  public Bytes add(CharSequence text) {
    int size = text.length();
    reserve(size);
    if (text instanceof AsciiString ascii) {
      System.arraycopy(ascii.array(), ascii.arrayOffset(), array, length, size);
    } else {
      text.toString().getBytes(0, size, array, length);
    }
    length += size;
    return this;
  }

  /** Adds a number that is not negative, in decimal. */
  public Bytes add(long number) {
    int digits = 1;
    for (long bound = 10; digits < 19 && number >= bound; bound *= 10) {
      digits++;
    }
    reserve(digits);
    long rest = number;
    for (int at = length + digits - 1; at >= length; at--) {
      array[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    length += digits;
    return this;
  }

  public int length() {
    return length;
  }

  public void writeTo(ByteBuf buffer) {
    buffer.writeBytes(array, 0, length);
  }

  public AsciiString copy() {
    return new AsciiString(array, 0, length, true);
  }

  private void reserve(int more) {
    if (more > array.length - length) {
      array = Arrays.copyOf(array, Math.max(2 * array.length, length + more));
    }
  }
}
