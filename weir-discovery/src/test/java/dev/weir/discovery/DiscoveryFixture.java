package dev.weir.discovery;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import java.util.List;
import java.util.stream.IntStream;

/** A gateway whose one upstream discovers two backends, which respond with their names. */
abstract class DiscoveryFixture extends GatewayFixture {
  final Backend a = backend.answering(200, "a");
  final Backend b = closing(new Backend().answering(200, "b"));

  static String discovering(String settings) {
    return """
        upstreams:
          shop: { discover: { service: shop, every: 20ms, %s } }
        routes:
          api: { path: /**, to: shop }
        """
        .formatted(settings);
  }

  List<String> bodies(int requests) {
    return IntStream.range(0, requests).mapToObj(i -> ask("GET /").body()).toList();
  }

  void awaitServers(int listed, int retained) {
    awaitMetric(listed, "weir_discovery_servers", "state=listed");
    awaitMetric(retained, "weir_discovery_servers", "state=retained");
  }

  List<String> serverUrls() {
    return admin("/api/status").json().at("/upstreams/0/servers").findValuesAsString("url");
  }
}
