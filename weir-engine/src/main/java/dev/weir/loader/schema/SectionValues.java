package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a file gives for one section's keys. A key with a bad value, or one that a misspelt key
 * probably meant, reads as absent but is not {@linkplain #isSure sure}. Checks that depend on it
 * keep quiet, so one mistake makes one error.
 */
public final class SectionValues {
  /** With no slot the key is only suspected; with no value it is bad. */
  private record Given(@Nullable SettingValue slot, @Nullable Object value) {}

  private final SettingValue slot;
  private final boolean on;
  private final Map<String, Given> given = new HashMap<>();
  private boolean hasStrayKey;

  SectionValues(SettingValue slot) {
    this(slot, true);
  }

  SectionValues(SettingValue slot, boolean on) {
    this.slot = slot;
    this.on = on;
  }

  /** No keys at all, so that each has its default. */
  public static SectionValues none(SettingValue slot) {
    return new SectionValues(slot);
  }

  void put(SettingKey<?> field, SettingValue at, @Nullable Object value) {
    given.put(field.name(), new Given(at, value));
  }

  void doubt(SettingKey<?> field) {
    given.putIfAbsent(field.name(), new Given(null, null));
  }

  void noteStrayKey() {
    hasStrayKey = true;
  }

  /** The value that the file gives, if it is good. */
  @SuppressWarnings("unchecked") // Only the field's own type puts a value under its name.
  public <T> @Nullable T find(SettingKey<T> field) {
    Given entry = given.get(field.name());
    return entry == null ? null : (T) entry.value;
  }

  /** The value, or the default of a field that has one. */
  public <T> T get(SettingKey<T> field) {
    T value = find(field);
    if (value != null) {
      return value;
    }
    YamlNode fallback = Objects.requireNonNull(field.fallback(), field.name());
    return Objects.requireNonNull(field.type().read(slot.item(fallback)), field.name());
  }

  /** The value, or else {@code other}. */
  public <T> T get(SettingKey<T> field, T other) {
    return Objects.requireNonNullElse(find(field), other);
  }

  /** Whether the key is written, with a good value or not. */
  public boolean has(SettingKey<?> field) {
    Given entry = given.get(field.name());
    return entry != null && entry.slot != null;
  }

  /** Whether the key is absent, with no unknown key that might have been meant for it. */
  public boolean lacks(SettingKey<?> field) {
    return !hasStrayKey && !given.containsKey(field.name());
  }

  /** Whether what {@link #find} gives is what the user meant. */
  public boolean isSure(SettingKey<?> field) {
    Given entry = given.get(field.name());
    return entry == null || entry.value != null;
  }

  public boolean areSure(List<SettingKey<?>> fields) {
    for (SettingKey<?> field : fields) {
      if (!isSure(field)) {
        return false;
      }
    }
    return true;
  }

  /** Whether an unknown key was reported, which could have been meant for anything. */
  public boolean hasStrayKey() {
    return hasStrayKey;
  }

  /** False for a section that is {@linkplain Section#orSwitch switched} off. */
  public boolean isOn() {
    return on;
  }

  /** Where the section is. */
  public SettingValue slot() {
    return slot;
  }

  /** Where a key is, or where the section is if the key is absent. */
  public SettingValue slot(SettingKey<?> field) {
    Given entry = given.get(field.name());
    return entry == null || entry.slot == null ? slot : entry.slot;
  }

  /** Reports the second key if both are written. */
  public void refuseBoth(SettingKey<?> first, SettingKey<?> second, String advice) {
    if (has(first) && has(second)) {
      slot(second)
          .keyError("'" + second.name() + "' cannot go with '" + first.name() + "'; " + advice);
    }
  }

  /** These values, and {@code defaults} for the keys and the named entries that are absent here. */
  public SectionValues over(SectionValues defaults) {
    SectionValues merged = new SectionValues(slot);
    merged.given.putAll(defaults.given);
    for (Map.Entry<String, Given> own : given.entrySet()) {
      merged.given.merge(own.getKey(), own.getValue(), SectionValues::merge);
    }
    merged.hasStrayKey = hasStrayKey || defaults.hasStrayKey;
    return merged;
  }

  private static Given merge(Given fallback, Given own) {
    if (fallback.value instanceof Map<?, ?> first && own.value instanceof Map<?, ?> second) {
      Map<Object, Object> both = new LinkedHashMap<>(first);
      both.putAll(second);
      return new Given(own.slot, Collections.unmodifiableMap(both));
    }
    return own;
  }
}
