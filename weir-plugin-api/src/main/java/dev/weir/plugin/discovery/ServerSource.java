package dev.weir.plugin.discovery;

import dev.weir.plugin.SchemeProvider;
import java.io.IOException;
import java.util.List;

/**
 * Lists the servers for an upstream's {@code discover}. Weir polls it, and serves the last good
 * list while it fails. Each URL of each upstream gets an instance of its own, which one thread
 * calls with the same query every time, so it may keep a login in a field.
 */
public interface ServerSource extends SchemeProvider {
  /**
   * Reads every server of the service. It may block, but must have a timeout.
   *
   * @return empty if the registry does not know the service
   * @throws IOException if the registry gave no list. Weir logs the message's first line, without
   *     the URL and the password
   */
  List<DiscoveredServer> read(ServiceQuery query) throws IOException;
}
