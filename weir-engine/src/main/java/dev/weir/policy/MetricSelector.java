package dev.weir.policy;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Prometheus metric's name and labels, as a policy selects them or a server's page lists them.
 *
 * @param labels with their values still escaped, since both escape them alike
 */
public record MetricSelector(String name, Map<String, String> labels) {
  private static final Pattern SHAPE =
      Pattern.compile("([a-zA-Z_:][\\w:]*+)\\s*+(?:\\{(.*)})?", Pattern.DOTALL);
  private static final Pattern LABEL =
      Pattern.compile("\\s*+([a-zA-Z_]\\w*+)\\s*+=\\s*+\"((?:[^\"\\\\]|\\\\.)*+)\"\\s*+(?:,|$)");

  /** Reads {@code name} or {@code name{label="value"}}; null for anything else. */
  public static @Nullable MetricSelector parse(String text) {
    Matcher shape = SHAPE.matcher(text.strip());
    if (!shape.matches()) {
      return null;
    }
    String list = shape.group(2) == null ? "" : shape.group(2).strip();
    Map<String, String> labels = new HashMap<>();
    Matcher label = LABEL.matcher(list);
    for (int at = 0; at < list.length(); at = label.end()) {
      if (!label.region(at, list.length()).lookingAt()
          || labels.put(label.group(1), label.group(2)) != null) {
        return null;
      }
    }
    return new MetricSelector(shape.group(1), Map.copyOf(labels));
  }

  /** Whether the other has this name and these labels. A label that it lacks counts as empty. */
  public boolean selects(MetricSelector other) {
    return name.equals(other.name)
        && labels.entrySet().stream()
            .allMatch(own -> own.getValue().equals(other.labels.getOrDefault(own.getKey(), "")));
  }
}
