package dev.weir.plugin;

import java.util.List;

/**
 * Makes one kind of filter, which a policy turns on with {@code filters: { NAME: { ... } }}. List
 * the class in the jar's {@code META-INF/services/dev.weir.plugin.FilterFactory}. It needs a public
 * constructor without parameters.
 */
public interface FilterFactory {
  /** The filter's name in a policy: lower-case letters, digits, hyphens and underscores. */
  String name();

  /** A sentence about the filter, for editors that use the policy's schema. */
  default String description() {
    return "The " + name() + " filter.";
  }

  /** The keys that a policy may give it. Weir checks them, and reports errors with their lines. */
  default List<Setting<?>> settings() {
    return List.of();
  }

  /**
   * Makes a filter, off the event loops. Routes with equal settings share it, and it is kept
   * through reloads while those stay the same. If this throws, the policy is not applied.
   */
  Filter create(Settings settings) throws Exception;
}
