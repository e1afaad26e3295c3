package dev.weir.gateway.kit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** Compresses bodies that are held one char for each byte, as {@link Wire} sends them. */
public final class Compressed {
  private interface Wrapper {
    OutputStream around(OutputStream out) throws IOException;
  }

  private Compressed() {}

  public static String gzip(String body) {
    return through(GZIPOutputStream::new, body);
  }

  public static String deflate(String body, boolean raw) {
    return through(out -> new DeflaterOutputStream(out, new Deflater(6, raw)), body);
  }

  private static String through(Wrapper wrapper, String body) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = wrapper.around(bytes)) {
      out.write(body.getBytes(ISO_8859_1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toString(ISO_8859_1);
  }
}
