package dev.weir.loader.edit;

import dev.weir.loader.yaml.YamlNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A single value, and the keys that lead to it. A place in a list is no part of the path.
 *
 * @param parents for each key of the path, the mapping that has it
 */
record YamlLeaf(List<String> path, List<YamlNode.Mapping> parents, YamlNode.Scalar value) {
  /** In the file's order, with aliases written out. */
  static List<YamlLeaf> under(@Nullable YamlNode root) {
    List<YamlLeaf> leaves = new ArrayList<>();
    collect(root, List.of(), List.of(), leaves);
    return leaves;
  }

  private static void collect(
      @Nullable YamlNode node,
      List<String> path,
      List<YamlNode.Mapping> parents,
      List<YamlLeaf> leaves) {
    if (node instanceof YamlNode.Scalar value) {
      leaves.add(new YamlLeaf(path, parents, value));
    } else if (node instanceof YamlNode.Sequence list) {
      list.items().forEach(item -> collect(item, path, parents, leaves));
    } else if (node instanceof YamlNode.Mapping mapping) {
      List<YamlNode.Mapping> deeper = with(parents, mapping);
      for (YamlNode.MappingEntry entry : mapping.entries()) {
        collect(entry.value(), with(path, entry.key().text()), deeper, leaves);
      }
    }
  }

  private static <T> List<T> with(List<T> list, T last) {
    List<T> longer = new ArrayList<>(list);
    longer.add(last);
    return longer;
  }

  static @Nullable YamlNode child(@Nullable YamlNode node, String key) {
    return entries(node).stream()
        .filter(entry -> entry.key().text().equals(key))
        .map(YamlNode.MappingEntry::value)
        .findFirst()
        .orElse(null);
  }

  /** None unless the node is a mapping. */
  static List<YamlNode.MappingEntry> entries(@Nullable YamlNode node) {
    return node instanceof YamlNode.Mapping mapping ? mapping.entries() : List.of();
  }

  /** The key at this depth, counted from the end if negative; empty if the path is too short. */
  String key(int depth) {
    int at = depth < 0 ? path.size() + depth : depth;
    return at >= 0 && at < path.size() ? path.get(at) : "";
  }

  String written() {
    return value.written();
  }

  String name() {
    return String.join(".", path);
  }
}
