package dev.weir.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/**
 * A part of a response from etcd. Its gateway leaves out whatever is false, zero or empty, and
 * writes numbers as strings and bytes in Base64.
 */
record EtcdJson(@Nullable Object value) {
  /** One with no members, if this is not JSON. */
  static EtcdJson parse(byte[] bytes) {
    try {
      return new EtcdJson(JSON.std.anyFrom(bytes));
    } catch (JacksonException e) {
      return new EtcdJson(null);
    }
  }

  EtcdJson at(String name) {
    return new EtcdJson(value instanceof Map<?, ?> members ? members.get(name) : null);
  }

  List<EtcdJson> items() {
    return value instanceof List<?> list ? list.stream().map(EtcdJson::new).toList() : List.of();
  }

  boolean isPresent() {
    return value != null;
  }

  boolean isTrue() {
    return Boolean.TRUE.equals(value);
  }

  String text() {
    return value == null ? "" : value.toString();
  }

  long number() {
    return value == null ? 0 : Long.parseLong(text());
  }

  byte[] bytes() {
    return Base64.getDecoder().decode(text());
  }

  static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
