package dev.weir.gateway.source.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.json.JsonInput;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part of an answer from etcd. Its gateway leaves out whatever is false, zero or empty, and
 * writes numbers as strings and bytes in Base64.
 */
record Json(@Nullable Object value) {
  /** One with no members, if this is not JSON. */
  static Json parse(byte[] bytes) {
    try {
      return new Json(JsonInput.parse(bytes));
    } catch (IllegalArgumentException e) {
      return new Json(null);
    }
  }

  Json at(String name) {
    return new Json(value instanceof Map<?, ?> members ? members.get(name) : null);
  }

  List<Json> items() {
    return value instanceof List<?> list ? list.stream().map(Json::new).toList() : List.of();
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
