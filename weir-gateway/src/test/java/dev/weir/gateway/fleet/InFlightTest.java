package dev.weir.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.Wire;
import dev.weir.loader.PolicyLoader;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class InFlightTest extends FleetFixture {
  /** A gateway in a process of its own, which lives until it is killed or its parent ends. */
  static final class Doomed {
    private Doomed() {}

    public static void main(String[] policy) throws Exception {
      Gateway.start(
          PolicyLoader.load(policy[0], "weir.yaml", name -> null).policy(), Clock.system());
      System.in.read();
      System.exit(0);
    }
  }

  /** apisix 12823. */
  @Test
  void aKilledNodesSlotsComeBackWhileALiveStreamKeepsItsOwn() throws IOException {
    serveStreams();
    Redis redis = closing(Redis.start());
    String policy =
        store(redis.url(), PATIENT)
            + """
            routes:
              api: { path: "/{who}/*", to: BACKEND, limits: { open: { per: param:who, in_flight: 2 } } }
            """;
    int port = Ports.free();
    Process doomed =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Doomed.class.getName(),
                text(policy + "listen: 127.0.0.1:" + port))
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    closing(doomed::destroyForcibly);
    join(policy, Clock.system());
    awaitEach(2, "weir_store_nodes");
    Await.until("the other node listens", () -> Ports.isListening(port));

    // These are the older slots, so they would be the first to lapse.
    Wire live = hold(port(), "live");
    hold(port(), "live");
    hold(port, "dead");
    hold(port, "dead");
    doomed.destroyForcibly().onExit().join();
    assertThat(ask("GET /dead/now").status()).isEqualTo(429);

    Await.until("the slots are back", () -> ask("GET /dead/now").status() == 200);
    assertThat(ask("GET /live/now").status()).isEqualTo(429);
    awaitEach(1, "weir_store_nodes");
    live.close();
    Await.until("the stream's slot is free", () -> ask("GET /live/now").status() == 200);
  }
}
