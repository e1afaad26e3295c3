package dev.weir.gateway.coding;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.Locale;
import java.util.StringJoiner;

/** How a body is compressed. */
public enum ContentEncoding {
  IDENTITY,
  GZIP,
  DEFLATE,
  /** Another coding, or several. */
  UNREADABLE;

  /** What a message's {@code Content-Encoding} says. */
  public static ContentEncoding of(HeaderList message) {
    ContentEncoding found = IDENTITY;
    for (String member : members(message, HttpHeaderNames.CONTENT_ENCODING)) {
      ContentEncoding next = named(member);
      if (next != IDENTITY) {
        found = found == IDENTITY ? next : UNREADABLE;
      }
    }
    return found;
  }

  /** A request's {@code Accept-Encoding}, less whatever would allow an unreadable response. */
  public static String readableOffers(HeaderList request) {
    StringJoiner offers = new StringJoiner(", ").setEmptyValue("identity");
    for (String offer : members(request, HttpHeaderNames.ACCEPT_ENCODING)) {
      String[] parts = offer.split(";", 2);
      ContentEncoding coding = named(parts[0]);
      boolean wanted = parts.length == 1 || parts[1].chars().anyMatch(c -> c >= '1' && c <= '9');
      if (wanted && (coding == GZIP || coding == DEFLATE)) {
        offers.add(parts[0].trim());
      }
    }
    return offers.toString();
  }

  private static String[] members(HeaderList headers, CharSequence name) {
    return String.join(",", headers.getAll(name)).split(",", -1);
  }

  private static ContentEncoding named(String name) {
    return switch (name.trim().toLowerCase(Locale.ROOT)) {
      case "", "identity" -> IDENTITY;
      case "gzip", "x-gzip" -> GZIP;
      case "deflate" -> DEFLATE;
      default -> UNREADABLE;
    };
  }
}
