package dev.weir.gateway.cache;

import dev.weir.gateway.http.HeaderList;
import io.netty.handler.codec.DateFormatter;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Locale;

/** Reads headers that are lists or dates. */
final class HeaderValueParser {
  private HeaderValueParser() {}

  /**
   * The members on all of a header's lines, trimmed and in lower case. Quotes are not special: a
   * quoted comma makes odd members, which callers must be able to bear.
   */
  static List<String> members(HeaderList headers, CharSequence name) {
    int line = headers.indexOf(name, 0);
    if (line < 0) {
      return List.of();
    }
    List<String> members = new ArrayList<>(4);
    for (; line >= 0; line = headers.indexOf(name, line + 1)) {
      for (String member : headers.value(line).split(",", -1)) {
        if (!member.isBlank()) {
          members.add(member.trim().toLowerCase(Locale.ROOT));
        }
      }
    }
    return members;
  }

  /** Gives {@code otherwise} for a header that is absent or is no date. */
  static long epochMillis(HeaderList headers, CharSequence name, long otherwise) {
    String text = headers.get(name);
    Date date = text == null ? null : DateFormatter.parseHttpDate(text);
    return date == null ? otherwise : date.toInstant().toEpochMilli();
  }
}
