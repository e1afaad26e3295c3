package dev.weir.gateway.http;

import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A message's headers, in the order and the spelling that they arrived in. They lie in flat arrays,
 * which for a few dozen headers is cheaper than a hash table both to fill and to search. Names and
 * values pass Netty's validation as they are added.
 */
public class HeaderList extends NettyHeadersAdapter {
  public static final int MAX_COUNT = 256;

  /** The objects around one name and value. */
  public static final int FIELD_OVERHEAD_BYTES = 112;

  /** Makes a decoder fill these in place of Netty's own. */
  public record HeaderListFactory(Supplier<HeaderList> maker) implements HttpHeadersFactory {
    @Override
    public HttpHeaders newHeaders() {
      return maker.get();
    }

    @Override
    public HttpHeaders newEmptyHeaders() {
      return maker.get();
    }
  }

  /** Names and values in turn. An array of a narrower type would check each store. */
  private Object[] lines;

  /** A digest of each name, so that a search compares few of them. */
  private int[] marks;

  private int size;
  private int textBytes;

  public HeaderList() {
    this(new Object[16], new int[8]);
  }

  private HeaderList(Object[] lines, int[] marks) {
    this.lines = lines;
    this.marks = marks;
  }

  /** A copy, with room for a few more. */
  @Override
  public HeaderList copy() {
    HeaderList copy =
        new HeaderList(Arrays.copyOf(lines, 2 * (size + 2)), Arrays.copyOf(marks, size + 2));
    copy.size = size;
    copy.textBytes = textBytes;
    return copy;
  }

  public AsciiString name(int index) {
    return (AsciiString) lines[2 * index];
  }

  public String value(int index) {
    return (String) lines[2 * index + 1];
  }

  /** Replaces a value with one that is valid already. */
  public void setValue(int index, String value) {
    textBytes += value.length() - value(index).length();
    lines[2 * index + 1] = value;
  }

  /** The index of the first header with this name from {@code from} on, or -1. */
  public int indexOf(CharSequence name, int from) {
    int mark = mark(name);
    for (int i = from; i < size; i++) {
      if (marks[i] == mark && name(i).contentEqualsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  @Override
  public int size() {
    return size;
  }

  /** Roughly the heap that these take. */
  public int heapBytes() {
    return textBytes + FIELD_OVERHEAD_BYTES * size;
  }

  @Override
  public boolean isEmpty() {
    return size == 0;
  }

  @Override
  public HeaderList add(CharSequence name, Object value) {
    AsciiString token = AsciiString.of(name);
    String text = value.toString();
    if (token.isEmpty()
        || HttpHeaderValidationUtil.validateToken(token) != -1
        || HttpHeaderValidationUtil.validateValidHeaderValue(text) != -1) {
      throw new IllegalArgumentException("A header holds a character that it must not");
    }
    if (size >= MAX_COUNT) {
      throw new TooLongHttpHeaderException("A message has over " + MAX_COUNT + " headers");
    }
    append(token, text);
    return this;
  }

  /** Adds a header that is valid already, however many there are. */
  public void append(AsciiString name, String value) {
    if (size == marks.length) {
      marks = Arrays.copyOf(marks, 2 * size);
      lines = Arrays.copyOf(lines, 4 * size);
    }
    textBytes += name.length() + value.length();
    marks[size] = mark(name);
    lines[2 * size] = name;
    lines[2 * size++ + 1] = value;
  }

  @Override
  public HeaderList remove(CharSequence name) {
    for (int i = indexOf(name, 0); i >= 0; i = indexOf(name, i)) {
      removeAt(i);
    }
    return this;
  }

  public void removeAt(int index) {
    size--;
    System.arraycopy(marks, index + 1, marks, index, size - index);
    System.arraycopy(lines, 2 * index + 2, lines, 2 * index, 2 * (size - index));
  }

  @Override
  public @Nullable String get(CharSequence name) {
    int index = indexOf(name, 0);
    return index < 0 ? null : value(index);
  }

  @Override
  public boolean contains(CharSequence name) {
    return indexOf(name, 0) >= 0;
  }

  @Override
  public List<String> getAll(CharSequence name) {
    int first = indexOf(name, 0);
    if (first < 0) {
      return List.of();
    }
    List<String> values = new ArrayList<>(1);
    for (int i = first; i >= 0; i = indexOf(name, i + 1)) {
      values.add(value(i));
    }
    return values;
  }

  @Override
  public Iterator<String> valueStringIterator(CharSequence name) {
    int first = indexOf(name, 0);
    return first < 0 ? Collections.emptyIterator() : valuesFrom(first, name);
  }

  private Iterator<String> valuesFrom(int first, CharSequence name) {
    return new Iterator<>() {
      private int next = first;

      @Override
      public boolean hasNext() {
        return next >= 0;
      }

      @Override
      public String next() {
        String value = value(next);
        next = indexOf(name, next + 1);
        return value;
      }
    };
  }

  @Override
  public List<Map.Entry<String, String>> entries() {
    return IntStream.range(0, size).mapToObj(i -> Map.entry(name(i).toString(), value(i))).toList();
  }

  @Override
  public HeaderList clear() {
    size = 0;
    textBytes = 0;
    return this;
  }

  private static int mark(CharSequence name) {
    int length = name.length();
    return length == 0 ? 0 : length << 8 | name.charAt(length - 1) | 0x20;
  }
}
