package dev.weir.gateway.stream;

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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A message's header fields, in the order and the spelling that they arrived in. They lie in flat
 * arrays, which for a few dozen fields is cheaper than a hash table both to fill and to search.
 * Names and values pass Netty's validation as they are added.
 */
public final class Fields extends NettyHeaders {
  public static final int MAX_COUNT = 256;

  /** Makes the decoders fill these in place of Netty's own. */
  public static final HttpHeadersFactory FACTORY =
      new HttpHeadersFactory() {
        @Override
        public HttpHeaders newHeaders() {
          return new Fields();
        }

        @Override
        public HttpHeaders newEmptyHeaders() {
          return new Fields();
        }
      };

  /** Names and values in turn. An array of a narrower type would check each store. */
  private Object[] lines = new Object[16];

  /** A digest of each name, so that a search compares few of them. */
  private int[] marks = new int[8];

  private int size;

  public AsciiString name(int index) {
    return (AsciiString) lines[2 * index];
  }

  public String value(int index) {
    return (String) lines[2 * index + 1];
  }

  /** The index of the first field with this name from {@code from} on, or -1. */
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

  @Override
  public boolean isEmpty() {
    return size == 0;
  }

  @Override
  public Fields add(CharSequence name, Object value) {
    AsciiString token = AsciiString.of(name);
    String text = value.toString();
    if (token.isEmpty()
        || HttpHeaderValidationUtil.validateToken(token) != -1
        || HttpHeaderValidationUtil.validateValidHeaderValue(text) != -1) {
      throw new IllegalArgumentException("A header field holds a character that it must not");
    }
    if (size == marks.length) {
      if (size == MAX_COUNT) {
        throw new TooLongHttpHeaderException("A message has over " + MAX_COUNT + " header fields");
      }
      marks = Arrays.copyOf(marks, 2 * size);
      lines = Arrays.copyOf(lines, 4 * size);
    }
    marks[size] = mark(token);
    lines[2 * size] = token;
    lines[2 * size++ + 1] = text;
    return this;
  }

  @Override
  public Fields remove(CharSequence name) {
    for (int i = indexOf(name, 0); i >= 0; i = indexOf(name, i)) {
      size--;
      System.arraycopy(marks, i + 1, marks, i, size - i);
      System.arraycopy(lines, 2 * i + 2, lines, 2 * i, 2 * (size - i));
    }
    return this;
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
  public Fields clear() {
    size = 0;
    return this;
  }

  private static int mark(CharSequence name) {
    int length = name.length();
    return length == 0 ? 0 : length << 8 | name.charAt(length - 1) | 0x20;
  }
}
