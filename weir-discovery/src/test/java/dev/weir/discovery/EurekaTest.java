package dev.weir.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EurekaTest extends DiscoveryFixture {
  @Test
  void aRouteFollowsARealServerAndOutlivesItsRestart(@TempDir Path folder) throws IOException {
    try (EurekaServer eureka = new EurekaServer(folder)) {
      start(discovering("eureka: '" + eureka.url() + "'"));
      awaitMetric(1, "weir_discovery_up");
      assertThat(ask("GET /").status()).isEqualTo(503);

      int other = Ports.free();
      eureka.register(other, "UP", true);
      awaitServers(1, 0);
      assertThat(serverUrls()).containsExactly("https://localhost:" + other);

      eureka.setStatus(other, "OUT_OF_SERVICE");
      eureka.register(Ports.free(), "STARTING", false);
      eureka.register(a.port(), "UP", false);
      eureka.register(b.port(), "UP", false);
      awaitServers(2, 0);
      assertThat(bodies(2)).containsExactlyInAnyOrder("a", "b");

      eureka.close();
      awaitMetric(0, "weir_discovery_up");
      assertThat(bodies(2)).containsExactlyInAnyOrder("a", "b");

      eureka.start();
      awaitServers(0, 2);
      eureka.register(a.port(), "UP", false);
      awaitServers(1, 1);
      assertThat(bodies(2)).containsExactlyInAnyOrder("a", "b");
      assertThat(a.connections() + b.connections()).isEqualTo(2);
    }
  }

  @Test
  void credentialsInTheUrlAreSentAsBasicAuthentication() throws IOException {
    String one =
        """
        {"application": {"instance": {"hostName": "127.0.0.1", "status": "UP", "port": {"$": "%d"}}}}
        """
            .formatted(a.port());
    Backend stub = closing(new Backend().answering(200, one));
    start(discovering("eureka: '" + stub.url().replace("//", "//weir:p%40ss+@") + "/registry/'"));
    assertThat(bodies(1)).containsExactly("a");
    assertThat(stub.requests().get(0).target()).isEqualTo("/registry/apps/SHOP");
    assertThat(stub.requests().get(0).header("Authorization")).isEqualTo("Basic d2VpcjpwQHNzKw==");
  }
}
