package dev.weir.loader.yaml;

import dev.weir.loader.yaml.YamlNode.MappingEntry;
import dev.weir.loader.yaml.YamlNode.Scalar;
import dev.weir.policy.SecretKeyNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Turns the library's graph into a tree. An alias is copied out in full, under a cap on the whole,
 * so nothing later can cost more than the cap allows.
 */
public final class YamlTreeBuilder {
  static final int MAX_DEPTH = 64;
  static final String TOO_DEEP =
      "values are nested more than " + MAX_DEPTH + " deep, or an alias is inside its own anchor";

  /** Keys count as values. */
  static final int MAX_VALUES = 1_000_000;

  static final int MAX_CHARS = 64 << 20;
  static final String TOO_LARGE =
      "with its aliases and references written out, a policy may have at most "
          + MAX_VALUES
          + " keys and values, and "
          + (MAX_CHARS >> 20)
          + "MB of text";
  static final String CURLY_QUOTES = "\u2018\u2019\u201A\u201C\u201D\u201E";
  static final String CURLY = "this is a curly quote; type a straight one, \" or '";

  private static final String QUOTE_BRACES =
      "YAML reads { } as keys and their values; put text in quotes";
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private final EnvExpander expander;
  private final PolicyProblemCollector problems;
  private int values;
  private long chars;

  YamlTreeBuilder(EnvExpander expander, PolicyProblemCollector problems) {
    this.expander = expander;
    this.problems = problems;
  }

  YamlNode of(org.snakeyaml.engine.v2.nodes.Node root) {
    return convert(root, 0);
  }

  private YamlNode convert(org.snakeyaml.engine.v2.nodes.Node node, int depth) {
    FilePosition place = FilePosition.of(node.getStartMark());
    grow(1, 0, place);
    if (depth > MAX_DEPTH) {
      throw problems.fatal(place, TOO_DEEP);
    }
    if (!node.getTag().getValue().startsWith(Tag.PREFIX) || node.getTag().equals(Tag.BINARY)) {
      problems.error(
          place, "a policy has no YAML tags; put a value that starts with '!' in quotes");
      return new YamlNode.Broken(place);
    }
    if (node instanceof MappingNode mapping) {
      return mapping(mapping, place, depth + 1);
    }
    if (node instanceof SequenceNode sequence) {
      List<YamlNode> items = new ArrayList<>();
      for (var item : sequence.getValue()) {
        items.add(convert(item, depth + 1));
      }
      return new YamlNode.Sequence(place, items);
    }
    return scalar((ScalarNode) node, place);
  }

  private YamlNode scalar(ScalarNode node, FilePosition place) {
    String written = Ipv6FlowScalarFix.restore(node.getValue());
    boolean plain = node.isPlain() && !(node.getTag().equals(Tag.STR) && !node.isResolved());
    if (plain && NULLS.contains(written)) {
      return new YamlNode.Empty(place);
    }
    if (startsCurly(node)) {
      throw problems.fatal(place, CURLY);
    }
    // An alias is read anew, so it costs its length as written even if it expands to nothing.
    grow(0, written.length(), place);
    String text = expander.expand(written, place, problems);
    if (text == null) {
      return new YamlNode.Broken(place);
    }
    grow(0, Math.max(0, text.length() - written.length()), place);
    return new Scalar(place, text, written, plain);
  }

  private YamlNode mapping(MappingNode node, FilePosition place, int depth) {
    Map<String, MappingEntry> entries = new LinkedHashMap<>();
    List<YamlNode> merged = new ArrayList<>();
    MappingEntry last = null;
    for (NodeTuple tuple : node.getValue()) {
      FilePosition at = FilePosition.of(tuple.getKeyNode().getStartMark());
      if (!(tuple.getKeyNode() instanceof ScalarNode key)) {
        problems.error(at, QUOTE_BRACES);
        return new YamlNode.Broken(place);
      }
      if (startsCurly(key)) {
        throw problems.fatal(at, CURLY);
      }
      String written = Ipv6FlowScalarFix.restore(key.getValue());
      Scalar name = new Scalar(at, written, written, key.isPlain());
      grow(1, name.text().length(), at);
      if (node.getFlowStyle() == FlowStyle.FLOW && !hasColon(key)) {
        last = withoutColon(name, last);
        if (last == null) {
          problems.error(place, QUOTE_BRACES);
          return new YamlNode.Broken(place);
        }
        entries.put(last.key().text(), last);
        continue;
      }
      YamlNode value = convert(tuple.getValueNode(), depth);
      if (key.isPlain() && name.text().equals("<<")) {
        merged.addAll(value instanceof YamlNode.Sequence list ? list.items() : List.of(value));
        continue;
      }
      last = new MappingEntry(name, value);
      MappingEntry first = entries.putIfAbsent(name.text(), last);
      if (first != null) {
        int line = first.key().place().line();
        String shown = SecretKeyNames.looksSecret(written) ? "this key" : "'" + written + "'";
        problems.error(at, shown + " is repeated; it is already set at line " + line);
      }
    }
    return merge(entries, merged, place);
  }

  /** A mapping's own keys win, and then those of the earlier source. */
  private YamlNode merge(
      Map<String, MappingEntry> entries, List<YamlNode> sources, FilePosition place) {
    for (YamlNode source : sources) {
      if (!(source instanceof YamlNode.Mapping defaults)) {
        problems.error(source.place(), "'<<' merges keys, as in '<<: *defaults'");
        return new YamlNode.Broken(place);
      }
      for (MappingEntry entry : defaults.entries()) {
        entries.putIfAbsent(entry.key().text(), entry);
      }
    }
    return new YamlNode.Mapping(place, List.copyOf(entries.values()));
  }

  /** The library gives {@code {a}} and {@code {a: }} the same nodes, so this reads the text. */
  private boolean hasColon(ScalarNode key) {
    Mark end = key.getEndMark().orElseThrow();
    int[] text = end.getBuffer();
    int at = end.getPointer();
    while (at < text.length && Character.isWhitespace(text[at])) {
      at++;
    }
    grow(0, at - end.getPointer(), FilePosition.of(key.getStartMark()));
    return at < text.length && text[at] == ':';
  }

  /**
   * Within braces YAML takes any word for a key without a value, which nobody means: it is the rest
   * of {@code 1,000} or {@code GET, POST}, or {@code a:b} without its space. It may be part of a
   * secret, so it is not shown.
   *
   * @return the entry that it belongs to, or null if the braces themselves were meant as text
   */
  private @Nullable MappingEntry withoutColon(Scalar word, @Nullable MappingEntry last) {
    FilePosition at = word.place();
    int colon = word.text().indexOf(':');
    if (colon > 0) {
      problems.error(
          at, "put a space after this key's colon or, if it continues a list, put the list in [ ]");
      String key = word.text().substring(0, colon);
      return new MappingEntry(new Scalar(at, key, key, true), new YamlNode.Broken(at));
    }
    if (last == null) {
      return null;
    }
    if (last.value() instanceof Scalar start
        && start.written().matches("[0-9,]{1,20}")
        && word.text().matches("[0-9].*")) {
      String number = start.written() + "," + word.text();
      return new MappingEntry(last.key(), new Scalar(start.place(), number, number, true));
    }
    if (!(last.value() instanceof YamlNode.Broken)) {
      problems.error(at, "inside { } a comma ends a value; put a list in [ ], or text in quotes");
    }
    return new MappingEntry(last.key(), new YamlNode.Broken(at));
  }

  private static boolean startsCurly(ScalarNode node) {
    String text = node.getValue();
    return node.isPlain() && !text.isEmpty() && CURLY_QUOTES.indexOf(text.charAt(0)) >= 0;
  }

  private void grow(int moreValues, int moreChars, FilePosition place) {
    values += moreValues;
    chars += moreChars;
    if (values > MAX_VALUES || chars > MAX_CHARS) {
      throw problems.fatal(place, TOO_LARGE);
    }
  }
}
