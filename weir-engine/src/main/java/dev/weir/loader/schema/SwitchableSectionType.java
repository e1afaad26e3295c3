package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A section that {@code true} switches on with its defaults, and {@code false} switches off. */
final class SwitchableSectionType extends SettingType.DelegatingType<SectionValues, SectionValues> {
  private final ScalarSettingType<Boolean> state;

  private final List<String> otherWords;

  SwitchableSectionType(SectionSettingType section, String keys, List<String> otherWords) {
    super(section);
    this.otherWords = otherWords;
    state =
        ScalarSettingType.truth("'true', 'false'" + (otherWords.isEmpty() ? " or " : ", ") + keys);
  }

  @Override
  public @Nullable SectionValues read(SettingValue slot) {
    if (slot.node() instanceof YamlNode.Mapping) {
      return inner.read(slot);
    }
    if (slot.node() instanceof YamlNode.Scalar word
        && otherWords.contains(word.text().strip().toLowerCase(Locale.ROOT))) {
      return new SectionValues(slot, false);
    }
    Boolean on = state.read(slot);
    return on == null ? null : new SectionValues(slot, on);
  }

  @Override
  protected Map<String, Object> schema() {
    Map<String, Object> keys = JsonSchemaBuilder.of("type", "object");
    keys.putAll(inner.schema());
    Map<String, Object> either = JsonSchemaBuilder.anyOf(state.schema(), keys);
    return otherWords.isEmpty()
        ? either
        : JsonSchemaBuilder.anyOf(either, JsonSchemaBuilder.of("enum", otherWords));
  }

  @Override
  protected String words() {
    return otherWords.stream()
            .map(word -> ", `" + word + "`")
            .collect(Collectors.joining("", "`true`, `false`", " or "))
        + inner.words();
  }
}
