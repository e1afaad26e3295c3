package dev.weir.policy;

import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.Settings;
import java.util.List;
import java.util.Objects;

/**
 * One entry of a policy's {@code filters}.
 *
 * @param upstreams the names of those that its settings refer to
 */
public record PluginFilterSettings(
    FilterFactory factory, Settings settings, List<String> upstreams) {
  public String name() {
    return factory.name();
  }

  /** Each load makes new factories, so equal entries are those of one class with equal settings. */
  @Override
  public boolean equals(Object other) {
    return other instanceof PluginFilterSettings filter
        && factory.getClass().equals(filter.factory.getClass())
        && settings.equals(filter.settings);
  }

  @Override
  public int hashCode() {
    return Objects.hash(factory.getClass(), settings);
  }
}
