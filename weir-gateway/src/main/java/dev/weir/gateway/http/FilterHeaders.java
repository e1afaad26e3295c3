package dev.weir.gateway.http;

import dev.weir.plugin.Headers;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A {@link HeaderList} as filters see it. It also collects what Weir itself writes. */
public record FilterHeaders(HeaderList list) implements Headers, HeaderWriter {
  /** The same list if these headers have one, and otherwise a copy. */
  public static HeaderList listOf(Headers headers) {
    if (headers instanceof FilterHeaders own) {
      return own.list;
    }
    FilterHeaders copy = new FilterHeaders(new HeaderList());
    headers.forEach(copy::add);
    return copy.list;
  }

  @Override
  public @Nullable String get(String name) {
    return list.get(name);
  }

  @Override
  public List<String> getAll(String name) {
    return list.getAll(name);
  }

  @Override
  public void add(String name, String value) {
    boolean valid = !name.isEmpty() && HttpHeaderValidationUtil.validateToken(name) == -1;
    for (int i = 0; valid && i < value.length(); i++) {
      char c = value.charAt(i);
      valid = c == '\t' || (c >= ' ' && c != 0x7f && c <= 0xff);
    }
    if (!valid) {
      throw new IllegalArgumentException("A header holds a character that it must not");
    }
    list.append(AsciiString.of(name), value.trim());
  }

  @Override
  public void add(AsciiString name, CharSequence value) {
    list.append(name, value.toString());
  }

  @Override
  public void add(AsciiString name, long value) {
    list.append(name, Long.toString(value));
  }

  @Override
  public void remove(String name) {
    for (int i = list.size() - 1; i >= 0; i--) {
      if (HeaderNames.sameLike(list.name(i), name)) {
        list.removeAt(i);
      }
    }
  }

  @Override
  public void forEach(BiConsumer<String, String> action) {
    for (int i = 0; i < list.size(); i++) {
      action.accept(list.name(i).toString(), list.value(i));
    }
  }

  @Override
  public void end() {}

  /** Without the values, which may be credentials. */
  @Override
  public String toString() {
    return list.names().toString();
  }
}
