package dev.weir.discovery;

import static dev.weir.discovery.ServiceRegistryClient.encode;

import dev.weir.discovery.ServiceRegistryClient.RegistryResponse;
import dev.weir.plugin.discovery.DiscoveredServer;
import dev.weir.plugin.discovery.ServerSource;
import dev.weir.plugin.discovery.ServiceQuery;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a service's instances from Nacos. Before 3.0 it lacks version 3 of the API, and since 3.2
 * it lacks version 1, so a read that fails with one tries the other.
 */
public final class NacosServerSource implements ServerSource {
  private enum ApiVersion {
    V1("/v1/ns/instance/list", "/v1/auth/login", "hosts"),
    V3("/v3/client/ns/instance/list", "/v3/auth/user/login", "data");

    final String listPath;
    final String loginPath;
    final String listMember;

    ApiVersion(String listPath, String loginPath, String listMember) {
      this.listPath = listPath;
      this.loginPath = loginPath;
      this.listMember = listMember;
    }
  }

  /** The statuses with which versions of Nacos respond to a path that they do not have. */
  private static final Set<Integer> NO_SUCH_API = Set.of(404, 410, 501);

  private ApiVersion api = ApiVersion.V1;
  private @Nullable String token;

  @Override
  public Set<String> schemes() {
    return Set.of("nacos");
  }

  @Override
  public List<DiscoveredServer> read(ServiceQuery query) throws IOException {
    RegistryResponse response = listOrLogIn(api, query);
    if (response.status() != 200) {
      ApiVersion other = api == ApiVersion.V1 ? ApiVersion.V3 : ApiVersion.V1;
      RegistryResponse second = listOrLogIn(other, query);
      if (second.status() == 200 || NO_SUCH_API.contains(response.status())) {
        api = other;
        response = second;
      }
    }
    List<ServiceRegistryJson> instances = response.json().at(api.listMember).items();
    double heaviest = instances.stream().mapToDouble(NacosServerSource::weight).max().orElse(1);
    return instances.stream().map(instance -> server(instance, heaviest)).toList();
  }

  /** Logs in only when it is denied, which is also how it learns that its token has expired. */
  private RegistryResponse listOrLogIn(ApiVersion version, ServiceQuery query) throws IOException {
    String base = ServiceRegistryClient.base(query.url(), "/nacos");
    RegistryResponse response = list(base + version.listPath, query);
    if (!response.isDenied() || query.user() == null) {
      return response;
    }
    RegistryResponse login =
        ServiceRegistryClient.post(
            base + version.loginPath,
            "username=" + encode(query.user()) + "&password=" + encode(query.password()));
    if (login.status() != 200) {
      return login;
    }
    token = login.json().at("accessToken").text();
    return list(base + version.listPath, query);
  }

  private RegistryResponse list(String url, ServiceQuery query) throws IOException {
    return ServiceRegistryClient.get(
        url
            + "?serviceName="
            + encode(query.service())
            + parameter("groupName", query.group())
            + parameter("namespaceId", query.namespace())
            + parameter("accessToken", token),
        null);
  }

  private static String parameter(String name, @Nullable String value) {
    return value == null ? "" : "&" + name + "=" + encode(value);
  }

  private static double weight(ServiceRegistryJson instance) {
    boolean up = instance.at("healthy").flag(true) && instance.at("enabled").flag(true);
    return up ? Math.max(0, instance.at("weight").number(1)) : 0;
  }

  /** Weights are fractions, so they are scaled to keep two decimals where they fit. */
  private static DiscoveredServer server(ServiceRegistryJson instance, double heaviest) {
    double weight = weight(instance);
    double scale = Math.min(100, DiscoveredServer.MAX_WEIGHT / heaviest);
    return DiscoveredServer.at(
        instance.at("metadata").at("secure").flag(false),
        instance.at("ip").text(),
        (int) instance.at("port").number(0),
        weight == 0 ? 0 : (int) Math.max(1, Math.round(weight * scale)));
  }
}
