package dev.weir.gateway.kit;

import dev.weir.plugin.clients.ClientQuery;
import dev.weir.plugin.clients.ClientRecord;
import dev.weir.plugin.clients.ClientSink;
import dev.weir.plugin.clients.ClientSource;
import java.io.IOException;
import java.net.URI;
import java.util.Set;

/** A user's own source at {@code listed://up}, whose query lists {@code NAME=LIMIT} pairs. */
public final class ListedClients implements ClientSource {
  @Override
  public Set<String> schemes() {
    return Set.of("listed");
  }

  @Override
  public void read(ClientQuery query, ClientSink rows) throws IOException {
    URI url = URI.create(query.url());
    if (!url.getHost().equals("up")) {
      throw new IOException("Connection to " + url.getAuthority() + " refused");
    }
    for (String pair : query.query().split(" ")) {
      String[] parts = pair.split("=");
      rows.add(new ClientRecord(parts[0], null, parts[1], null, null, null));
    }
  }
}
