package dev.weir.discovery;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/** A part of a registry's response. Versions differ in whether they quote numbers and booleans. */
record RegistryJson(@Nullable Object value) {
  static RegistryJson parse(byte[] bytes) throws IOException {
    try {
      return new RegistryJson(JSON.std.anyFrom(bytes));
    } catch (JacksonException e) {
      throw new IOException("its response is not JSON", e);
    }
  }

  RegistryJson at(String name) {
    return new RegistryJson(value instanceof Map<?, ?> members ? members.get(name) : null);
  }

  /** An object counts as a list of one, since Eureka's older encoder writes it so. */
  List<RegistryJson> items() throws IOException {
    if (value instanceof List<?> list) {
      return list.stream().map(RegistryJson::new).toList();
    }
    if (value instanceof Map) {
      return List.of(this);
    }
    throw new IOException("its response has no list of instances");
  }

  String text() {
    return value == null ? "" : value.toString();
  }

  boolean flag(boolean otherwise) {
    return value == null ? otherwise : Boolean.parseBoolean(text());
  }

  double number(double otherwise) {
    try {
      double number = Double.parseDouble(text());
      return Double.isFinite(number) ? number : otherwise;
    } catch (NumberFormatException e) {
      return otherwise;
    }
  }
}
