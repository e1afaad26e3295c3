package dev.weir.share;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a fleet's limits are kept.
 *
 * @param urls one server or Sentinel set, or some nodes of a Cluster. They may hold a password
 * @param prefix starts every key, and parts fleets that share a server
 * @param timeout the longest that a request waits for the store
 * @param ca the certificates that the server's must descend from, in place of the system's
 */
public record StoreSettings(List<String> urls, String prefix, Duration timeout, @Nullable Path ca) {
  public static final String PREFIX_PATTERN = "[A-Za-z0-9_.:/-]{1,64}";
  public static final String DEFAULT_PREFIX = "weir";
  public static final Duration DEFAULT_TIMEOUT = Duration.ofMillis(250);

  @Override
  public String toString() {
    return "StoreSettings[prefix=" + prefix + "]";
  }
}
