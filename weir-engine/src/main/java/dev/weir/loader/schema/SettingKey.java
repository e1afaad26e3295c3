package dev.weir.loader.schema;

import dev.weir.loader.yaml.FilePosition;
import dev.weir.loader.yaml.YamlNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one description of a key. To add a key, declare one of these, list it in its {@link
 * SectionSettingType} and read it from {@link SectionValues}; the checks, the schema and the
 * reference follow.
 *
 * @param doc whole sentences of Markdown
 * @param fallback what an absent key stands for, read as if the file held it
 * @param synonyms what other gateways call it, to suggest this key in their place
 */
public record SettingKey<T>(
    String name,
    SettingType<T> type,
    String doc,
    @Nullable YamlNode fallback,
    boolean isRequired,
    List<String> synonyms) {

  public static <T> SettingKey<T> of(String name, SettingType<T> type, String doc) {
    return new SettingKey<>(name, type, doc, null, false, List.of());
  }

  /** Several lists as one, for sections that share keys. */
  @SafeVarargs
  public static List<SettingKey<?>> all(List<SettingKey<?>>... lists) {
    List<SettingKey<?>> all = new ArrayList<>();
    for (List<SettingKey<?>> list : lists) {
      all.addAll(list);
    }
    return all;
  }

  /** With a default, spelled as in a file. */
  public SettingKey<T> orElse(String text) {
    YamlNode value = new YamlNode.Scalar(FilePosition.START, text, text, true);
    return new SettingKey<>(name, type, doc, value, false, synonyms);
  }

  /** With a default of no items or no keys. */
  public SettingKey<T> orEmpty() {
    return new SettingKey<>(
        name, type, doc, new YamlNode.Empty(FilePosition.START), false, synonyms);
  }

  public SettingKey<T> required() {
    return new SettingKey<>(name, type, doc, null, true, synonyms);
  }

  public SettingKey<T> mistakenFor(String... words) {
    return new SettingKey<>(name, type, doc, fallback, isRequired, List.of(words));
  }
}
