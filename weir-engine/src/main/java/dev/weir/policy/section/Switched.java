package dev.weir.policy.section;

import dev.weir.policy.form.Located;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Type;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.yaml.Node;
import java.util.Optional;

/** A section that {@code true} switches on with its defaults, and {@code false} switches off. */
final class Switched {
  private Switched() {}

  static Type<Optional<Values>> of(Section section) {
    return Numbers.SWITCH
        .located()
        .then(on -> defaults(section, on))
        .or(section.then(Optional::of));
  }

  private static Optional<Values> defaults(Section section, Located<Boolean> on) {
    Slot nothing = on.slot().item(new Node.Empty(on.slot().place()));
    return on.value() ? Optional.of(section.read(nothing)) : Optional.empty();
  }
}
