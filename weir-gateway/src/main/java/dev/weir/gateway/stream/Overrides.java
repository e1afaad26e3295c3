package dev.weir.gateway.stream;

import dev.weir.gateway.loop.Bytes;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Fields that a policy sets, in place of any others of their names. An empty value only removes.
 */
public final class Overrides {
  private final AsciiString[] names;
  private final AsciiString[] values;
  private final Predicate<AsciiString> replaced = this::replaces;

  private Overrides(AsciiString[] names, AsciiString[] values) {
    this.names = names;
    this.values = values;
  }

  public static Overrides of(Map<String, String> fields) {
    return new Overrides(
        fields.keySet().stream().map(AsciiString::of).toArray(AsciiString[]::new),
        fields.values().stream().map(Bytes::utf8).toArray(AsciiString[]::new));
  }

  /** Writes these fields, and gives the writer for the others. */
  public HeadWriter apply(HeadWriter head) {
    if (names.length == 0) {
      return head;
    }
    for (int i = 0; i < names.length; i++) {
      if (!values[i].isEmpty()) {
        head.add(names[i], values[i]);
      }
    }
    return new FilteredHead(head, replaced);
  }

  /**
   * To drop another's cookie or {@code Vary} would change what an answer means, so those add up.
   */
  private boolean replaces(AsciiString name) {
    for (int i = 0; i < names.length; i++) {
      if (Names.same(name, names[i])) {
        return values[i].isEmpty()
            || !(Names.same(name, HttpHeaderNames.SET_COOKIE) || Names.same(name, Names.VARY));
      }
    }
    return false;
  }
}
