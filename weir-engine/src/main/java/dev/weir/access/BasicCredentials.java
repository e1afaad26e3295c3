package dev.weir.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.request.RequestView;
import java.util.Arrays;
import java.util.Base64;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The user and password of {@code Authorization: Basic}. */
@SuppressWarnings("ArrayRecordComponent")
public record BasicCredentials(String user, byte[] password) {
  private static final String SCHEME = "Basic ";

  /**
   * Room for the 255 bytes that htpasswd allows each part. Hashing costs more as a password grows.
   */
  private static final int MAX_HEADER_CHARS = 700;

  /** Null unless the request has exactly one such header, and it can be read. */
  public static @Nullable BasicCredentials of(RequestView request) {
    Iterator<? extends CharSequence> lines = request.header("authorization");
    String header = lines.hasNext() ? lines.next().toString() : "";
    if (lines.hasNext()
        || header.length() > MAX_HEADER_CHARS
        || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      return null;
    }
    byte[] decoded;
    try {
      decoded = Base64.getDecoder().decode(header.substring(SCHEME.length()).strip());
    } catch (IllegalArgumentException notBase64) {
      return null;
    }
    int colon = new String(decoded, ISO_8859_1).indexOf(':');
    return colon < 1
        ? null
        : new BasicCredentials(
            new String(decoded, 0, colon, UTF_8),
            Arrays.copyOfRange(decoded, colon + 1, decoded.length));
  }

  @Override
  public String toString() {
    return "BasicCredentials[hidden]";
  }
}
