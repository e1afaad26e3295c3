package dev.weir.loader.section;

import dev.weir.plugin.SchemeProvider;
import java.io.IOException;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** The plugins that a URL's scheme chooses, found as {@link InstalledFilters} are. */
public final class InstalledProviders {
  private InstalledProviders() {}

  /**
   * The provider for this URL, or null if none is installed.
   *
   * @throws ServiceConfigurationError if a plugin cannot be loaded, or two claim the scheme
   */
  public static <T extends SchemeProvider> @Nullable T find(Class<T> type, String url) {
    String scheme = schemeOf(url);
    T found = null;
    for (T provider : ServiceLoader.load(type)) {
      if (provider.schemes().contains(scheme)) {
        if (found != null) {
          throw new ServiceConfigurationError(
              "%s and %s both claim the scheme '%s'"
                  .formatted(found.getClass().getName(), provider.getClass().getName(), scheme));
        }
        found = provider;
      }
    }
    return found;
  }

  /** The same, where having none is a fault. The message repeats only the URL's scheme. */
  public static <T extends SchemeProvider> T require(Class<T> type, String url) throws IOException {
    try {
      T provider = find(type, url);
      if (provider == null) {
        throw new IOException("no plugin is installed for the scheme '" + schemeOf(url) + "'");
      }
      return provider;
    } catch (ServiceConfigurationError e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  static String schemeOf(String url) {
    return url.substring(0, Math.max(0, url.indexOf(':'))).toLowerCase(Locale.ROOT);
  }
}
