package dev.weir.gateway.http;

import io.netty.handler.codec.http.HttpHeaders;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rest of Netty's wide header interface, in terms of the few methods of {@link HeaderList}. */
abstract class NettyHeadersAdapter extends HttpHeaders {
  @Override
  public @Nullable String get(String name) {
    return get((CharSequence) name);
  }

  @Override
  public List<String> getAll(String name) {
    return getAll((CharSequence) name);
  }

  @Override
  public boolean contains(String name) {
    return contains((CharSequence) name);
  }

  @Override
  public HttpHeaders add(String name, Object value) {
    return add((CharSequence) name, value);
  }

  @Override
  public HttpHeaders add(String name, Iterable<?> values) {
    values.forEach(value -> add(name, value));
    return this;
  }

  @Override
  public HttpHeaders remove(String name) {
    return remove((CharSequence) name);
  }

  @Override
  public HttpHeaders set(String name, Object value) {
    return remove(name).add(name, value);
  }

  @Override
  public HttpHeaders set(String name, Iterable<?> values) {
    return remove(name).add(name, values);
  }

  @Override
  public Set<String> names() {
    return entries().stream().map(Map.Entry::getKey).collect(Collectors.toSet());
  }

  @Override
  @SuppressWarnings("deprecation")
  public Iterator<Map.Entry<String, String>> iterator() {
    return entries().iterator();
  }

  @Override
  public Iterator<Map.Entry<CharSequence, CharSequence>> iteratorCharSequence() {
    return entries().stream()
        .map(line -> Map.<CharSequence, CharSequence>entry(line.getKey(), line.getValue()))
        .iterator();
  }

  @Override
  public Integer getInt(CharSequence name) {
    throw textOnly();
  }

  @Override
  public int getInt(CharSequence name, int otherwise) {
    throw textOnly();
  }

  @Override
  public Short getShort(CharSequence name) {
    throw textOnly();
  }

  @Override
  public short getShort(CharSequence name, short otherwise) {
    throw textOnly();
  }

  @Override
  public Long getTimeMillis(CharSequence name) {
    throw textOnly();
  }

  @Override
  public long getTimeMillis(CharSequence name, long otherwise) {
    throw textOnly();
  }

  @Override
  public HttpHeaders addInt(CharSequence name, int value) {
    return add(name, value);
  }

  @Override
  public HttpHeaders addShort(CharSequence name, short value) {
    return add(name, value);
  }

  @Override
  public HttpHeaders setInt(CharSequence name, int value) {
    return set(name, value);
  }

  @Override
  public HttpHeaders setShort(CharSequence name, short value) {
    return set(name, value);
  }

  private static UnsupportedOperationException textOnly() {
    return new UnsupportedOperationException("Headers are read as text");
  }
}
