package dev.weir.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.Iterator;
import java.util.concurrent.ThreadLocalRandom;

/** The id that names a request to its client, its upstream and the logs. */
public final class RequestIds {
  private static final int MAX_LENGTH = 200;
  private static final int NEW_LENGTH = 32;

  private RequestIds() {}

  /** The client's own id if it is of a sane size, or a new one. */
  public static String of(RequestView request) {
    Iterator<? extends CharSequence> lines = request.header("x-request-id");
    CharSequence sent = lines.hasNext() ? lines.next() : "";
    return sent.length() > 0 && sent.length() <= MAX_LENGTH ? sent.toString() : next();
  }

  public static String next() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    byte[] id = new byte[NEW_LENGTH];
    long bits = 0;
    for (int i = 0; i < id.length; i++) {
      bits = i % 16 == 0 ? random.nextLong() : bits >>> 4;
      id[i] = (byte) "0123456789abcdef".charAt((int) bits & 15);
    }
    return new String(id, ISO_8859_1);
  }

  /** The id as the inside of a JSON string, in ASCII. A client's may hold anything. */
  public static String asJson(String id) {
    int plain = 0;
    while (plain < id.length() && isPlain(id.charAt(plain))) {
      plain++;
    }
    if (plain == id.length()) {
      return id;
    }
    StringBuilder json = new StringBuilder();
    String text = Latin1Text.fromBytes(id);
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      json.append(isPlain(c) ? String.valueOf(c) : "\\u" + HexFormat.of().toHexDigits(c));
    }
    return json.toString();
  }

  private static boolean isPlain(char c) {
    return c >= ' ' && c < 0x7f && c != '"' && c != '\\' && c != '<';
  }
}
