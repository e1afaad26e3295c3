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
  private record GivenValue(@Nullable SettingValue slot, @Nullable Object value) {}

  private final SettingValue slot;
  private final boolean on;
  private final Map<String, GivenValue> given = new HashMap<>();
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

  void put(SettingKey<?> setting, SettingValue at, @Nullable Object value) {
    given.put(setting.name(), new GivenValue(at, value));
  }

  void doubt(SettingKey<?> setting) {
    given.putIfAbsent(setting.name(), new GivenValue(null, null));
  }

  void noteStrayKey() {
    hasStrayKey = true;
  }

  /** The value that the file gives, if it is good. */
  @SuppressWarnings("unchecked") // Only the key's own type puts a value under its name.
  public <T> @Nullable T find(SettingKey<T> setting) {
    GivenValue entry = given.get(setting.name());
    return entry == null ? null : (T) entry.value;
  }

  /** The value, or the default of a key that has one. */
  public <T> T get(SettingKey<T> setting) {
    T value = find(setting);
    if (value != null) {
      return value;
    }
    YamlNode fallback = Objects.requireNonNull(setting.fallback(), setting.name());
    return Objects.requireNonNull(setting.type().read(slot.item(fallback)), setting.name());
  }

  /** The value, or else {@code other}. */
  public <T> T get(SettingKey<T> setting, T other) {
    return Objects.requireNonNullElse(find(setting), other);
  }

  /** Whether the key is written, with a good value or not. */
  public boolean has(SettingKey<?> setting) {
    GivenValue entry = given.get(setting.name());
    return entry != null && entry.slot != null;
  }

  /** Whether the key is absent, with no unknown key that might have been meant for it. */
  public boolean lacks(SettingKey<?> setting) {
    return !hasStrayKey && !given.containsKey(setting.name());
  }

  /** Whether what {@link #find} gives is what the user meant. */
  public boolean isSure(SettingKey<?> setting) {
    GivenValue entry = given.get(setting.name());
    return entry == null || entry.value != null;
  }

  public boolean areSure(List<SettingKey<?>> keys) {
    for (SettingKey<?> setting : keys) {
      if (!isSure(setting)) {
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
  public SettingValue slot(SettingKey<?> setting) {
    GivenValue entry = given.get(setting.name());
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
    for (Map.Entry<String, GivenValue> own : given.entrySet()) {
      merged.given.merge(own.getKey(), own.getValue(), SectionValues::merge);
    }
    merged.hasStrayKey = hasStrayKey || defaults.hasStrayKey;
    return merged;
  }

  private static GivenValue merge(GivenValue fallback, GivenValue own) {
    if (fallback.value instanceof Map<?, ?> first && own.value instanceof Map<?, ?> second) {
      Map<Object, Object> both = new LinkedHashMap<>(first);
      both.putAll(second);
      return new GivenValue(own.slot, Collections.unmodifiableMap(both));
    }
    return own;
  }
}
