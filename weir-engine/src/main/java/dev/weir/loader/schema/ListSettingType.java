package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A list, or its only item without the brackets. */
final class ListSettingType<T> extends SettingType.DelegatingType<T, List<T>> {
  private final boolean mayBeEmpty;

  ListSettingType(SettingType<T> item, boolean mayBeEmpty) {
    super(item);
    this.mayBeEmpty = mayBeEmpty;
  }

  @Override
  public @Nullable List<T> read(SettingValue slot) {
    YamlNode node = slot.node();
    if (node instanceof YamlNode.Empty && mayBeEmpty) {
      return List.of();
    }
    if (node instanceof YamlNode.Scalar one && one.plain() && one.written().contains(",")) {
      slot.error("put a list in brackets, as in [a, b], or one value with a comma in quotes");
      return null;
    }
    if (!(node instanceof YamlNode.Sequence list)) {
      T only = inner.read(slot);
      return only == null ? null : List.of(only);
    }
    if (list.items().isEmpty() && !mayBeEmpty) {
      slot.error("the list is empty; add to it, or leave the key out");
      return null;
    }
    List<T> values = new ArrayList<>();
    for (YamlNode item : list.items()) {
      T value = inner.read(slot.item(item));
      if (value != null) {
        values.add(value);
      }
    }
    return values.size() == list.items().size() ? List.copyOf(values) : null;
  }

  @Override
  protected Map<String, Object> schema() {
    Map<String, Object> item = inner.schema();
    return mayBeEmpty
        ? JsonSchemaBuilder.anyOf(
            item, JsonSchemaBuilder.of("type", List.of("array", "null"), "items", item))
        : JsonSchemaBuilder.anyOf(
            item, JsonSchemaBuilder.of("type", "array", "items", item, "minItems", 1));
  }

  @Override
  protected String words() {
    return "one or a list: " + inner.words();
  }
}
