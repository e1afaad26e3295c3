package dev.weir.gateway.kit;

import dev.weir.plugin.discovery.DiscoveredServer;
import dev.weir.plugin.discovery.ServerSource;
import dev.weir.plugin.discovery.ServiceQuery;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** A user's own source at {@code listed://up}, whose service is the URL of its one server. */
public final class ListedServers implements ServerSource {
  @Override
  public Set<String> schemes() {
    return Set.of("listed");
  }

  @Override
  public List<DiscoveredServer> read(ServiceQuery query) throws IOException {
    if (!query.url().equals("listed://up")) {
      throw new IOException(query.url() + " refused " + query.password());
    }
    return List.of(new DiscoveredServer(query.service(), 1));
  }
}
