package dev.weir.policy.edit;

import dev.weir.policy.yaml.Node;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A single value, and the keys that lead to it. A place in a list is no part of the path.
 *
 * @param parents for each key of the path, the mapping that has it
 */
record Leaf(List<String> path, List<Node.Mapping> parents, Node.Scalar value) {
  /** In the file's order, with aliases written out. */
  static List<Leaf> under(@Nullable Node root) {
    List<Leaf> leaves = new ArrayList<>();
    collect(root, List.of(), List.of(), leaves);
    return leaves;
  }

  private static void collect(
      @Nullable Node node, List<String> path, List<Node.Mapping> parents, List<Leaf> leaves) {
    if (node instanceof Node.Scalar value) {
      leaves.add(new Leaf(path, parents, value));
    } else if (node instanceof Node.Sequence list) {
      list.items().forEach(item -> collect(item, path, parents, leaves));
    } else if (node instanceof Node.Mapping mapping) {
      List<Node.Mapping> deeper = with(parents, mapping);
      for (Node.Entry entry : mapping.entries()) {
        collect(entry.value(), with(path, entry.key().text()), deeper, leaves);
      }
    }
  }

  private static <T> List<T> with(List<T> list, T last) {
    List<T> longer = new ArrayList<>(list);
    longer.add(last);
    return longer;
  }

  static @Nullable Node child(@Nullable Node node, String key) {
    return entries(node).stream()
        .filter(entry -> entry.key().text().equals(key))
        .map(Node.Entry::value)
        .findFirst()
        .orElse(null);
  }

  /** None unless the node is a mapping. */
  static List<Node.Entry> entries(@Nullable Node node) {
    return node instanceof Node.Mapping mapping ? mapping.entries() : List.of();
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
