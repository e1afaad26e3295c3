package dev.weir.gateway.fallback.cache;

import dev.weir.gateway.stream.Fields;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.List;

/** Keeps a compressed answer from a caller who could not read it, with or without {@code Vary}. */
final class Codings {
  private Codings() {}

  /** A request that names no coding gets none: that is what clients mean by it in practice. */
  static boolean areAccepted(Fields answer, Fields request) {
    List<String> offers = Lists.members(request, HttpHeaderNames.ACCEPT_ENCODING);
    for (String coding : Lists.members(answer, HttpHeaderNames.CONTENT_ENCODING)) {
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
