package dev.weir.loader.section;

import dev.weir.plugin.FilterFactory;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;

/**
 * The filters that plugins provide. They are found through the thread's context class loader, which
 * {@code --plugins} sets before any other thread starts.
 */
public final class InstalledFilters {
  private InstalledFilters() {}

  /**
   * Each factory under its name.
   *
   * @throws ServiceConfigurationError if a plugin cannot be loaded, or its name is bad or taken
   */
  public static Map<String, FilterFactory> byName() {
    Map<String, FilterFactory> factories = new TreeMap<>();
    for (FilterFactory factory : ServiceLoader.load(FilterFactory.class)) {
      String type = factory.getClass().getName();
      if (!String.valueOf(factory.name()).matches("[a-z][a-z0-9_-]{0,63}")) {
        throw new ServiceConfigurationError(
            type + " needs a name of lower-case letters, digits, hyphens and underscores");
      }
      FilterFactory other = factories.put(factory.name(), factory);
      if (other != null) {
        throw new ServiceConfigurationError(
            "%s and %s are both named '%s'"
                .formatted(other.getClass().getName(), type, factory.name()));
      }
    }
    return factories;
  }
}
