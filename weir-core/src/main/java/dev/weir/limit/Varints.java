package dev.weir.limit;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/** Numbers as bytes: zigzag, then seven bits at a time with the lowest first. */
final class Varints {
  private static final int MAX_BYTES = 10;
  private static final int BUFFER_BYTES = 1 << 13;

  private Varints() {}

  /** Gathers numbers, which is quick enough to do under a lock, and writes them when told to. */
  static final class VarintWriter {
    private final OutputStream out;
    private final byte[] bytes = new byte[BUFFER_BYTES];
    private long[] numbers = new long[1 << 10];
    private int count;

    VarintWriter(OutputStream out) {
      this.out = out;
    }

    void add(long number) {
      if (count == numbers.length) {
        numbers = Arrays.copyOf(numbers, count * 2);
      }
      numbers[count++] = number;
    }

    void flush() throws IOException {
      int at = 0;
      for (int i = 0; i < count; i++) {
        if (at > bytes.length - MAX_BYTES) {
          out.write(bytes, 0, at);
          at = 0;
        }
        long bits = (numbers[i] << 1) ^ (numbers[i] >> 63);
        for (; (bits & ~0x7fL) != 0; bits >>>= 7) {
          bytes[at++] = (byte) (bits | 0x80);
        }
        bytes[at++] = (byte) bits;
      }
      out.write(bytes, 0, at);
      count = 0;
    }
  }

  /** Reads ahead, so nothing else may read the stream afterwards. */
  static final class VarintReader {
    private final InputStream in;
    private final byte[] bytes = new byte[BUFFER_BYTES];
    private int at;
    private int end;

    VarintReader(InputStream in) {
      this.in = in;
    }

    long next() throws IOException {
      long bits = 0;
      for (int shift = 0; ; shift += 7) {
        if (at == end) {
          at = 0;
          end = in.read(bytes);
          if (end < 0) {
            throw new IOException("the counts end early");
          }
        }
        byte next = bytes[at++];
        bits |= (next & 0x7fL) << shift;
        if (next >= 0) {
          return (bits >>> 1) ^ -(bits & 1);
        }
      }
    }

    int nextInt() throws IOException {
      return (int) next();
    }
  }
}
