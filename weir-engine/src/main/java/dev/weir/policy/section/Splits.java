package dev.weir.policy.section;

import dev.weir.policy.Route;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Type;
import dev.weir.policy.value.Names;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.yaml.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A route's {@code to}: one upstream, or several with weights. */
final class Splits {
  /** A share whose upstream is still as written. */
  record Side(Located<String> upstream, int weight) {}

  static final Type<Located<String>> ONE =
      ScalarType.of("a URL or an upstream's name", "", Schema.anyScalar(), text -> text).located();

  static final Type<List<Side>> SIDES =
      ONE.then(upstream -> List.of(new Side(upstream, 1)))
          .or(Numbers.smallCount(0, 1_000_000).byName(Names.ANY).located().then(Splits::sides));

  private Splits() {}

  static List<Route.Share> shares(List<Side> sides, Upstreams upstreams) {
    List<Route.Share> shares = new ArrayList<>();
    for (Side side : sides) {
      String name = upstreams.resolve(side.upstream);
      if (shares.stream().anyMatch(share -> share.upstream().equals(name))) {
        side.upstream.slot().error("this upstream is repeated, in another spelling");
      } else if (name != null) {
        shares.add(new Route.Share(name, side.weight));
      }
    }
    return List.copyOf(shares);
  }

  private static @Nullable List<Side> sides(Located<Map<String, Integer>> weights) {
    Slot slot = weights.slot();
    if (weights.value().values().stream().allMatch(weight -> weight == 0)) {
      slot.error("no upstream has a weight above 0; to switch a route off, write 'enabled: false'");
      return null;
    }
    List<Side> sides = new ArrayList<>();
    for (Node.Entry entry : ((Node.Mapping) slot.node()).entries()) {
      String name = entry.key().text().strip();
      Located<String> upstream = new Located<>(name, slot.item(entry.key()));
      sides.add(new Side(upstream, weights.value().getOrDefault(name, 0)));
    }
    return sides;
  }
}
