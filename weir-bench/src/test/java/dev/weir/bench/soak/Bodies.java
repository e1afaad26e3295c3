package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.zip.CRC32;

/** Bodies that differ for each request, so that a byte of another's shows in the checksum. */
final class Bodies {
  private Bodies() {}

  static String json(String id, String user, int bytes) {
    String pad = (id + " ").repeat(bytes / (id.length() + 1));
    return "{\"pad\":\"" + pad + "\",\"user\":\"" + user + "\",\"usage\":12}";
  }

  static String sum(String body) {
    CRC32 sum = new CRC32();
    sum.update(body.getBytes(US_ASCII));
    return Long.toString(sum.getValue());
  }
}
