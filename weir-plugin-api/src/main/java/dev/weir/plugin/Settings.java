package dev.weir.plugin;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The values that a policy gives one filter. Weir has checked them already. */
public final class Settings {
  private final Map<String, Object> values;

  /** Takes each value under its key's name, as its {@link Setting.Kind} reads it. */
  public Settings(Map<String, Object> values) {
    this.values = Map.copyOf(values);
  }

  /** The value of a setting that is required, has a default or is a list. */
  public <T> T get(Setting<T> setting) {
    return find(setting)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The setting " + setting.name() + " is optional, or is not in settings()"));
  }

  @SuppressWarnings("unchecked")
  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable(values.get(setting.name()))
        .map(
            value ->
                value instanceof List<?> list
                    ? (T) list.stream().map(setting.converter()).toList()
                    : (T) setting.converter().apply(value));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Settings settings && values.equals(settings.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  /** Without the values, which may be secrets. */
  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
