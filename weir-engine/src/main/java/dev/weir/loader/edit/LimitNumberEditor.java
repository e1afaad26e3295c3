package dev.weir.loader.edit;

import dev.weir.loader.yaml.EnvExpander;
import dev.weir.loader.yaml.FilePosition;
import dev.weir.loader.yaml.PolicyProblemCollector;
import dev.weir.loader.yaml.YamlFile;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.loader.yaml.YamlTextPositions;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the numbers of limits in a policy's text, and changes them and nothing else. */
public final class LimitNumberEditor {
  private static final Pattern COUNT =
      Pattern.compile("\\s*+([0-9][0-9_]*+)(?=\\s*+(?:[/A-Za-z]|$))");

  /**
   * The digits that a value starts with.
   *
   * @param rest what follows them, such as {@code /min}
   * @param uses how many settings have this value, which is more than one under an anchor
   */
  public record NumberPosition(int line, int start, int end, String rest, int uses) {}

  private final String text;
  private final Set<List<String>> keys = new HashSet<>();
  private final Map<List<String>, NumberPosition> digits = new HashMap<>();

  /** {@code text} is a policy that has loaded. */
  public LimitNumberEditor(String text) {
    this.text = text;
    List<YamlLeaf> leaves =
        YamlLeaf.under(
            YamlFile.parse(text, new EnvExpander(name -> ""), new PolicyProblemCollector("")));
    TreeMap<FilePosition, YamlTextPositions.TextSpan> spans =
        new TreeMap<>(
            Comparator.comparingInt(FilePosition::line).thenComparingInt(FilePosition::column));
    YamlTextPositions.of(text).forEach(span -> spans.put(span.place(), span));
    Map<FilePosition, Integer> uses = new HashMap<>();
    leaves.forEach(leaf -> uses.merge(leaf.value().place(), 1, Integer::sum));
    for (YamlLeaf leaf : leaves) {
      boolean owned = leaf.key(0).equals("routes") || leaf.key(0).equals("groups");
      int depth = owned ? 2 : 0;
      if (leaf.key(depth).equals("limits")) {
        String limit = (owned ? leaf.key(1) + "/" : "") + leaf.key(depth + 1);
        List<String> key = List.of(limit, leaf.key(depth + 2));
        keys.add(key);
        YamlNode.Scalar value = leaf.value();
        // A value's place is that of its anchor, if it has one.
        Map.Entry<FilePosition, YamlTextPositions.TextSpan> span =
            spans.ceilingEntry(value.place());
        if (span != null && leaf.path().size() == depth + 3 && !value.written().contains("${")) {
          find(key, span.getValue(), uses.getOrDefault(value.place(), 1));
        }
      }
    }
  }

  private void find(List<String> key, YamlTextPositions.TextSpan span, int uses) {
    Matcher count = COUNT.matcher(text).region(span.start(), span.end());
    if (count.lookingAt()) {
      String rest = text.substring(count.end(), span.end()).stripTrailing();
      digits.put(
          key, new NumberPosition(span.place().line(), count.start(1), count.end(), rest, uses));
    }
  }

  /** Whether the limit of this full name has this key. */
  public boolean has(String limit, String key) {
    return keys.contains(List.of(limit, key));
  }

  /** Null if the limit lacks the key, or its value reads the environment or has no plain count. */
  public @Nullable NumberPosition of(String limit, String key) {
    return digits.get(List.of(limit, key));
  }

  /** The text with other numbers in these places. */
  public String with(Map<NumberPosition, Long> numbers) {
    StringBuilder changed = new StringBuilder(text);
    numbers.keySet().stream()
        .sorted(Comparator.comparingInt(NumberPosition::start).reversed())
        .forEach(old -> changed.replace(old.start, old.end, String.valueOf(numbers.get(old))));
    return changed.toString();
  }
}
