package dev.weir.gateway.upstream.discovery;

import dev.weir.loader.section.InstalledProviders;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.plugin.discovery.DiscoveredServer;
import dev.weir.plugin.discovery.ServerSource;
import dev.weir.plugin.discovery.ServiceQuery;
import dev.weir.policy.DiscoverySettings;
import dev.weir.policy.Upstream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Asks a registry's nodes in turn, from the one that last responded. Only one thread may read. */
public final class ServiceRegistryReader {
  private static final int MAX_SERVERS = 10_000;

  /** {@code invalid} counts the instances whose address is no host and port. */
  record InstanceListing(List<Upstream.Server> servers, int invalid) {}

  final DiscoverySettings settings;
  private final List<ServerSource> sources = new ArrayList<>();
  private int current;

  /** It connects to nothing yet, and throws if the source is not installed. */
  public ServiceRegistryReader(DiscoverySettings settings) throws IOException {
    this.settings = settings;
    while (sources.size() < settings.queries().size()) {
      sources.add(InstalledProviders.require(ServerSource.class, settings.source() + ":"));
    }
  }

  /** The exception's message is safe to show. */
  InstanceListing read() throws IOException {
    for (int tried = 1; ; tried++) {
      ServiceQuery query = settings.queries().get(current);
      try {
        return check(sources.get(current).read(query));
      } catch (IOException | RuntimeException | LinkageError e) {
        current = (current + 1) % sources.size();
        if (tried == sources.size()) {
          throw new IOException(describe(e, query), e);
        }
      }
    }
  }

  static InstanceListing check(List<DiscoveredServer> found) throws IOException {
    if (found.size() > MAX_SERVERS) {
      throw new IOException("it lists over " + MAX_SERVERS + " servers");
    }
    List<Upstream.Server> servers =
        found.stream().map(ServiceRegistryReader::entry).filter(Objects::nonNull).toList();
    return new InstanceListing(servers, found.size() - servers.size());
  }

  private static Upstream.@Nullable Server entry(DiscoveredServer server) {
    try {
      Upstream.Url url = EndpointTypes.SERVER.parse(server.url());
      String shown = (url.secure() ? "https://" : "http://") + url.authority();
      return new Upstream.Server(url, shown, false, server.weight(), false);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private String describe(Throwable failure, ServiceQuery query) {
    String message = failure instanceof IOException ? failure.getMessage() : null;
    if (message == null) {
      return failure.getClass().getName();
    }
    String line = message.lines().findFirst().orElse("").replace(query.url(), "its URL");
    String password = query.password();
    return settings
        .redactor()
        .over(password == null || password.isEmpty() ? line : line.replace(password, "***"));
  }
}
