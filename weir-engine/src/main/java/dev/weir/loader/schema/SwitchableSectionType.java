package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A section that {@code true} switches on with its defaults, and {@code false} switches off. */
final class SwitchableSectionType extends SettingType.DelegatingType<SectionValues, SectionValues> {
  private final ScalarType<Boolean> state;

  SwitchableSectionType(SectionType section, String keys) {
    super(section);
    state = ScalarType.truth("'true', 'false' or " + keys);
  }

  @Override
  public @Nullable SectionValues read(SettingValue slot) {
    if (slot.node() instanceof YamlNode.Mapping) {
      return inner.read(slot);
    }
    Boolean on = state.read(slot);
    return on == null ? null : new SectionValues(slot, on);
  }

  @Override
  protected Map<String, Object> schema() {
    Map<String, Object> keys = JsonSchemaBuilder.of("type", "object");
    keys.putAll(inner.schema());
    return JsonSchemaBuilder.anyOf(state.schema(), keys);
  }

  @Override
  protected String words() {
    return "`true`, `false` or " + inner.words();
  }
}
