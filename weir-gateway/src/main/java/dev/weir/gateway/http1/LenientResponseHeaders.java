package dev.weir.gateway.http1;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;

/** A server's headers, repaired as they are decoded where their meaning is not in doubt. */
final class LenientResponseHeaders extends HeaderList {
  private boolean repaired;

  boolean wasRepaired() {
    return repaired;
  }

  @Override
  public HeaderList add(CharSequence name, Object value) {
    String text = value.toString();
    if (HttpHeaderNames.TRANSFER_ENCODING.contentEqualsIgnoreCase(name)
        && (text.equalsIgnoreCase("identity") || text.equalsIgnoreCase(get(name)))) {
      repaired = true;
      return this;
    }
    try {
      return super.add(name, text);
    } catch (IllegalArgumentException invalid) {
      repaired = true;
      // No client would know a header whose name is invalid, but a value may matter.
      boolean named = name.length() > 0 && HttpHeaderValidationUtil.validateToken(name) == -1;
      return named ? super.add(name, text.replaceAll("\\p{Cntrl}", " ").trim()) : this;
    }
  }

  /** The decoder calls this only to reduce a repeated {@code Content-Length} to one value. */
  @Override
  public HttpHeaders set(String name, Object value) {
    repaired = true;
    return super.set(name, value);
  }
}
