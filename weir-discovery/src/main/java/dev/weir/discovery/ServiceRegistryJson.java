package dev.weir.discovery;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/** A part of a registry's response. Versions differ in whether they quote numbers and booleans. */
record ServiceRegistryJson(@Nullable Object value) {
  static ServiceRegistryJson parse(byte[] bytes) throws IOException {
    try {
      return new ServiceRegistryJson(JSON.std.anyFrom(bytes));
    } catch (JacksonException e) {
      throw new IOException("its response is not JSON", e);
    }
  }

  ServiceRegistryJson at(String name) {
    return new ServiceRegistryJson(value instanceof Map<?, ?> members ? members.get(name) : null);
  }

  /** An object counts as a list of one, since Eureka's older encoder writes it so. */
  List<ServiceRegistryJson> items() throws IOException {
    if (value instanceof List<?> list) {
      return list.stream().map(ServiceRegistryJson::new).toList();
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
