package dev.weir.policy.yaml;

import dev.weir.policy.yaml.Node.Entry;
import dev.weir.policy.yaml.Node.Scalar;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Turns the library's graph into a tree. An alias is copied out in full, under a cap on the whole,
 * so nothing later can cost more than the cap allows.
 */
final class Tree {
  static final int MAX_DEPTH = 64;
  static final String TOO_DEEP =
      "values are nested more than " + MAX_DEPTH + " deep, or an alias is inside its own anchor";

  /** In characters, with {@link #NODE_SIZE} more for each value. */
  static final int MAX_EXPANDED_SIZE = 64 << 20;

  static final String TOO_LARGE =
      "with its aliases and references written out, the policy is over "
          + (MAX_EXPANDED_SIZE >> 20)
          + "MB";
  static final String CURLY_QUOTES = "\u2018\u2019\u201A\u201C\u201D\u201E";
  static final String CURLY = "this is a curly quote; type a straight one, \" or '";

  private static final int NODE_SIZE = 24;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private final References references;
  private final Problems problems;
  private long size;

  Tree(References references, Problems problems) {
    this.references = references;
    this.problems = problems;
  }

  Node of(org.snakeyaml.engine.v2.nodes.Node root) {
    return convert(root, 0);
  }

  private Node convert(org.snakeyaml.engine.v2.nodes.Node node, int depth) {
    Place place = Place.of(node.getStartMark());
    grow(NODE_SIZE, place);
    if (depth > MAX_DEPTH) {
      throw problems.fatal(place, TOO_DEEP);
    }
    if (!node.getTag().getValue().startsWith(Tag.PREFIX) || node.getTag().equals(Tag.BINARY)) {
      problems.error(
          place, "a policy has no YAML tags; put a value that starts with '!' in quotes");
      return new Node.Broken(place);
    }
    if (node instanceof MappingNode mapping) {
      return mapping(mapping, place, depth + 1);
    }
    if (node instanceof SequenceNode sequence) {
      List<Node> items = new ArrayList<>();
      for (var item : sequence.getValue()) {
        items.add(convert(item, depth + 1));
      }
      return new Node.Sequence(place, items);
    }
    return scalar((ScalarNode) node, place);
  }

  private Node scalar(ScalarNode node, Place place) {
    String written = node.getValue();
    boolean plain = node.isPlain() && !(node.getTag().equals(Tag.STR) && !node.isResolved());
    if (plain && NULLS.contains(written)) {
      return new Node.Empty(place);
    }
    if (startsCurly(node)) {
      throw problems.fatal(place, CURLY);
    }
    String text = references.expand(written, place, problems);
    if (text == null) {
      return new Node.Broken(place);
    }
    grow(text.length(), place);
    return new Scalar(place, text, written, plain);
  }

  private Node mapping(MappingNode node, Place place, int depth) {
    if (isPlaceholder(node)) {
      problems.error(place, "YAML reads { } as keys; put text in quotes, or give the key a value");
      return new Node.Broken(place);
    }
    Map<String, Entry> entries = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    Entry last = null;
    for (NodeTuple tuple : node.getValue()) {
      Place at = Place.of(tuple.getKeyNode().getStartMark());
      if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
        problems.error(at, "a key is one word; put text that starts with '{' or '[' in quotes");
        return new Node.Broken(place);
      }
      if (startsCurly(key)) {
        throw problems.fatal(at, CURLY);
      }
      String name = key.getValue();
      grow(NODE_SIZE + name.length(), at);
      Node value = convert(tuple.getValueNode(), depth);
      if (key.isPlain() && name.equals("<<")) {
        merged.addAll(value instanceof Node.Sequence list ? list.items() : List.of(value));
      } else if (last != null && isBare(tuple) && splitsNumber(last, name)) {
        last = rejoin(last, name);
        entries.put(last.key().text(), last);
      } else {
        last = new Entry(new Scalar(at, name, name, key.isPlain()), value);
        Entry first = entries.putIfAbsent(name, last);
        if (first != null) {
          int line = first.key().place().line();
          problems.error(at, "'" + name + "' is repeated; it is already set at line " + line);
        }
      }
    }
    for (Node source : merged) {
      if (!(source instanceof Node.Mapping defaults)) {
        problems.error(source.place(), "'<<' merges keys, as in '<<: *defaults'");
        return new Node.Broken(place);
      }
      for (Entry entry : defaults.entries()) {
        entries.putIfAbsent(entry.key().text(), entry);
      }
    }
    return new Node.Mapping(place, List.copyOf(entries.values()));
  }

  /** Whether this is {@code {name}}, which was meant as text. */
  private static boolean isPlaceholder(MappingNode node) {
    List<NodeTuple> tuples = node.getValue();
    return node.getFlowStyle() == FlowStyle.FLOW
        && tuples.size() == 1
        && isBare(tuples.get(0))
        && tuples.get(0).getKeyNode() instanceof ScalarNode key
        && !key.getValue().contains(":");
  }

  private static boolean isBare(NodeTuple tuple) {
    return tuple.getValueNode() instanceof ScalarNode value
        && value.isPlain()
        && value.getValue().isEmpty();
  }

  /** In {@code {rate: 1,000/min}} YAML sees a rate of 1 and a key {@code 000/min}. */
  private static boolean splitsNumber(Entry last, String key) {
    return last.value() instanceof Scalar start
        && start.plain()
        && start.written().length() < 20
        && start.written().matches("[0-9,]+")
        && key.matches("[0-9][^:]*");
  }

  private static Entry rejoin(Entry last, String rest) {
    String whole = ((Scalar) last.value()).written() + "," + rest;
    return new Entry(last.key(), new Scalar(last.value().place(), whole, whole, true));
  }

  private static boolean startsCurly(ScalarNode node) {
    String text = node.getValue();
    return node.isPlain() && !text.isEmpty() && CURLY_QUOTES.indexOf(text.charAt(0)) >= 0;
  }

  private void grow(int more, Place place) {
    size += more;
    if (size > MAX_EXPANDED_SIZE) {
      throw problems.fatal(place, TOO_LARGE);
    }
  }
}
