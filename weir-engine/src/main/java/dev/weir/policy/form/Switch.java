package dev.weir.policy.form;

import dev.weir.policy.yaml.Node;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A section that {@code true} switches on with its defaults, and {@code false} switches off. */
final class Switch extends Type.Wrapper<Values, Values> {
  private final ScalarType<Boolean> state;

  Switch(Section section, String keys) {
    super(section);
    state = ScalarType.truth("'true', 'false' or " + keys);
  }

  @Override
  public @Nullable Values read(Slot slot) {
    if (slot.node() instanceof Node.Mapping) {
      return inner.read(slot);
    }
    Boolean on = state.read(slot);
    return on == null ? null : new Values(slot, on);
  }

  @Override
  protected Map<String, Object> schema() {
    Map<String, Object> keys = Schema.of("type", "object");
    keys.putAll(inner.schema());
    return Schema.anyOf(state.schema(), keys);
  }

  @Override
  protected String words() {
    return "`true`, `false` or " + inner.words();
  }
}
