package dev.weir.plugin;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Headers in a list, for the messages that plugins make themselves. */
final class SimpleHeaders implements Headers {
  static final Pattern TOKEN = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]++");
  private static final Pattern VALUE = Pattern.compile("[\\t\\x20-\\x7e\\x80-\\xff]*+");

  private final List<Map.Entry<String, String>> entries = new ArrayList<>();

  static Headers copyOf(Headers headers, String name, String value) {
    Headers copy = new SimpleHeaders();
    headers.forEach(copy::add);
    copy.add(name, value);
    return copy;
  }

  @Override
  public @Nullable String get(String name) {
    List<String> values = getAll(name);
    return values.isEmpty() ? null : values.get(0);
  }

  @Override
  public List<String> getAll(String name) {
    return entries.stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .toList();
  }

  @Override
  public void add(String name, String value) {
    if (!TOKEN.matcher(name).matches() || !VALUE.matcher(value).matches()) {
      throw new IllegalArgumentException("A header holds a character that it must not");
    }
    entries.add(Map.entry(name, value.trim()));
  }

  @Override
  public void remove(String name) {
    String dashed = name.replace('_', '-');
    entries.removeIf(entry -> entry.getKey().replace('_', '-').equalsIgnoreCase(dashed));
  }

  @Override
  public void forEach(BiConsumer<String, String> action) {
    entries.forEach(entry -> action.accept(entry.getKey(), entry.getValue()));
  }

  /** Without the values, which may be credentials. */
  @Override
  public String toString() {
    return entries.stream().map(Map.Entry::getKey).toList().toString();
  }
}
