package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.List;

/**
 * Keeps a compressed response from a client who could not read it, with or without {@code Vary}.
 */
final class CachedEncodingCheck {
  private CachedEncodingCheck() {}

  /** A request that names no coding gets none: that is what clients mean by it in practice. */
  static boolean areAccepted(HeaderList responseHeaders, HeaderList request) {
    List<String> offers = HeaderValueParser.members(request, HttpHeaderNames.ACCEPT_ENCODING);
    for (String coding :
        HeaderValueParser.members(responseHeaders, HttpHeaderNames.CONTENT_ENCODING)) {
      if (!coding.equals("identity") && !isAccepted(coding, offers)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isAccepted(String coding, List<String> offers) {
    boolean any = false;
    for (String offer : offers) {
      String[] parts = offer.split(";", 2);
      boolean wanted = parts.length == 1 || parts[1].chars().anyMatch(c -> c >= '1' && c <= '9');
      if (parts[0].trim().equals(coding)) {
        return wanted;
      }
      any |= wanted && parts[0].trim().equals("*");
    }
    return any;
  }
}
