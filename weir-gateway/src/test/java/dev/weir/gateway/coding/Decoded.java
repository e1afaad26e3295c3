package dev.weir.gateway.coding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.aayushatharva.brotli4j.decoder.BrotliInputStream;
import com.github.luben.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Random;
import java.util.zip.GZIPInputStream;

/** Reads what Weir has compressed. Bytes are chars, as on a test's wire. */
final class Decoded {
  private Decoded() {}

  static String whole(ResponseCoding coding, String body) throws IOException {
    try (InputStream in = open(coding, body)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    }
  }

  /** The start of a body that has not ended. */
  static String start(ResponseCoding coding, String body, int length) throws IOException {
    try (InputStream in = open(coding, body)) {
      // Byte by byte, since a larger read would look ahead and find the body unfinished.
      StringBuilder start = new StringBuilder();
      while (start.length() < length) {
        start.append((char) in.read());
      }
      return start.toString();
    }
  }

  /** Text that compresses to about half. */
  static String text(int length) {
    StringBuilder text = new StringBuilder();
    new Random(length).ints(length, 'a', 'i').forEach(text::appendCodePoint);
    return text.toString();
  }

  private static InputStream open(ResponseCoding coding, String body) throws IOException {
    InputStream in = new ByteArrayInputStream(body.getBytes(ISO_8859_1));
    return switch (coding) {
      case GZIP -> new GZIPInputStream(in);
      case BROTLI -> {
        BrotliInputStream brotli = new BrotliInputStream(in);
        brotli.enableEagerOutput();
        yield brotli;
      }
      case ZSTD -> new ZstdInputStream(in).setContinuous(true);
    };
  }
}
