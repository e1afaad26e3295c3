package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Pieces of JSON Schema, as maps that keep their order. */
public final class JsonSchemaBuilder {
  private JsonSchemaBuilder() {}

  /** The schema of a file that {@code top} describes. */
  public static Map<String, Object> document(String title, SectionSettingType top) {
    Map<String, Object> definitions = new LinkedHashMap<>();
    for (SectionSettingType section : top.withNested()) {
      if (section != top) {
        definitions.put(section.slug(), definition(section));
      }
    }
    Map<String, Object> document =
        of("$schema", "https://json-schema.org/draft/2020-12/schema", "title", title);
    document.putAll(definition(top));
    document.put("type", "object");
    document.put("$defs", definitions);
    return document;
  }

  private static Map<String, Object> definition(SectionSettingType section) {
    Map<String, Object> properties = new LinkedHashMap<>();
    List<String> required = new ArrayList<>();
    for (SettingKey<?> setting : section.keys()) {
      Map<String, Object> property = of("description", setting.doc());
      property.putAll(setting.type().schema());
      if (setting.fallback() instanceof YamlNode.Scalar fallback) {
        property.put("default", typed(fallback.text()));
      }
      properties.put(setting.name(), property);
      if (setting.isRequired()) {
        required.add(setting.name());
      }
    }
    Map<String, Object> definition = of("description", section.doc());
    boolean mayBeEmpty = required.isEmpty() && section.alternatives().isEmpty();
    definition.put("type", mayBeEmpty ? List.of("object", "null") : "object");
    definition.put("properties", properties);
    if (!required.isEmpty()) {
      definition.put("required", required);
    }
    if (!section.alternatives().isEmpty()) {
      definition.put(
          "anyOf",
          section.alternatives().stream().map(key -> of("required", List.of(key.name()))).toList());
    }
    definition.put("additionalProperties", false);
    return definition;
  }

  private static Object typed(String text) {
    if (text.equals("true") || text.equals("false")) {
      return Boolean.valueOf(text);
    }
    return text.matches("[0-9]+") ? Long.valueOf(text) : text;
  }

  /** An object from keywords and their values in turn. */
  public static Map<String, Object> of(Object... keywordsAndValues) {
    Map<String, Object> schema = new LinkedHashMap<>();
    for (int i = 0; i < keywordsAndValues.length; i += 2) {
      schema.put((String) keywordsAndValues[i], keywordsAndValues[i + 1]);
    }
    return schema;
  }

  /** An object in which these keys, among any others, have these types. */
  public static Map<String, Object> withProperties(Map<String, SettingType<?>> types) {
    Map<String, Object> properties = new LinkedHashMap<>();
    types.forEach((name, type) -> properties.put(name, type.schema()));
    return of("type", List.of("object", "null"), "properties", properties);
  }

  public static Map<String, Object> anyOf(Map<String, Object> one, Map<String, Object> other) {
    return of("anyOf", List.of(one, other));
  }

  /** Any single value: YAML gives unquoted text such as 42 another type. */
  public static Map<String, Object> anyScalar() {
    return of("type", List.of("string", "number", "boolean"));
  }

  /** Text that wholly matches a regex, or holds a reference. */
  public static Map<String, Object> matching(String regex) {
    return of("type", "string", "pattern", "^(" + regex + ")$|\\$\\{");
  }

  public static Map<String, Object> orReference(Map<String, Object> schema) {
    return anyOf(schema, of("type", "string", "pattern", "\\$\\{"));
  }
}
