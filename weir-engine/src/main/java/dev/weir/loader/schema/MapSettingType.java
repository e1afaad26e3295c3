package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values under names that the user chooses. */
final class MapSettingType<T> extends SettingType.DelegatingType<T, Map<String, T>> {
  private final ScalarSettingType<String> name;

  MapSettingType(ScalarSettingType<String> name, SettingType<T> value) {
    super(value);
    this.name = name;
  }

  @Override
  public @Nullable Map<String, T> read(SettingValue slot) {
    if (slot.node() instanceof YamlNode.Empty) {
      return Map.of();
    }
    if (!(slot.node() instanceof YamlNode.Mapping mapping)) {
      mismatch(slot, "each entry under its own name, as in 'NAME: ...'");
      return null;
    }
    if (inner instanceof SectionSettingType section && lacksNames(slot, mapping, section)) {
      return null;
    }
    Map<String, T> values = new LinkedHashMap<>();
    boolean whole = true;
    for (YamlNode.MappingEntry entry : mapping.entries()) {
      SettingValue named = slot.entry(entry);
      String key = nameOf(named);
      // An error starts with its slot's key, and in 'KEY: CLIENT' that is a secret.
      boolean hidden =
          inner instanceof SectionSettingType section
              && section.isNearSecrets()
              && !(entry.value() instanceof YamlNode.Mapping);
      T value = inner.read(hidden ? slot.item(entry.value()) : named);
      whole &= value != null;
      if (value != null && values.putIfAbsent(key, value) != null) {
        named.keyError("'" + named.key() + "' is repeated, in another spelling");
      }
    }
    return whole ? Collections.unmodifiableMap(values) : null;
  }

  private String nameOf(SettingValue named) {
    try {
      return name.parse(named.key());
    } catch (IllegalArgumentException e) {
      String cause = named.key().isBlank() ? "a name cannot be blank" : e.getMessage();
      named.keyError(String.valueOf(cause));
      return named.key();
    }
  }

  /** Finds a section's own keys where its name should be, which is one error and not many. */
  private static boolean lacksNames(
      SettingValue slot, YamlNode.Mapping mapping, SectionSettingType section) {
    for (YamlNode.MappingEntry entry : mapping.entries()) {
      String key = entry.key().text();
      if (section.setting(key) != null && !section.couldBe(entry.value())) {
        slot.entry(entry)
            .keyError(
                "'%s' is a key of %s, but a name is expected here; indent it under a name"
                    .formatted(key, section.noun()));
        return true;
      }
    }
    return false;
  }

  @Override
  protected Map<String, Object> schema() {
    return JsonSchemaBuilder.of(
        "type", List.of("object", "null"),
        "propertyNames", name.schema(),
        "additionalProperties", inner.schema());
  }

  @Override
  protected String words() {
    return "by name: " + inner.words();
  }
}
