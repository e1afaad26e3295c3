package dev.weir.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.discovery.ServiceRegistryClient.RegistryResponse;
import dev.weir.plugin.discovery.DiscoveredServer;
import dev.weir.plugin.discovery.ServerSource;
import dev.weir.plugin.discovery.ServiceQuery;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads an application's instances from Eureka, and addresses them as Spring Cloud does. */
public final class EurekaServerSource implements ServerSource {
  @Override
  public Set<String> schemes() {
    return Set.of("eureka");
  }

  @Override
  public List<DiscoveredServer> read(ServiceQuery query) throws IOException {
    String application = ServiceRegistryClient.encode(query.service().toUpperCase(Locale.ROOT));
    RegistryResponse response =
        ServiceRegistryClient.get(
            ServiceRegistryClient.base(query.url(), "/eureka") + "/apps/" + application,
            login(query));
    if (response.status() == 404) {
      return List.of();
    }
    return response.json().at("application").at("instance").items().stream()
        .map(EurekaServerSource::server)
        .toList();
  }

  private static DiscoveredServer server(ServiceRegistryJson instance) {
    boolean secure = instance.at("securePort").at("@enabled").flag(false);
    ServiceRegistryJson port = instance.at(secure ? "securePort" : "port");
    boolean up = instance.at("status").text().equals("UP") && port.at("@enabled").flag(true);
    String name = instance.at("hostName").text();
    return DiscoveredServer.at(
        secure,
        name.isEmpty() ? instance.at("ipAddr").text() : name,
        (int) port.at("$").number(0),
        up ? 1 : 0);
  }

  private static @Nullable String login(ServiceQuery query) {
    if (query.user() == null) {
      return null;
    }
    String pair = query.user() + ":" + Objects.toString(query.password(), "");
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }
}
