package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A route's {@code to}: one upstream, or several with weights. */
final class TrafficSplitSection {
  /** A share whose upstream is still as written. */
  record UnresolvedShare(ValueWithPosition<String> upstream, int weight) {}

  static final SettingType<ValueWithPosition<String>> ONE =
      ScalarSettingType.of(
              "a URL or an upstream's name", "", JsonSchemaBuilder.anyScalar(), text -> text)
          .located();

  static final SettingType<List<UnresolvedShare>> SIDES =
      ONE.then(upstream -> List.of(new UnresolvedShare(upstream, 1)))
          .or(
              NumberTypes.smallCount(0, 1_000_000)
                  .byName(NameTypes.ANY)
                  .located()
                  .then(TrafficSplitSection::sides));

  private TrafficSplitSection() {}

  static List<Route.UpstreamShare> shares(List<UnresolvedShare> sides, UpstreamResolver upstreams) {
    List<Route.UpstreamShare> shares = new ArrayList<>();
    for (UnresolvedShare side : sides) {
      String name = upstreams.resolve(side.upstream);
      if (shares.stream().anyMatch(share -> share.upstream().equals(name))) {
        side.upstream.slot().error("this upstream is repeated, in another spelling");
      } else if (name != null) {
        shares.add(new Route.UpstreamShare(name, side.weight));
      }
    }
    return List.copyOf(shares);
  }

  private static @Nullable List<UnresolvedShare> sides(
      ValueWithPosition<Map<String, Integer>> weights) {
    SettingValue slot = weights.slot();
    if (weights.value().values().stream().allMatch(weight -> weight == 0)) {
      slot.error("no upstream has a weight above 0; to switch a route off, write 'enabled: false'");
      return null;
    }
    List<UnresolvedShare> sides = new ArrayList<>();
    for (YamlNode.MappingEntry entry : ((YamlNode.Mapping) slot.node()).entries()) {
      String name = entry.key().text().strip();
      ValueWithPosition<String> upstream = new ValueWithPosition<>(name, slot.item(entry.key()));
      sides.add(new UnresolvedShare(upstream, weights.value().getOrDefault(name, 0)));
    }
    return sides;
  }
}
